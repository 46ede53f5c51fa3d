// The map as a list of wells, which any later job can take.

import { saveCsv } from "../core/download.js";
import { withUnit } from "../core/labels.js";
import { distinct, isKnown } from "../core/numbers.js";
import { signature, state } from "../core/state.js";
import { nameOnPlate } from "../plate/arrangement.js";
import { concentrationUnit } from "../setup/current.js";
import { contents, factorOf, fieldsOf, valueIn } from "./contents.js";

export function saveMap() {
  const wells = contents();
  const taken = (state.preview ?? state.job).map_columns ?? [];
  const remarks = taken.filter((column) => ["replicate", "remark"].includes(column.taken_as));
  const heading = (field) =>
    factorOf(field) ?? withUnit(field, field === "concentration" && concentrationUnit());
  const columns = [
    ["well", nameOnPlate],
    ...fieldsOf(wells).map((field) => [heading(field), (well) => valueIn(well, field)]),
    ["exclude", (well) => (well.excluded ? "yes" : null)],
    ...remarks.map(({ name }) => [name, (well) => well.metadata[name]]),
    // Without a column of samples, a factor would be taken for one.
  ].filter(([name, cell]) => name === "sample" || wells.some((well) => isKnown(cell(well))));
  const rowsOf = (own) => own.map((well) => columns.map(([, cell]) => cell(well)));
  const head = columns.map(([name]) => name);

  // One map for plates that are alike serves next time too, whatever the files are called then.
  const plates = distinct(wells.map((well) => well.plate));
  const maps = plates.map((plate) => rowsOf(wells.filter((well) => well.plate === plate)));
  if (distinct(maps.map(signature)).length === 1) return saveCsv([head, ...maps[0]], "map");
  const rows = maps.flatMap((own, place) => own.map((row) => [plates[place], ...row]));
  saveCsv([["plate", ...head], ...rows], "map");
}
