// Building blocks. All text goes in as text, never as HTML, since most of it comes from files.

import { effect, whenChanged } from "./state.js";

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter(Boolean);

export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  made.append(...present(children));
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name.includes("-") || ["role", "list"].includes(name)) made.setAttribute(name, value);
    else made[name] = value;
  }
  return made;
}

export const box = (className, ...children) => element("div", { className }, ...children);

export const hint = (...children) => element("p", { className: "hint" }, ...children);

export const button = (text, onclick, properties) =>
  element("button", { type: "button", onclick, ...properties }, text);

export const card = (title, ...children) =>
  element("section", { className: "card" }, title && element("h2", {}, title), ...children);

export function svg(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, value);
  }
  made.append(...present(children));
  return made;
}

/**
 * A part of the page that follows the state. With a `key` it is made anew only when the key's
 * value changes, so that what is being typed in it stays. Focus returns to the same id.
 */
export function live(render, key) {
  const part = box("live");
  const fill = () => {
    part.replaceChildren(...present([untilFailure(render)]));
  };
  if (key) whenChanged(key, fill, part);
  else effect(fill, part);
  return part;
}

/** What was there before would be taken for the answer. */
function untilFailure(render) {
  try {
    return render();
  } catch (error) {
    reportError(error);
    return element("p", { className: "notice" }, "This could not be shown. Use the workbook.");
  }
}
