// The stored settings and the edits on their way there. An edit is sent once typing pauses, one request at a time.
import { request } from "./api.js";

const PAUSE_MS = 500;

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Announces each change with a "change" event. */
class Saver extends EventTarget {
  stored; // the last reply of the config route
  state = "idle"; // or saving, saved, failed, conflict
  problem = "";
  wasChangedElsewhere = false;
  #pending = {};
  #sending;
  #timer;
  #last = Promise.resolve();

  /** A field as the page should show it: the edit that is on its way, or else the stored value. */
  value(name) {
    return this.#pending[name] ?? this.#sending?.[name] ?? this.stored.value[name];
  }

  get unsaved() {
    return Object.keys(this.#pending);
  }

  /** Fetch the stored values, unless an edit is under way: its save will bring them. */
  async refresh() {
    const before = this.stored;
    const now = await request("GET", "config");
    if (this.#sending || this.unsaved.length || this.stored !== before) return;
    this.stored = now;
    if (!same(before, now)) this.#announce();
  }

  edit(patch) {
    Object.assign(this.#pending, patch);
    clearTimeout(this.#timer);
    if (this.state !== "conflict") {
      this.#timer = setTimeout(() => this.save(), PAUSE_MS);
      this.#become("saving");
    }
  }

  /** Send what is pending now. After a conflict, that overwrites the other edit. */
  async save() {
    clearTimeout(this.#timer);
    if (this.#sending || !this.unsaved.length) return;
    const patch = (this.#sending = this.#pending);
    this.#pending = {};
    this.#become("saving");
    const [state, problem] = await this.#inTurn(patch).catch((error) => {
      this.#pending = { ...patch, ...this.#pending };
      return [error.isConflict ? "conflict" : "failed", error.message];
    });
    this.#sending = undefined;
    this.#become(state, problem);
    if (state === "saved") await this.save();
  }

  discard() {
    this.#pending = {};
    this.#become("idle");
  }

  acknowledge() {
    this.wasChangedElsewhere = false;
    this.#announce();
  }

  /** The engine dialog's edit, which is not kept for later as it may hold a key. Throws if it is not taken. */
  async saveNow(patch) {
    const [state, problem] = await this.#inTurn(patch);
    // An edit that still waits, as for the choice after a conflict, keeps its state.
    if (this.unsaved.length) this.#announce();
    else this.#become(state, problem);
    if (Object.keys(this.stored.ignored).length) throw new Error(problem);
  }

  #inTurn(patch) {
    const send = () => this.#send(patch);
    return (this.#last = this.#last.then(send, send));
  }

  async #send(patch) {
    const seen = this.stored;
    try {
      // keepalive lets the last edit out of a closing tab.
      this.stored = await request("PUT", "config", patch, { headers: { "If-Match": seen.revision }, keepalive: true });
    } catch (error) {
      if (error.status !== 412) throw error;
      const now = (this.stored = await request("GET", "config"));
      const clashes = Object.keys({ ...patch, ...this.#pending }).filter(
        (name) => !same(seen.value[name], now.value[name]),
      );
      if (clashes.length) throw Object.assign(new Error(clashes.join(", ")), { isConflict: true });
      this.wasChangedElsewhere ||= !same(seen.value, now.value);
      return this.#send(patch);
    }
    const { ignored, writeError } = this.stored;
    const problem = [...Object.entries(ignored).map(([name, reason]) => `${name}: ${reason}`), writeError]
      .filter(Boolean)
      .join("; ");
    return [problem ? "failed" : "saved", problem];
  }

  #become(state, problem = "") {
    Object.assign(this, { state, problem });
    this.#announce();
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}

// One for the life of the tab, so that an edit that could not be saved is still there on the next visit.
export const saver = new Saver();
