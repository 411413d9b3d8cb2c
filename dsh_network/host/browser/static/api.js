// Calls to the Python routes, which lie one folder above this file wherever it is mounted.
import { t } from "./language.js";

const credentials = {};

/** The console's token. Inside dsh the login cookie does its job. */
export function useToken(token) {
  credentials.Authorization = `Bearer ${token}`;
}

/** The reply's JSON. A failure throws an Error with `status` and `reply`. */
export async function request(method, path, body, { headers, ...options } = {}) {
  let response;
  try {
    response = await fetch(new URL(`../${path}`, import.meta.url), {
      method,
      headers: { "Content-Type": "application/json", ...credentials, ...headers },
      body: JSON.stringify(body),
      ...options,
    });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error(t("dsh-network does not answer. Is it still running?"));
  }
  const reply = await response.json().catch(() => undefined);
  if (response.ok && reply) return reply;
  throw Object.assign(new Error(reply?.error ?? `HTTP ${response.status}`), { status: response.status, reply });
}

/**
 * Returns a `post` that cancels the one before it, as `post.cancel()` does.
 * A cancelled call never settles, so it cannot show a stale answer.
 */
export function latestOnly() {
  let controller;
  const cancel = () => controller?.abort();
  const post = (path, body) => {
    cancel();
    const { signal } = (controller = new AbortController());
    return new Promise((resolve, reject) => {
      const unlessCancelled = (settle) => (outcome) => signal.aborted || settle(outcome);
      request("POST", path, body, { signal }).then(unlessCancelled(resolve), unlessCancelled(reject));
    });
  };
  return Object.assign(post, { cancel });
}
