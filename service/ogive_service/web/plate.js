// The picture of the plate, under a layer of wells that take clicks and arrow keys.

import { blob } from "./api.js";
import { byId, element, image } from "./dom.js";

const STEPS = {
  ArrowLeft: ["x", -1],
  ArrowRight: ["x", 1],
  ArrowUp: ["y", -1],
  ArrowDown: ["y", 1],
};

const wells = () => [...byId("plate").querySelectorAll("rect")];
const idOf = (well) => decodeURIComponent(well.dataset.series);

export async function showPlate(url, onChoice, signal) {
  byId("plate").replaceChildren(element("p", { className: "hint" }, "Drawing the plate…"));
  try {
    const svg = await blob(`${url}/plot.svg`, { signal });
    const parts = [
      await image(svg, "Each series as a small curve"),
      layer(await svg.text(), onChoice),
    ];
    signal.throwIfAborted();
    byId("plate").replaceChildren(...parts);
  } catch (error) {
    signal.throwIfAborted();
    // A job can be too large for one picture, and its series can still be chosen from the list.
    byId("plate").replaceChildren(element("p", { className: "warnings" }, error.message));
  }
}

export const wellIds = () => wells().map(idOf);

export function markWell(id) {
  for (const well of wells()) {
    well.ariaPressed = String(idOf(well) === id);
    well.tabIndex = idOf(well) === id ? 0 : -1;
  }
}

/** Only this part enters the document. The drawing has inline styles, which the page forbids. */
function layer(svg, onChoice) {
  const markup = svg.slice(svg.lastIndexOf('<svg id="wells"'), svg.lastIndexOf("</svg>"));
  const made = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  Object.assign(made, { role: "group", ariaLabel: "Wells" });
  for (const well of made.querySelectorAll("rect")) {
    well.role = "button";
    well.onclick = () => onChoice(idOf(well));
    well.onkeydown = (event) => {
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      const next = neighbour(well, ...STEPS[event.key]);
      if (!next) return;
      onChoice(idOf(next));
      next.focus();
    };
  }
  return made;
}

/** The nearest well in a direction, preferring one in the same row or column. */
function neighbour(well, axis, sign) {
  const offset = (other, along) => other[along].baseVal.value - well[along].baseVal.value;
  const ahead = (other) => sign * offset(other, axis);
  const aside = (other) => Math.abs(offset(other, axis === "x" ? "y" : "x"));
  const candidates = wells().filter((other) => ahead(other) > 0);
  return candidates.sort((a, b) => aside(a) - aside(b) || ahead(a) - ahead(b))[0];
}
