// The plugin that dsh loads. It only carries messages: schemas, validation, evidence, settings and routes are Python's.
import { Python } from "./python.mjs";
import { registerRoutes } from "./routes.mjs";
import { Tools } from "./tools.mjs";

const ID = "dsh-network";
// A Python that hangs must not hold up dsh's start, or a new session, for ever.
const READY_MS = 20_000;

export function plugin(executable) {
  async function apply(ctx, row) {
    if (row?.enabled === false) return;
    const python = new Python(executable, row ?? {}, (list) => tools.replace(list));
    const tools = new Tools(ctx, python);
    ctx.effect(() => () => {
      tools.close();
      python.close();
    });

    const provider = { id: ID, available: () => true };
    ctx.web.registerSearchProvider({ ...provider, search: (query, signal) => python.ask("search", query, signal) });
    ctx.web.registerFetchProvider({ ...provider, fetch: (page, signal) => python.ask("fetch", page, signal) });
    // Headless dsh has neither service.
    ctx.inject(["webServer", "connection"], (web) => void web.effect(() => registerRoutes(web, python)));

    // Any answer is preceded by the tool list if that has changed, as it has after `dsh-network config set`.
    const refreshTools = () =>
      python.ask("ping", {}, AbortSignal.timeout(READY_MS)).catch((error) => console.error(`${ID}: ${error.message}`));
    ctx.on("agent/created", async () => void (await refreshTools()));
    await refreshTools();
  }

  return { name: ID, inject: ["tools", "web", "systemPrompt"], apply };
}
