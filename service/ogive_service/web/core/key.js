// The API key. Requests that lack one wait for it, and then go on as if nothing had happened.

import { byId } from "./dom.js";
import { update } from "./state.js";

const NAME = "ogive-key";

let waiting = [];

export const currentKey = () => sessionStorage.getItem(NAME);

/** Resolves once there is another key than the one that was `refused`. */
export async function askForKey(refused) {
  if (currentKey() !== refused) return;
  if (!waiting.length) {
    byId("key-refused").hidden = refused === null;
    openKeyDialog();
  }
  await new Promise((resolve) => waiting.push(resolve));
}

export function openKeyDialog() {
  const dialog = byId("key-dialog");
  byId("key").value = dialog.returnValue = "";
  dialog.onclose = () => {
    update({ isLocked: !dialog.returnValue });
    if (!dialog.returnValue) return;
    sessionStorage.setItem(NAME, byId("key").value.trim());
    for (const resume of waiting) resume();
    waiting = [];
  };
  dialog.showModal();
}
