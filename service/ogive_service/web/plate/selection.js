// Selecting wells as one does cells of a spreadsheet, by pointer and by keyboard.

import { state, update } from "../core/state.js";

const STEPS = {
  ArrowLeft: ["x", -1],
  ArrowRight: ["x", 1],
  ArrowUp: ["y", -1],
  ArrowDown: ["y", 1],
  Home: ["x", -1, true],
  End: ["x", 1, true],
};

const adds = (event) => event.ctrlKey || event.metaKey || state.isAdding;

/** The last of them has the cursor. */
export const select = (ids) =>
  update({ selected: ids, cursor: ids.at(-1) ?? state.cursor, anchor: ids[0] ?? null });

/** Without them if all are there, or else with them. */
export function toggled(selected, ids) {
  const [own, before] = [new Set(ids), new Set(selected)];
  const others = selected.filter((id) => !own.has(id));
  return ids.every((id) => before.has(id)) ? others : [...others, ...ids];
}

function pick(ids, event) {
  if (!adds(event)) return select(ids);
  update({ selected: toggled(state.selected, ids), cursor: ids.at(-1), anchor: ids.at(-1) });
}

/** For a table whose rows are wells. */
export const wellPicking = {
  keyOf: (well) => well.id,
  picked: () => state.selected,
  pick(id, event, order) {
    const [from, to] = [order.indexOf(state.anchor), order.indexOf(id)];
    if (!event.shiftKey || from < 0) return pick([id], event);
    const span = order.slice(Math.min(from, to), Math.max(from, to) + 1);
    update({ selected: from > to ? span.reverse() : span, cursor: id });
  },
};

/** The rectangle from the anchor to a cell, besides those that are `kept`. */
function extend(layout, cell, kept = []) {
  const anchor = layout.byId.get(state.anchor) ?? cell;
  const within = (other, along) =>
    (other[along] - anchor[along]) * (other[along] - cell[along]) <= 0;
  const inside = layout.cells.filter((other) => within(other, "x") && within(other, "y"));
  const others = new Set([...kept, ...inside.map((other) => other.id)]);
  others.delete(cell.id);
  update({ selected: [...others, cell.id], cursor: cell.id, anchor: anchor.id });
}

/** The nearest in a direction, preferring one in the same row or column. */
function neighbour(layout, cell, [along, sign, isFarthest]) {
  const across = along === "x" ? "y" : "x";
  const ahead = (other) => sign * (other[along] - cell[along]);
  const aside = (other) => Math.abs(other[across] - cell[across]);
  const candidates = layout.cells.filter(
    (other) => ahead(other) > 0 && (along === "y" || !aside(other)),
  );
  candidates.sort((a, b) => aside(a) - aside(b) || (ahead(a) - ahead(b)) * (isFarthest ? -1 : 1));
  return candidates[0] ?? cell;
}

function onKey(layout, event) {
  const isHeld = event.ctrlKey || event.metaKey;
  const cursor = layout.byId.get(state.cursor);
  if (event.key in STEPS && !event.altKey) {
    const next = cursor ? neighbour(layout, cursor, STEPS[event.key]) : layout.cells[0];
    if (event.shiftKey) extend(layout, next);
    else if (adds(event)) update({ cursor: next.id });
    else select([next.id]);
  } else if (event.key === " ") pick([(cursor ?? layout.cells[0]).id], { ctrlKey: true });
  else if (event.key === "a" && isHeld) select(layout.cells.map((cell) => cell.id));
  else if (event.key === "Escape") select([]);
  else return;
  event.preventDefault();
}

/** `onHover` is told the cell under the pointer, if any. */
export function takeSelections(surface, layoutNow, onHover) {
  const under = (event, boxes) => {
    const { left, top } = surface.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top];
    return boxes.find((box) => x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h);
  };
  let kept = null; // during a drag, what it adds to
  const press = (event) => {
    const layout = layoutNow();
    const [cell, head] = [under(event, layout.cells), under(event, layout.heads)];
    if (cell && event.shiftKey) extend(layout, cell);
    else if (head && event.shiftKey) pick(head.ids, { ctrlKey: true });
    else if (cell || head) pick(head?.ids ?? [cell.id], event);
    return cell;
  };
  surface.onpointerdown = (event) => {
    if (event.pointerType === "touch" || event.button) return;
    const before = adds(event) ? state.selected : [];
    kept = press(event) ? before : null;
    surface.setPointerCapture(event.pointerId);
  };
  surface.onpointermove = (event) => {
    const cell = under(event, layoutNow().cells);
    if (kept && cell && cell.id !== state.cursor) extend(layoutNow(), cell, kept);
    onHover(cell);
  };
  // A finger that drags is scrolling, and its pointer is canceled instead.
  surface.onpointerup = (event) => {
    if (event.pointerType === "touch") press(event);
    kept = null;
  };
  surface.onpointercancel = () => (kept = null);
  surface.onpointerleave = () => onHover(undefined);
  surface.onkeydown = (event) => onKey(layoutNow(), event);
}
