// The search panel. Its state lives in this module, so it outlasts the panel's elements.
import { latestOnly, request } from "./api.js";
import { badge, fill, h, iconButton, notice, select } from "./dom.js";
import { counted, duration, t } from "./language.js";
import { Reader } from "./reader.js";
import { attemptList, engineAnswer, hitList, notes } from "./results.js";

const COUNTS = [5, 10, 15, 20];
const RECENT_QUERIES = 8;
const RECENT_KEY = "dsh-network.recent";

const post = latestOnly();
const state = { query: "", engine: "", count: 10, isBusy: false, outcome: undefined, reader: undefined };
let redraw;

export function searchPanel() {
  const keep =
    (name) =>
    ({ target }) =>
      (state[name] = target.value);
  const query = h("input.query", {
    "type": "search",
    "value": state.query,
    "placeholder": t("Search the web"),
    "aria-label": t("Query"),
    "oninput": keep("query"),
  });
  const engine = select([["", t("Whole chain")]], "", { "aria-label": t("Engine"), "onchange": keep("engine") });
  const counts = COUNTS.map((n) => [n, counted(n, "{n} hit", "{n} hits")]);
  const count = select(counts, Number(state.count), { "aria-label": t("Number of hits"), "onchange": keep("count") });
  const onsubmit = (event) => {
    event.preventDefault();
    search();
  };
  const form = h(
    "form.line",
    { role: "search", onsubmit },
    query,
    engine,
    count,
    h("button", { type: "submit" }, t("Search")),
  );
  const [trouble, recent, results, reading] = [
    h("div", { hidden: true }),
    h(".line"),
    h(".stack", { "aria-live": "polite" }),
    h("div"),
  ];
  const searching = h(".stack", h("h1", t("Web search")), trouble, form, recent, results);

  function open(hit) {
    state.reader = new Reader(hit, () => {
      state.reader = undefined;
      redraw();
      document.querySelectorAll(".search-panel .hit-title")[state.outcome.items.indexOf(hit)]?.focus();
    });
    redraw();
    state.reader.focus();
  }

  redraw = () => {
    if (query.value !== state.query) query.value = state.query;
    searching.hidden = Boolean(state.reader);
    fill(reading, state.reader?.view());
    fill(recent, recentChips(query));
    fill(results, outcomeView(open));
  };
  redraw();

  function offerEngines({ value }) {
    if (!value.searchEngines.includes(state.engine)) state.engine = "";
    engine.append(...value.searchEngines.map((id) => h("option", { value: id, selected: id === state.engine }, id)));
    if (!value.webSearchTool) throw new Error(t("Search is switched off in the network settings."));
  }
  request("GET", "config")
    .then(offerEngines)
    .catch(({ message }) => {
      trouble.hidden = false;
      fill(trouble, notice("warn", message));
    });
  return h(".search-panel", searching, reading);
}

async function search() {
  const q = state.query.trim();
  if (!q) return;
  storeRecent([q, ...recentQueries().filter((each) => each !== q)].slice(0, RECENT_QUERIES));
  state.isBusy = true;
  redraw();
  const failed = (error) => ({ ...error.reply, error: error.message });
  state.outcome = await post("search", { q, engine: state.engine, count: state.count }).catch(failed);
  state.isBusy = false;
  if (!state.reader) redraw();
}

function outcomeView(open) {
  const { outcome, isBusy } = state;
  if (isBusy) return h("p.empty", h("span.busy", t("Searching…")));
  if (!outcome) return h("p.empty", t("See what your agent would find, and open a hit to read it as the agent would."));
  const attempts = attemptList(outcome.attempts, outcome.engine);
  if (outcome.errorCode === "no_results") return [h("p.empty", t("No engine found anything.")), attempts];
  if (outcome.error) return [notice("bad", attempts ? t("No engine could answer.") : outcome.error), attempts];
  const tally = [
    counted(outcome.items.length, "{n} hit", "{n} hits"),
    outcome.engine,
    duration(outcome.elapsedMs),
  ].join(" · ");
  const doubt = outcome.status === "degraded" && badge(t("Doubtful"), "warn");
  return [
    h(".line", h("small", { title: outcome.summary }, tally), doubt),
    attempts,
    notes(outcome),
    engineAnswer(outcome),
    hitList(outcome.items, open),
  ];
}

function recentChips(input) {
  const change = (action) => () => {
    action();
    input.focus(); // the chip is about to be replaced
  };
  const again = (query) => {
    state.query = query;
    search();
  };
  const forget = () => {
    storeRecent([]);
    redraw();
  };
  const chips = recentQueries().map((query) =>
    h("button.chip", { type: "button", onclick: change(() => again(query)) }, query),
  );
  return (
    chips.length > 0 && [
      h("small", t("Recent")),
      chips,
      iconButton("close", t("Forget recent queries"), change(forget)),
    ]
  );
}

// Kept for the life of the tab only: a query may be private.
function recentQueries() {
  return JSON.parse(sessionStorage.getItem(RECENT_KEY)) ?? [];
}

function storeRecent(queries) {
  sessionStorage.setItem(RECENT_KEY, JSON.stringify(queries));
}
