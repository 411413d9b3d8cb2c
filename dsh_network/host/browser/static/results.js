// Parts of a result that the cards, the search panel and the reader all show.
import { request } from "./api.js";
import { badge, h, hostOf, icon, link, notice } from "./dom.js";
import { t } from "./language.js";

/** One element for each text. Python renders them with raw HTML off; where it cannot, the source is shown. */
export async function rendered(texts) {
  try {
    const { html } = await request("POST", "render", { texts });
    return html.map((innerHTML) => h(".prose", { innerHTML, dir: "auto" }));
  } catch {
    return texts.map((text) => h("pre", text));
  }
}

/** With `onOpen`, a plain click on a title goes there and not to the site. */
export function hitList(items, onOpen) {
  return h(
    "ol.bare.hits",
    items.map((hit) => {
      const title = link(hit.url, hit.title || hit.url);
      title.classList.add("hit-title");
      title.onclick = (event) => {
        if (!onOpen || event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        onOpen(hit);
      };
      const site = onOpen ? link(hit.url, hostOf(hit.url), icon("outside")) : hostOf(hit.url);
      return h(
        "li",
        title,
        h("small.hit-source", site, hit.published_at && ` · ${hit.published_at}`),
        hit.snippet && h("p", { dir: "auto" }, hit.snippet),
      );
    }),
  );
}

/** The engines that failed, in order, and then the one that answered. */
export function attemptList(attempts = [], answered = undefined) {
  const failed = attempts
    .filter(({ engine }) => engine)
    .map(({ engine, error }) => h("li", badge(engine, "warn"), error));
  const last = answered && h("li", badge(answered, "good"), t("answered"));
  return failed.length > 0 && h("ol.bare.attempts", { "aria-label": t("Attempts") }, failed, last);
}

/** Some engines write an answer of their own beside the hits. */
export function engineAnswer({ answer }) {
  return answer && h("p", { dir: "auto" }, answer);
}

export function notes({ uncertainty = [], warnings = [] }) {
  return [
    uncertainty.map((text) => notice("warn", text)),
    warnings.length > 0 &&
      h(
        "ul.bare",
        warnings.map((text) => h("li", h("small", text))),
      ),
  ];
}

export function statusBadge({ statusCode, finalUrl }) {
  // A slice from the cache has a status, but no origin gave it.
  return finalUrl && badge(`${statusCode}`, statusCode < 300 ? "good" : statusCode < 400 ? "warn" : "bad");
}

export function typeBadge({ contentType }) {
  return contentType && badge(contentType.split(";")[0].slice(0, 28));
}

export function failureNotice({ text, meta }) {
  return notice(meta?.refused ? "warn" : "bad", meta?.error ?? (meta?.status === "unavailable" ? meta.summary : text));
}
