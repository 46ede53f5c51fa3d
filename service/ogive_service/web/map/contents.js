// What the plate map says of each well, with any edits, and that as fields and as a table.

import { label, withUnit } from "../core/labels.js";
import { distinct, isKnown } from "../core/numbers.js";
import { state } from "../core/state.js";
import { series } from "../setup/current.js";

const FIELDS = ["sample", "role", "concentration", "dilution", "group"];
const FACTOR = "factor:";

export const AMOUNTS = ["concentration", "dilution"];

/** The edits that would give any file's wells the contents of these. */
export function editsFor(wells, unit) {
  const names = [...FIELDS, "plate", "excluded", "factors"];
  const edit = (well) => Object.fromEntries(names.map((name) => [name, well[name]]));
  return {
    wells: Object.fromEntries(wells.map((well) => [well.id, edit(well)])),
    concentration_unit: unit ?? null,
  };
}

export const editOf = (edits, id) =>
  edits && Object.hasOwn(edits.wells, id) ? edits.wells[id] : null;

let last = {};

/** Each well, with edits that the server has yet to read. Only it can tell a role from a name. */
export function contents() {
  const [read, { edits }] = [series(), state.setup];
  if (!edits) return read;
  if (last.read !== read || last.edits !== edits) {
    const edited = (well, edit) => {
      const levels = Object.entries({ ...well.factors, ...edit.factors });
      const factors = Object.fromEntries(levels.filter(([, level]) => isKnown(level)));
      return { ...well, ...edit, role: edit.role ?? well.role, factors };
    };
    const wells = read.map((well) => edited(well, editOf(edits, well.id) ?? {}));
    last = { read, edits, wells };
  }
  return last.wells;
}

export const factorField = (name) => FACTOR + name;

export const factorOf = (field) => (field.startsWith(FACTOR) ? field.slice(FACTOR.length) : null);

export const factorNames = (wells) => distinct(wells.flatMap((well) => Object.keys(well.factors)));

export const fieldsOf = (wells) => [...FIELDS, ...factorNames(wells).map(factorField)];

export function valueIn(well, field) {
  const factor = factorOf(field);
  if (factor === null) return well[field] ?? null;
  return Object.hasOwn(well.factors, factor) ? well.factors[factor] : null;
}

export const fieldTitle = (field, unit) =>
  factorOf(field) ?? withUnit(label(field), field === "concentration" && unit);

/** Such as "wild type · 0.5 µM · medium LB". */
export function contentsText(well, unit) {
  const parts = [
    well.sample,
    well.role !== "sample" && well.role !== well.sample?.toLowerCase() && label(well.role),
    isKnown(well.concentration) && `${well.concentration} ${unit ?? ""}`.trim(),
    well.dilution && `diluted ${well.dilution} times`,
    well.group,
    ...Object.entries(well.factors).map(([name, level]) => `${name} ${level}`),
    well.excluded && "excluded",
  ];
  return parts.filter(Boolean).join(" · ");
}
