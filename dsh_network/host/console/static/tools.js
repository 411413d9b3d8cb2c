// Try a tool as a model would: a form drawn from its schema, then its card and the text that the model reads.
import { request } from "../static/api.js";
import { toolCard } from "../static/card.js";
import { button, field, fill, h, notice, select } from "../static/dom.js";
import { t } from "../static/language.js";

const KEPT_CALLS = 10;

const typed = {}; // tool name -> parameter -> text
let chosen = "web_fetch";
let calls = [];
let drawCalls;

export function toolBench() {
  const [picker, form, results] = [h(".picker"), h("div"), h(".stack.results")];

  function draw(tools) {
    const choose = (name) => () => {
      chosen = name;
      draw(tools);
      picker.querySelector("[aria-pressed=true]").focus();
    };
    fill(
      picker,
      tools.map(({ name }) => button(name, choose(name), { "aria-pressed": name === chosen })),
    );
    fill(form, toolForm(tools.find(({ name }) => name === chosen)));
  }

  drawCalls = () =>
    fill(
      results,
      calls.length
        ? calls.map(callView)
        : h("p.empty", t("A tool's card appears here, with the text that a model would read.")),
    );
  drawCalls();
  request("GET", "tools").then(
    ({ tools }) => draw(tools),
    (error) => fill(form, notice("bad", error.message)),
  );
  return h(".stack", h("h1", t("Try a tool")), picker, h(".bench", form, results));
}

function toolForm({ name, description, parameters, enabled }) {
  const texts = (typed[name] ??= {});
  const inputs = Object.entries(parameters.properties).map(([key, schema]) => {
    const oninput = ({ target }) => {
      texts[key] = target.value;
      target.setCustomValidity("");
    };
    return [key, schema, control(schema, texts[key] ?? "", { oninput, required: parameters.required?.includes(key) })];
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const given = inputs.filter(([, , input]) => input.value !== "");
    const args = Object.fromEntries(given.map(([key, schema, input]) => [key, valueOf(input, schema)]));
    if (event.target.reportValidity()) run(name, args);
  };
  return h(
    "form.stack",
    { onsubmit },
    h("small", description),
    !enabled && notice("warn", t("This tool is switched off in Settings, so a call will be refused.")),
    inputs.map(([key, schema, input]) => field(h("code", key), input, schema.description)),
    h(".run", h("button", { type: "submit" }, t("Run"))),
  );
}

function control(schema, value, properties) {
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  if (choices)
    return select(
      [["", properties.required ? "" : t("Default")], ...choices.map((each) => [each, each])],
      value,
      properties,
    );
  if (schema.type === "object")
    return h("textarea", { rows: 3, placeholder: "{ }", spellcheck: false, value, ...properties });
  if (schema.type === "integer")
    return h("input", { type: "number", min: schema.minimum, max: schema.maximum, value, ...properties });
  return h("input", { spellcheck: false, value, ...properties });
}

function valueOf(input, { type }) {
  if (type === "string") return input.value;
  if (type === "integer") return input.valueAsNumber;
  try {
    return JSON.parse(input.value);
  } catch {
    return input.setCustomValidity(t("This is not valid JSON."));
  }
}

async function run(name, args) {
  const controller = new AbortController();
  const call = { name, args, stop: () => controller.abort() };
  calls = [call, ...calls].filter(({ result }, index) => index < KEPT_CALLS || !result);
  drawCalls();
  call.result = await request("POST", "call", { name, args }, { signal: controller.signal }).catch((error) => ({
    text: controller.signal.aborted ? t("The call was stopped.") : error.message,
    isError: true,
  }));
  drawCalls();
  // In a narrow window the card lies under the form.
  document.querySelector(".results .card")?.scrollIntoView({ block: "nearest" });
}

function callView(call, index) {
  const isLatest = index === 0;
  const evidence =
    isLatest &&
    call.result &&
    h("details.evidence", h("summary", t("What the model reads")), h("pre", call.result.text));
  const stop = !call.result && h(".under-rows", button(t("Stop"), call.stop));
  return h("div", toolCard(call, isLatest), evidence, stop);
}
