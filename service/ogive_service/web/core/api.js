// Every request goes through here, so that each carries the key and outlasts a broken connection.

import { askForKey, currentKey } from "./key.js";
import { inPageWords } from "./labels.js";
import { update } from "./state.js";

const FIRST_PAUSE = 300; // milliseconds
const LONGEST_PAUSE = 4000;
const GATEWAY_FAULTS = [502, 503, 504];

/** Why something cannot be done. `field` is the name of the one at fault, if any. */
export class Refusal extends Error {
  constructor(message, { field, choices } = {}) {
    super(message);
    this.field = field?.replace(/^options\./, "");
    this.choices = choices ?? [];
  }
}

export const pause = (milliseconds, signal) =>
  new Promise((resolve) => setTimeout(resolve, milliseconds)).then(() => signal?.throwIfAborted());

/** Reads the reply as "json" or "blob". Whatever is sent must be safe to send twice. */
async function request(path, options = {}, form) {
  for (let wait = FIRST_PAUSE; ; wait = Math.min(2 * wait, LONGEST_PAUSE)) {
    const key = currentKey();
    const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
    const reply = await attempt(path, { ...options, headers }, form);
    options.signal?.throwIfAborted();
    // A server that says why it cannot take a new job may be unable to for long.
    const isAway =
      !reply || (GATEWAY_FAULTS.includes(reply.status) && !(options.body && reply.body.detail));
    update({ isOffline: isAway });
    // A request that is given up meanwhile no longer says anything of the connection.
    if (isAway)
      await pause(wait).then(() => options.signal?.aborted && update({ isOffline: false }));
    else if (reply.ok) return reply.body;
    else if (reply.status === 401) await askForKey(key);
    else throw refusalOf(reply);
  }
}

/** Null if the connection broke, which it may do halfway through a body. */
async function attempt(path, options, form) {
  try {
    const response = await fetch(path, options);
    const body = await (response.ok ? response[form]() : response.json().catch(() => ({})));
    return { ok: response.ok, status: response.status, body };
  } catch (error) {
    if (error instanceof SyntaxError) throw new Refusal("The server's reply could not be read.");
    return null;
  }
}

function refusalOf({ status, body }) {
  const fault = body.errors?.[0];
  if (!fault) return new Refusal(body.detail ?? `The server answered ${status}.`);
  return new Refusal(inPageWords(`${fault.message}.`, fault.field), fault);
}

export const json = (path, options) => request(path, options, "json");

export const blob = (path, options) => request(path, options, "blob");

/** A handler whose failure is shown to the user. Work that was superseded has not failed. */
export const guarded =
  (action) =>
  async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      if (error.name === "AbortError") return;
      update({ problem: error });
      if (!(error instanceof Refusal)) reportError(error);
    }
  };

/** A source of signals, each of which aborts the last, so that a late reply is never shown. */
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/** Not `randomUUID`, which a page served over plain HTTP lacks. */
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
