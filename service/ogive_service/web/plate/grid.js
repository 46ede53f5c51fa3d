// The plate as a figure in which wells can be selected. A painter says what each well shows.

import { picture, stroke } from "../charts/draw.js";
import { figure } from "../charts/figure.js";
import { INK } from "../charts/looks.js";
import { checkbox, menu } from "../core/controls.js";
import { box, element, live } from "../core/dom.js";
import { label } from "../core/labels.js";
import { counted, distinct } from "../core/numbers.js";
import { effect, state, untracked, update, whenChanged } from "../core/state.js";
import { arrange } from "./arrangement.js";
import { drawCells, drawHeads, NUMBERED, outline, roleLook } from "./cells.js";
import { layOut } from "./layout.js";
import { takeSelections } from "./selection.js";

const ALL = "all";
const MOST_TOGETHER = { usually: 200, onRequest: 3072 }; // wells
const KEYS =
  "Arrow keys move, Shift with them extends the selection, Ctrl with them moves without " +
  "selecting, and Space adds or removes a well.";

export function roleKeys(wells) {
  const roles = distinct(wells.map((well) => well.role)).filter((role) => role !== "sample");
  const keys = roles.map((role) => ({ label: label(role), ...roleLook(role) }));
  return wells.some((well) => well.excluded)
    ? [...keys, { label: "Excluded", shape: "cross" }]
    : keys;
}

function panelChoice(wells) {
  if (arrange(wells)[parseInt(state.panel)]) return state.panel;
  const most = MOST_TOGETHER[state.panel === ALL ? "onRequest" : "usually"];
  return wells.length <= most ? ALL : "0";
}

function shownPanels(wells) {
  const choice = panelChoice(wells);
  return choice === ALL ? arrange(wells) : [arrange(wells)[parseInt(choice)]];
}

function plateTools(wells) {
  const titles = () => arrange(wells()).map((panel) => panel.title || "No plate");
  const panels = () => {
    const choices = titles().map((title, place) => [`${place}`, title]);
    if (wells().length <= MOST_TOGETHER.onRequest) choices.unshift([ALL, "All"]);
    const choose = (panel) => update({ panel });
    return titles().length > 1 && menu("panel", "Plate", choices, panelChoice(wells()), choose);
  };
  return [
    live(panels, () => [titles(), panelChoice(wells())]),
    checkbox(
      "zoom",
      "Enlarge",
      untracked(() => state.isZoomed),
      (isZoomed) => update({ isZoomed }),
    ),
    checkbox(
      "adding",
      "Select several",
      untracked(() => state.isAdding),
      (isAdding) => update({ isAdding }),
    ),
  ];
}

function outlines(layout) {
  const around = (cells, inset) => cells.map((cell) => outline(cell, inset)).join("");
  const cells = (ids) => ids.map((id) => layout.byId.get(id)).filter(Boolean);
  const chosen = cells(state.selected);
  const cursor = stroke(around(cells([state.cursor]), -2), { width: 2, dash: "3 2" });
  cursor.classList.add("cursor");
  const rings = [
    stroke(around(chosen, 2), { colour: "white", width: 1.5 }),
    stroke(around(chosen, 0.5), { colour: INK, width: 2 }),
  ];
  return picture(layout.width, layout.height, rings, cursor);
}

function wellsAround({ byId, cells }, id) {
  const own = byId.get(id);
  const steps = (cell) => Math.abs(cell.x - own.x) / own.w + Math.abs(cell.y - own.y) / own.h;
  return own
    ? cells
        .filter((cell) => steps(cell) === 1)
        .map((cell) => cell.well)
        .reverse()
    : [];
}

/** `onNear` is told of wells that may be selected next. `painter(width)` is as `drawCells` takes it, with `key(top, hasNumbers)` for the legend. */
export function plateFigure({ name, title, wells, painter, describe, onNear }) {
  let layout, drawSelection;
  // A layer of its own, so that selecting a well does not draw all the curves again.
  const overlay = box("overlay");
  const status = element("p", { className: "status", role: "status" });
  const tell = (cell) => {
    const own = cell ?? layout.byId.get(state.cursor);
    const many =
      !cell && state.selected.length > 1 && `${counted(state.selected.length, "well")} selected`;
    const words = [many, own && `${own.id}: ${describe(own.well)}`].filter(Boolean).join(". ");
    if (status.textContent !== words) status.textContent = words;
  };
  const draw = (width) => {
    layout = layOut(shownPanels(wells()), width, state.isZoomed);
    const own = painter(width);
    const key = own.key(layout.height, layout.cells[0].w >= NUMBERED);
    drawSelection?.();
    return picture(
      layout.width,
      key.bottom,
      drawHeads(layout),
      drawCells(layout.cells, own),
      key.parts,
    );
  };
  const surround = (holder) => {
    const properties = { className: "plate", id: "plate", tabIndex: 0, role: "application" };
    const surface = element(
      "div",
      { ...properties, "aria-label": `${name}. ${KEYS}` },
      holder,
      overlay,
    );
    const frame = box("plate-frame", surface);
    takeSelections(
      surface,
      () => layout,
      (cell) => {
        tell(cell);
        if (cell) onNear?.([cell.well]);
      },
    );
    drawSelection = effect(() => {
      overlay.replaceChildren(outlines(layout));
      onNear?.(wellsAround(layout, state.cursor));
      tell();
    }, overlay);
    whenChanged(
      () => state.cursor,
      () => follow(wells(), layout, overlay),
      overlay,
    );
    return [frame, status];
  };
  return figure(name, draw, { title, surround, tools: plateTools(wells) });
}

/** Brings the cursor's plate, and then the well itself, into view. */
function follow(wells, layout, overlay) {
  if (!layout.byId.has(state.cursor)) {
    const place = arrange(wells).findIndex(({ cells }) =>
      cells.some(({ id }) => id === state.cursor),
    );
    if (place >= 0) update({ panel: `${place}` });
  } else if (overlay.parentElement.matches(":focus-visible")) {
    overlay.querySelector(".cursor").scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
