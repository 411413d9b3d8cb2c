// The engine chain: its order, and the way to each engine's dialog.
import { badge, button, fill, h, iconButton } from "./dom.js";
import { editEngine, openDialog } from "./engine-dialog.js";
import { t } from "./language.js";

export function engineChain({ saver, onUpdate }, engines) {
  const list = h("ol.bare", { "aria-label": t("Engines") });
  const add = button(t("Add an engine"), () => chooseEngine());
  const box = h("div", list, h(".under-rows", add));
  const chain = () => saver.value("searchEngines");
  const hasKey = ({ id }) => saver.stored.value.searchEngineConfigs[id]?.hasApiKey;
  const setChain = (ids) => saver.edit({ searchEngines: ids });

  function about(engine) {
    const key = hasKey(engine)
      ? badge(t("Key stored"), "good")
      : engine.credential === "required" && badge(t("Needs a key"), "warn");
    return h(
      ".grow",
      h(".line", engine.title, key, engine.billed && badge(t("Billed"))),
      h("small", t(engine.description)),
    );
  }

  function editButton(engine, properties) {
    return iconButton(
      "edit",
      t("Edit {name}", { name: engine.title }),
      () => editEngine(box, saver, engine),
      properties,
    );
  }

  function row(id, place, ids) {
    const known = engines.find((each) => each.id === id);
    const engine = known ?? { id, title: id, description: t("This version has no such engine.") };
    const name = engine.title;
    const move = (step) => () => setChain(ids.with(place, ids[place + step]).with(place + step, id));
    const action = (kind, disabled) => ({ disabled, "data-engine": id, "data-action": kind });
    const actions = [
      iconButton("up", t("Move {name} up", { name }), move(-1), action("up", place === 0)),
      iconButton("down", t("Move {name} down", { name }), move(1), action("down", place === ids.length - 1)),
      editButton(engine, action("edit", !known)),
      iconButton(
        "close",
        t("Remove {name}", { name }),
        () => setChain(ids.toSpliced(place, 1)),
        action("remove", ids.length === 1),
      ),
    ];
    return h("li.row", h("span.place", place + 1), about(engine), h(".actions", actions));
  }

  function chooseEngine() {
    const choose = (engine) => () => {
      dialog.close();
      setChain([...chain(), engine.id]);
      if (engine.hasOwnEndpoint || (engine.credential === "required" && !hasKey(engine)))
        editEngine(box, saver, engine);
    };
    const rows = engines
      .filter(({ id }) => !chain().includes(id))
      .map((engine) => {
        const label = t("Add {name}", { name: engine.title });
        // A key outlasts its engine's place in the chain, and can be cleared from here.
        return h(
          "li.row",
          about(engine),
          hasKey(engine) && editButton(engine),
          button(t("Add"), choose(engine), { "aria-label": label }),
        );
      });
    const dialog = openDialog(box, t("Add an engine"), h("ul.bare", rows));
  }

  let drawn;
  onUpdate(() => {
    const state = JSON.stringify([chain(), engines.map(hasKey)]);
    if (state === drawn) return;
    drawn = state;
    const focused = list.contains(document.activeElement) && document.activeElement.dataset;
    fill(list, chain().map(row));
    add.disabled = engines.every(({ id }) => chain().includes(id));
    if (!focused) return;
    // The keyboard stays with the engine that it was on.
    const same = [...list.querySelectorAll("button:enabled")].filter(
      ({ dataset }) => dataset.engine === focused.engine,
    );
    (same.find(({ dataset }) => dataset.action === focused.action) ?? same[0] ?? add).focus();
  });
  return box;
}
