// Selecting the rows of a table, by pointer and by keyboard.

import { byId } from "./dom.js";
import { effect } from "./state.js";

/** The rows are one stop of the Tab key, and the arrow keys move among them. */
export function linkRows(name, table, keys, allKeys, { picked, pick, isToggling }, turn) {
  const lines = [...table.tBodies[0].rows];
  lines.forEach((line, place) => {
    line.id = `${name}-row-${keys[place]}`;
    line.onclick = (event) => pick(keys[place], event, allKeys);
    line.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0, " ": 0 }[event.key];
      const next = allKeys[allKeys.indexOf(keys[place]) + step];
      if (next === undefined) return;
      event.preventDefault();
      const isMoving = step && (isToggling || event.ctrlKey || event.metaKey);
      if (!isMoving) pick(next, { shiftKey: event.shiftKey, ctrlKey: event.key === " " }, allKeys);
      // The next row may be on another page, which is drawn first.
      if (!lines[place + step]) turn(step);
      queueMicrotask(() => byId(`${name}-row-${next}`)?.focus());
    };
  });
  table.className = "pickable";
  effect(() => {
    const chosen = new Set(picked());
    const last = keys.indexOf(picked().at(-1));
    lines.forEach((line, place) => {
      line.setAttribute("aria-selected", chosen.has(keys[place]));
      line.tabIndex = place === Math.max(last, 0) ? 0 : -1;
    });
    if (last >= 0) requestAnimationFrame(() => reveal(lines[last]));
  }, table);
}

/** Within its table only, so that the page stays where it is. */
function reveal(line) {
  const frame = line.closest(".scroll");
  if (!frame) return;
  const top = line.offsetTop - frame.querySelector("thead").offsetHeight;
  const bottom = line.offsetTop + line.offsetHeight - frame.clientHeight;
  frame.scrollTop = Math.max(Math.min(frame.scrollTop, top), bottom);
}
