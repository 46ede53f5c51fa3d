// Cells from a spreadsheet, onto the plate.

import { Refusal } from "../core/api.js";
import { counted } from "../core/numbers.js";
import { state } from "../core/state.js";
import { arrange, rowNumber } from "../plate/arrangement.js";
import { contents } from "./contents.js";
import { paint, parsed, replaceMap } from "./edits.js";

const CELL = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n)/g;

/** A spreadsheet quotes a cell that holds a tab, a line end or a quote. */
function rowsOf(text) {
  const rows = [[]];
  const whole = text.replace(/\r\n?/g, "\n").replace(/\n?$/, "\n");
  for (const [, quoted, plain, end] of whole.matchAll(CELL)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).trim());
    if (end === "\n") rows.push([]);
  }
  return rows.slice(0, -1);
}

/** As [row, column, text], if the block has column numbers above and row letters beside it. */
function labelled([head, ...body]) {
  const columns = head.slice(1).map(Number);
  const counts = columns.every((each, place) => each > 0 && each === columns[0] + place);
  const rows = body.map(([name]) => rowNumber(name));
  if (!columns.length || !counts || !rows.length || rows.includes(-1)) return null;
  return body.flatMap((line, at) => columns.map((n, place) => [rows[at], n - 1, line[place + 1]]));
}

/** A list of wells becomes the map. A block fills one field, from the first selected well. */
export function paste(text, field) {
  const rows = rowsOf(text);
  if (rows[1] && rows[0].some((cell) => /(^|[,;])wells?($|[,;])/i.test(cell))) {
    return replaceMap({ layout: new File([text], "Pasted list"), edits: null });
  }
  const panels = arrange(contents(), Infinity);
  const isSelected = (cell) => state.selected.includes(cell.id);
  const panel = panels.find(({ cells }) => cells.some(isSelected)) ?? panels[0];
  const selected = panel.cells.filter(isSelected);
  if (rows.length === 1 && rows[0].length === 1 && selected.length) {
    return paint(state.selected.map((id) => [id, { [field]: parsed(field, rows[0][0]) }]));
  }

  const corner = (along) =>
    Math.min(...(selected[0] ? selected : panel.cells).map((c) => c[along]));
  const [top, left] = ["row", "column"].map(corner);
  const block =
    (panel.isPlate && labelled(rows)) ||
    rows.flatMap((line, down) => line.map((cell, across) => [top + down, left + across, cell]));
  const ids = new Map(panel.cells.map(({ row, column, id }) => [`${row} ${column}`, id]));
  const placed = block.map(([row, column, cell = ""]) => [ids.get(`${row} ${column}`), cell]);
  // In a block without labels, they are a sign that all the others are in the wrong wells.
  const outside = placed.filter(([id, cell]) => id === undefined && cell).length;
  if (outside && !(panel.isPlate && labelled(rows))) {
    throw new Refusal(
      `Nothing was pasted, since ${counted(outside, "cell")} would fall where the file has no ` +
        "well. Select the block's first well, or copy its row letters and column numbers too.",
    );
  }
  const inside = placed.filter(([id]) => id !== undefined);
  paint(inside.map(([id, cell]) => [id, { [field]: parsed(field, cell) }]));
}
