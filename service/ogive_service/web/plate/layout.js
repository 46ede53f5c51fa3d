// The places of wells in a picture of a given width, in pixels.

import { widthOf } from "../charts/draw.js";
import { extent } from "../core/numbers.js";
import { ROW_NAMES } from "./arrangement.js";

const [LEFT, TOP, TITLE, BETWEEN] = [22, 18, 20, 10];
const [NARROWEST, WIDEST, ZOOMED] = [12, 104, 54];
const [NARROWEST_NAMED, WIDEST_NAMED] = [54, 150];

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * Panels stand one under another. Gives `cells`, the `heads` of rows and columns with the ids
 * that they select, and the panels' `titles`.
 */
export function layOut(panels, width, isZoomed) {
  const made = { cells: [], heads: [], titles: [], width, height: 0 };
  for (const panel of panels) {
    if (panel.title) made.titles.push({ text: panel.title, y: (made.height += TITLE) - 6 });
    (panel.isPlate ? addPlate : addList)(made, panel.cells, width, isZoomed);
    made.height += BETWEEN;
  }
  made.byId = new Map(made.cells.map((cell) => [cell.id, cell]));
  return made;
}

function addPlate(made, cells, width, isZoomed) {
  const [firstRow, lastRow] = extent(cells.map((cell) => cell.row));
  const [firstColumn, lastColumn] = extent(cells.map((cell) => cell.column));
  const columns = lastColumn - firstColumn + 1;
  const fitting = Math.floor((width - LEFT - 2) / columns);
  const w = isZoomed
    ? Math.max(ZOOMED, Math.round(1.5 * fitting))
    : clamp(fitting, NARROWEST, WIDEST);
  const h = Math.max(Math.round(0.88 * w), Math.min(w, 28));
  const top = made.height + TOP;
  const [xOf, yOf] = [
    (column) => LEFT + (column - firstColumn) * w,
    (row) => top + (row - firstRow) * h,
  ];
  for (const cell of cells)
    made.cells.push({ ...cell, x: xOf(cell.column), y: yOf(cell.row), w, h });

  const ids = (own) => own.map((cell) => cell.id);
  for (const [row, own] of Map.groupBy(cells, (cell) => cell.row)) {
    made.heads.push({ text: ROW_NAMES[row], ids: ids(own), x: 0, y: yOf(row), w: LEFT, h });
  }
  for (const [column, own] of Map.groupBy(cells, (cell) => cell.column)) {
    made.heads.push({
      text: `${column + 1}`,
      ids: ids(own),
      x: xOf(column),
      y: top - TOP,
      w,
      h: TOP,
    });
  }
  made.width = Math.max(made.width, xOf(lastColumn + 1) + 2);
  made.height = yOf(lastRow + 1);
}

function addList(made, cells, width, isZoomed) {
  const wanted = 26 + Math.max(...cells.map((cell) => widthOf(cell.name, 9.5)));
  const least = isZoomed
    ? Math.max(wanted, WIDEST_NAMED)
    : clamp(wanted, NARROWEST_NAMED, 0.75 * WIDEST_NAMED);
  const most = Math.max(Math.floor((width - 4) / least), 1);
  const columns = Math.min(most, Math.ceil(Math.sqrt(1.5 * cells.length)) + 1, cells.length);
  const w = Math.min(Math.floor((width - 4) / columns), isZoomed ? Infinity : WIDEST_NAMED);
  const h = Math.round(0.25 * w) + 40;
  cells.forEach((cell, place) => {
    const [x, y] = [2 + (place % columns) * w, made.height + 2 + Math.floor(place / columns) * h];
    made.cells.push({ ...cell, x, y, w, h, isNamed: true });
  });
  made.height += Math.ceil(cells.length / columns) * h + 2;
}
