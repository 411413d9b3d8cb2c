// undici, Readability and Turndown behind POST /invoke. Run: node readability_server.cjs PROCESSES jsdom|linkedom
const cluster = require("node:cluster");
const http = require("node:http");
const { json } = require("node:stream/consumers");

const [processes, dom] = [Number(process.argv[2]), process.argv[3]];

function lead() {
  let listening = 0;
  cluster.on("listening", (_, { port }) => ++listening === processes && console.log(JSON.stringify({ port })));
  for (let count = 0; count < processes; count++) cluster.fork();
  process.stdin.on("end", () => process.exit()).resume();
}

function parser() {
  if (dom === "linkedom") {
    const { parseHTML } = require("linkedom");
    return (html) => parseHTML(html).document;
  }
  const { JSDOM, VirtualConsole } = require("jsdom");
  return (html, url) => new JSDOM(html, { url, virtualConsole: new VirtualConsole() }).window.document;
}

function serve() {
  const { fetch } = require("undici");
  const { Readability } = require("@mozilla/readability");
  const turndown = new (require("turndown"))({ headingStyle: "atx", codeBlockStyle: "fenced" });
  const parse = parser();

  async function invoke(request) {
    const url = (await json(request)).argv[2];
    const reply = await fetch(url);
    const article = new Readability(parse(await reply.text(), url)).parse();
    const content = turndown.turndown(article?.content ?? "");
    return { ok: true, results: [{ content, warnings: [], statusCode: reply.status, finalUrl: url }] };
  }

  const failure = { ok: false, results: [{ content: "", errorCode: "threw" }] };
  // A busy process must not take a waiting connection for an idle one.
  const server = http.createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    response.end(JSON.stringify(await invoke(request).catch(() => failure)));
  });
  server.listen(0, "127.0.0.1");
}

cluster.isPrimary ? lead() : serve();
