// Every request goes through here, so that each carries the key if the server wants one.

import { byId, element } from "./dom.js";

const KEY_NAME = "ogive-key";
const DOWNLOAD_MILLISECONDS = 60_000; // for the browser to take a file before it is let go

let asking = null;

/** A refusal by the server. `fault` is the first of its problem document's errors, if any. */
class Refusal extends Error {
  constructor(response, problem) {
    super(problem.detail ?? `The server answered ${response.status} ${response.statusText}.`);
    this.fault = problem.errors?.[0];
  }
}

/** Whether a key was given. Requests that are refused together share one dialog. */
function askForKey(refused) {
  const dialog = byId("key-dialog");
  asking ??= new Promise((resolve) => {
    byId("key-refused").hidden = !refused;
    byId("key").value = dialog.returnValue = "";
    dialog.onclose = () => {
      if (dialog.returnValue) sessionStorage.setItem(KEY_NAME, byId("key").value.trim());
      asking = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return asking;
}

export async function request(path, options = {}) {
  for (;;) {
    const key = sessionStorage.getItem(KEY_NAME);
    const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
    const response = await fetch(path, { ...options, headers }).catch((error) => {
      if (error.name === "AbortError") throw error;
      throw new Error(
        "The server could not be reached, or your file has changed since you chose it.",
      );
    });
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({}));
    const hasNewKey = async () =>
      sessionStorage.getItem(KEY_NAME) !== key || askForKey(key !== null);
    if (response.status !== 401 || !(await hasNewKey())) throw new Refusal(response, problem);
  }
}

export const json = async (path, options) => (await request(path, options)).json();

export const blob = async (path, options) => (await request(path, options)).blob();

export async function download(path, name) {
  const href = URL.createObjectURL(await blob(path));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}
