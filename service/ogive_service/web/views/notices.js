// Warnings, as the server words them but with the page's labels.

import { element } from "../core/dom.js";
import { inPageWords } from "../core/labels.js";

// The page has a menu of the channels.
const NOT_SHOWN = ["other_channels"];

export const worthShowing = (list) =>
  (list ?? []).filter((each) => each && !NOT_SHOWN.includes(each.code));

export function notices(list, className = "notices") {
  const items = worthShowing(list).map((each) => element("li", {}, inPageWords(each.message)));
  return items.length > 0 && element("ul", { className }, items);
}
