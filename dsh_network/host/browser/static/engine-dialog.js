// One engine's key, endpoint and options, drawn from its declaration. Only what was changed is sent.
import { request } from "./api.js";
import { button, field, fill, h, iconButton, notice, select } from "./dom.js";
import { t } from "./language.js";

/** With `onSave` it has Cancel and Save, and stays open to show what `onSave` throws. */
export function openDialog(parent, title, content, onSave) {
  const close = () => dialog.close();
  const trouble = h(".grow");
  async function onsubmit(event) {
    event.preventDefault();
    try {
      if (await onSave()) close();
    } catch (error) {
      const again = t("Also changed elsewhere. Save again to apply your changes over that.");
      fill(trouble, error.isConflict ? notice("warn", again) : notice("bad", error.message));
    }
  }
  const buttons = onSave && [trouble, button(t("Cancel"), close), h("button", { type: "submit" }, t("Save"))];
  const head = h(".line", h("h2.grow", title), iconButton("close", t("Close"), close));
  // dsh's settings window would take Escape and Tab for itself.
  const onkeydown = (event) => event.stopPropagation();
  const form = h("form.stack", { onsubmit }, head, content, h("footer.line", buttons));
  const dialog = h("dialog", { "aria-label": title, onkeydown, "onclose": () => dialog.remove() }, form);
  parent.append(dialog);
  dialog.showModal();
  dialog.querySelector("input:read-write, select, li button")?.focus();
  return dialog;
}

export function editEngine(parent, saver, engine) {
  const storedNow = () => saver.stored.value.searchEngineConfigs[engine.id] ?? { options: {} };
  const stored = storedNow();
  const key = keyField(engine, stored.hasApiKey);
  const endpoint = h("input", {
    type: "url",
    defaultValue: (engine.hasOwnEndpoint && stored.endpoint) || engine.origin,
    readOnly: !engine.hasOwnEndpoint,
  });
  // A file may hold options under other names. They are shown too, so that they can be removed.
  const undeclared = Object.keys(stored.options).filter((name) => !engine.options.some((each) => each.name === name));
  const options = [
    ...engine.options,
    ...undeclared.map((name) => ({
      name,
      kind: "text",
      description: t("Stored under a name that this form does not know"),
    })),
  ];
  const inputs = options.map((option) => {
    const initial = String((option.field ? saver.stored.value[option.field] : stored.options[option.name]) ?? "");
    return { option, initial, input: optionInput(option, initial) };
  });

  async function save() {
    const changed = inputs.filter(({ input, initial }) => input.value.trim() !== initial);
    const texts = Object.fromEntries(changed.map(({ option, input }) => [option.name, input.value.trim()]));
    const { complaints } = await request("POST", "engines/check", { engine: engine.id, options: texts });
    for (const { option, input } of inputs) input.setCustomValidity(complaints[option.name] ?? "");
    if (!endpoint.form.reportValidity()) return false;

    const own = { apiKey: key?.change() };
    const patch = { searchEngineConfigs: { [engine.id]: own } };
    if (endpoint.value !== endpoint.defaultValue) own.endpoint = endpoint.value;
    for (const { option } of changed) {
      const value = texts[option.name] || null;
      if (option.field) patch[option.field] = value;
      else own.options = { ...(own.options ?? storedNow().options), [option.name]: value };
    }
    await saver.saveNow(patch);
    return true;
  }

  const fields = inputs.map(({ option, input }) => field(h("code", option.name), input, t(option.description)));
  openDialog(parent, engine.title, [key?.element, field(t("Endpoint"), endpoint), h(".options", fields)], save);
}

/** The stored key never comes to the browser. `change()` is a new key, null to clear it, or undefined to keep it. */
function keyField({ credential, keyNoun, billed }, isStored) {
  if (credential === "none" || (keyNoun === "cookie" && !isStored)) return undefined;
  const label = { key: t("API key"), token: t("Token"), cookie: "Cookie" }[keyNoun];
  const whenEmpty = credential === "required" ? t("Required") : t("Optional");
  const placeholder = isStored ? t("Stored. Type to replace it.") : whenEmpty;
  const input = h("input.grow", {
    "type": "password",
    "autocomplete": "new-password",
    placeholder,
    "aria-label": label,
  });
  let isCleared = false;
  const clear = button(t("Clear"), () => {
    isCleared = clear.disabled = true;
    Object.assign(input, { value: "", placeholder: t("It will be removed when you save.") }).focus();
  });
  const hint = [t("Kept in the settings file and never shown again."), billed && t("Searches with it are billed.")];
  return {
    element: h(".field", label, h(".line", input, isStored && clear), h("small", hint.filter(Boolean).join(" "))),
    change: () => input.value.trim() || (isCleared ? null : undefined),
  };
}

function optionInput({ kind, choices, bounds, example }, value) {
  const oninput = ({ target }) => target.setCustomValidity("");
  if (kind === "choice" || kind === "boolean") {
    const all = new Set(["", ...(kind === "choice" ? choices : ["true", "false"]), value]);
    return select(
      [...all].map((each) => [each, each || t("Default")]),
      value,
      { oninput },
    );
  }
  const placeholder = kind === "integer" ? bounds.join("–") : example && t("e.g. {example}", { example });
  return h("input", {
    value,
    placeholder,
    inputMode: kind === "integer" ? "numeric" : "text",
    spellcheck: false,
    oninput,
  });
}
