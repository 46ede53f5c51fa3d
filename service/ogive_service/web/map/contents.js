// What the plate map says of each well, with any edits, and that as fields and as a table.

import { label, withUnit } from "../core/labels.js";
import { distinct, isKnown } from "../core/numbers.js";
import { state } from "../core/state.js";
import { concentrationUnit, series } from "../setup/current.js";

const FIELDS = ["sample", "role", "concentration", "dilution", "group"];
const FACTOR = "factor:";
const NOTHING = { factors: {}, metadata: {} };

export const AMOUNTS = ["concentration", "dilution"];

/** The map that says of these series exactly what the server has read. */
export function mapOf(read, columns, unit) {
  const remarks = (columns ?? []).filter((each) => ["replicate", "remark"].includes(each.taken_as));
  const entry = (one) => {
    const fields = [...FIELDS, "plate", "excluded", "factors"].map((name) => [name, one[name]]);
    const notes = remarks.map(({ name }) => [name, one.metadata[name]]);
    const given = (pairs) => Object.fromEntries(pairs.filter(([, value]) => isKnown(value)));
    return [one.id, { ...given(fields), metadata: given(notes) }];
  };
  return { wells: Object.fromEntries(read.map(entry)), concentration_unit: unit ?? null };
}

export function currentMap() {
  const columns = (state.preview ?? state.job)?.map_columns;
  const read = mapOf(series(), columns, concentrationUnit());
  // A map that was kept from another file may lack some of these wells, or have others.
  return { ...read, wells: { ...read.wells, ...state.setup.map?.wells } };
}

let last = {};

/** Each well with its id. A role that was not given is the one that the server made of the name. */
export function contents() {
  const [read, { map }] = [series(), state.setup];
  if (!map) return read;
  if (last.read !== read || last.map !== map) {
    const merged = (one) => {
      const own = Object.hasOwn(map.wells, one.id) && map.wells[one.id];
      const role = own.sample === one.sample ? one.role : "sample";
      return own ? { ...NOTHING, role, ...own, id: one.id, plate: one.plate } : one;
    };
    last = { read, map, wells: read.map(merged) };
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
