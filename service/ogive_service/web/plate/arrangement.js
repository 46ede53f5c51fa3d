// Where each series stands: in its own well if its name says so, or else in a list.

import { distinct } from "../core/numbers.js";

const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
export const ROW_NAMES = [...LETTERS, ...LETTERS.slice(0, 6).map((letter) => `A${letter}`)];
const MOST_COLUMNS = 48;
const USUAL_ROWS = 8;
const LIST_LENGTH = 120;
const WELL = /^([a-z]{1,2}) ?(\d{1,3})$/i;

export const rowNumber = (name) => ROW_NAMES.indexOf(name.toUpperCase());

export const nameOnPlate = ({ id, plate }) =>
  plate && id.startsWith(`${plate}/`) ? id.slice(plate.length + 1) : id;

function placesOf(names) {
  const matches = names.map((name) => WELL.exec(name.trim()));
  if (matches.includes(null)) return null;
  // BMG calls the rows after Z "a" to "f".
  const hasSmallRows = matches.some(([, row]) => /^[Q-Z]$/.test(row));
  const places = matches.map(([, row, column]) => ({
    row: rowNumber(hasSmallRows && /^[a-f]$/.test(row) ? `A${row}` : row),
    column: column - 1,
  }));
  const rows = distinct(places.map((place) => place.row));
  const isValid = places.every(
    ({ row, column }) => row >= 0 && column >= 0 && column < MOST_COLUMNS,
  );
  const areApart =
    new Set(places.map(({ row, column }) => `${row} ${column}`)).size === names.length;
  // S1, S2 and S3 are samples, and no row of a plate.
  return isValid && areApart && (Math.min(...rows) < USUAL_ROWS || rows.length > 2) ? places : null;
}

const known = new WeakMap();

/** A panel for each plate, or for so many series of a list. A list is one column. */
export function arrange(wells, listLength = LIST_LENGTH) {
  if (listLength === LIST_LENGTH && known.has(wells)) return known.get(wells);
  const plates = Map.groupBy(wells, (well) => well.plate ?? "");
  const panels = [...plates].flatMap(([plate, own]) => {
    const cells = own.map((well, row) => ({
      id: well.id,
      well,
      name: nameOnPlate(well),
      row,
      column: 0,
    }));
    const places = placesOf(cells.map((cell) => cell.name));
    if (places) {
      return {
        title: plate,
        isPlate: true,
        cells: cells.map((cell, at) => ({ ...cell, ...places[at] })),
      };
    }
    const parts = Map.groupBy(cells, (cell) => Math.floor(cell.row / listLength));
    return [...parts.values()].map((part) => {
      const span = parts.size > 1 && `Series ${part[0].row + 1} to ${part.at(-1).row + 1}`;
      return { title: [plate, span].filter(Boolean).join(", "), isPlate: false, cells: part };
    });
  });
  if (listLength === LIST_LENGTH) known.set(wells, panels);
  return panels;
}
