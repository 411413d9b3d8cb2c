// The one Python child, and the JSON lines exchanged with it. It is started by the first question after it died.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

// Enough of a dead child's last words to name the cause.
const STDERR_CHARS = 500;

// When the user stops an agent, dsh's reason is a plain object, which the model would read as "[object Object]".
const cancellation = ({ reason }) => (reason instanceof Error ? reason : new Error("the call was stopped"));

export class Python {
  #executable;
  #row;
  #onTools;
  #child;
  #waiting = new Map();
  #nextId = 0;
  #closed = false;

  /** `row` is the plugin's own configuration in dsh. `onTools` gets the tool list, and again whenever it changes. */
  constructor(executable, row, onTools) {
    this.#executable = executable;
    this.#row = row;
    this.#onTools = onTools;
  }

  async ask(method, params = {}, signal = undefined) {
    if (signal?.aborted) throw cancellation(signal);
    if (this.#closed) throw new Error("the dsh-network plugin was unloaded");
    if (!this.#child) this.#start();
    const id = this.#nextId++;
    const cancel = () => {
      this.#send({ cancel: id });
      this.#waiting.get(id).reject(cancellation(signal));
    };
    signal?.addEventListener("abort", cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject });
        this.#send({ id, method, params });
      });
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#waiting.delete(id);
    }
  }

  /** Python exits at the end of its input, which also comes when dsh is killed. */
  close() {
    this.#closed = true;
    this.#child?.stdin.end();
  }

  #start() {
    // -P keeps the workspace, where a model may write, off the import path.
    const child = spawn(this.#executable, ["-P", "-m", "dsh_network.host.dsh"], { windowsHide: true });
    let lastWords = "";
    child.stderr.setEncoding("utf8").on("data", (text) => (lastWords = (lastWords + text).slice(-STDERR_CHARS)));
    child.stdin.on("error", () => {}); // "close" follows, and tells all who wait
    child.on("error", (error) => (lastWords = `${error.message}; run \`dsh-network dsh-plugin\` again`));
    child.on("close", (code, signal) => {
      this.#child = undefined;
      const error = new Error(`the dsh-network host ended (${signal ?? code}) ${lastWords}`.trim());
      for (const { reject } of this.#waiting.values()) reject(error);
    });
    createInterface({ input: child.stdout }).on("line", (line) => this.#receive(line));
    this.#child = child;
    this.#send({ row: this.#row });
  }

  #send(message) {
    this.#child?.stdin.write(`${JSON.stringify(message)}\n`);
  }

  #receive(line) {
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      return; // the cut line of a killed child, or a banner from Python's start-up files
    }
    if (this.#closed) return;
    if (message.tools) this.#onTools(message.tools);
    else if ("error" in message) this.#waiting.get(message.id)?.reject(new Error(message.error));
    else this.#waiting.get(message.id)?.resolve(message.result);
  }
}
