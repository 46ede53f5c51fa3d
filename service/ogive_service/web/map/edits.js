// Changes to the plate map. Each can be undone.

import { Refusal } from "../core/api.js";
import { label } from "../core/labels.js";
import { parseNumber } from "../core/numbers.js";
import { changeSetup, NO_VIEW, state, update } from "../core/state.js";
import { concentrationUnit, series } from "../setup/current.js";
import { whenRead } from "../setup/preview.js";
import { AMOUNTS, editOf, factorOf, fieldsOf } from "./contents.js";

const MOST_UNDONE = 100;
const MOST_CHARACTERS = 256;
// "0,5" is a half, but "1,000" could be one or a thousand.
const DECIMAL_COMMA = /^(?![1-9]\d{0,2},\d{3}$)\d+,\d+$/;

export function replaceMap(changes) {
  const { layout, edits } = state.setup;
  update({ undo: [...state.undo.slice(1 - MOST_UNDONE), { layout, edits }], isMapOlder: false });
  if ("layout" in changes) update({ mapField: NO_VIEW.mapField });
  changeSetup(changes);
}

export function undo() {
  if (!state.undo.length) return;
  changeSetup(state.undo.at(-1));
  update({ undo: state.undo.slice(0, -1) });
}

export function amountOf(field, text) {
  const value = parseNumber(DECIMAL_COMMA.test(text) ? text.replace(",", ".") : text);
  if (value > 0 || (value === 0 && field === "concentration")) return value;
  const least = field === "concentration" ? "from 0 up" : "above 0";
  throw new Refusal(`${label(field)}: “${text}” is not a number ${least}, such as 0.5.`);
}

function roleOf(text) {
  const isMeant = (role) => [role, label(role).toLowerCase()].includes(text.toLowerCase());
  const role = state.registry.roles.find(isMeant);
  if (role) return role;
  throw new Refusal(`Role: “${text}” is none of ${state.registry.roles.join(", ")}.`);
}

/** What a typed or pasted text means in a field; null for nothing. */
export function parsed(field, typed) {
  const text = typed.trim();
  if (!text) return null;
  if (text.length > MOST_CHARACTERS) throw new Refusal(`“${text.slice(0, 30)}…” is too long.`);
  if (AMOUNTS.includes(field)) return amountOf(field, text);
  if (field === "role") return roleOf(text);
  // A code such as 007 stays as it is.
  return factorOf(field) !== null && String(parseNumber(text)) === text ? Number(text) : text;
}

function painted(edit, values) {
  const pairs = Object.entries(values);
  const levels = pairs
    .filter(([field]) => factorOf(field) !== null)
    .map(([field, level]) => [factorOf(field), level]);
  const fields = Object.fromEntries(pairs.filter(([field]) => factorOf(field) === null));
  return { ...edit, ...fields, factors: { ...edit?.factors, ...Object.fromEntries(levels) } };
}

/** `strokes` are pairs of a well's id and its new values by field. */
export function paint(strokes, unit = concentrationUnit()) {
  if (!strokes.length) throw new Refusal("The file has none of these wells.");
  const { edits } = state.setup;
  const own = strokes.map(([id, values]) => [id, painted(editOf(edits, id), values)]);
  const wells = { ...edits?.wells, ...Object.fromEntries(own) };
  const isNewUnit = (unit || null) !== concentrationUnit();
  replaceMap({
    edits: { ...edits, wells, ...(isNewUnit && { concentration_unit: unit || null }) },
  });
}

export function clear(wells) {
  const nothing = (well) => Object.fromEntries(fieldsOf([well]).map((field) => [field, null]));
  paint(wells.map((well) => [well.id, { ...nothing(well), excluded: false }]));
}

export async function exclude(ids, excluded) {
  if (!series().length) await whenRead();
  const known = new Set(series().map((each) => each.id));
  if (!ids.every((id) => known.has(id))) throw new Refusal("The data now lack these wells.");
  paint(ids.map((id) => [id, { excluded }]));
}

/** Each cell has the `step` of its row or column. The lowest gets `start`. */
export function dilutionSeries(cells, { field, start, factor, endsInZero }) {
  const steps = [...new Set(cells.map((cell) => cell.step))].sort((a, b) => a - b);
  if (steps.length < 2) throw new Refusal("Select two wells or more along the series first.");
  const amount = (step) => {
    if (endsInZero && step === steps.length - 1) return 0;
    return Number((start * factor ** (field === "dilution" ? step : -step)).toPrecision(10));
  };
  paint(cells.map((cell) => [cell.id, { [field]: amount(steps.indexOf(cell.step)) }]));
}
