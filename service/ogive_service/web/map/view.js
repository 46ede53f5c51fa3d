// The map editor: the plate, coloured and lettered by one field, beside the tools that paint it.

import { legend } from "../charts/legend.js";
import { GREY, INK, rampColour, tint } from "../charts/looks.js";
import { guarded } from "../core/api.js";
import { menu } from "../core/controls.js";
import { box, button, card, hint, live } from "../core/dom.js";
import { label } from "../core/labels.js";
import { distinct, isKnown, rounded } from "../core/numbers.js";
import { effect, state, update } from "../core/state.js";
import { dataTable, textColumn } from "../core/table.js";
import { plateFigure, roleKeys } from "../plate/grid.js";
import { concentrationUnit, series } from "../setup/current.js";
import { notices } from "../views/notices.js";
import { refusal } from "../views/refusal.js";
import { AMOUNTS, contents, contentsText, fieldsOf, fieldTitle, valueIn } from "./contents.js";
import { undo } from "./edits.js";
import { saveMap } from "./export.js";
import { paste } from "./paste.js";
import { mapTools } from "./tools.js";

const MOST_KEYS = 24;

const MEANINGS = {
  plate: "The plate that a well is on",
  sample: "The sample's name",
  group: "A further name that replicates share",
  concentration: "The concentration",
  unit: "The unit of the concentrations",
  dilution: "How many times the sample was diluted",
  role: "Blank, control or standard",
  excluded: "Whether a well is left out of blanks, groups and EC50s",
  factor: "A factor: wells that differ in it are never averaged",
  replicate: "A replicate's label: wells that differ only in it are averaged",
  remark: "A remark: it is kept, but keeps no wells apart",
};

function painter(width) {
  const [field, wells] = [state.mapField, contents()];
  const isAmount = AMOUNTS.includes(field);
  const levels = distinct(wells.map((well) => valueIn(well, field)).filter(isKnown));
  if (isAmount) levels.sort((a, b) => a - b);
  const ranks = new Map(levels.map((level, rank) => [level, rank]));
  const fill = (level) =>
    isAmount
      ? rampColour((0.55 * ranks.get(level)) / (levels.length - 1 || 1))
      : tint(ranks.get(level));
  const name = (level) =>
    isAmount ? rounded(level, 4) : field === "role" ? label(level) : `${level}`;
  const keys = levels.slice(0, MOST_KEYS).map((level, rank) => ({
    label: isAmount ? name(level) : `#${rank + 1} ${name(level)}`,
    fill: fill(level),
  }));
  if (levels.length > MOST_KEYS) keys.push({ label: `and ${levels.length - MOST_KEYS} more` });
  return {
    cell(well) {
      const level = valueIn(well, field);
      if (level === null) return { fill: "#f3f5f7", ink: GREY };
      // Its number in the legend stands in where the name has no room.
      const texts = () => [name(level), isAmount ? rounded(level, 2) : `#${ranks.get(level) + 1}`];
      return { fill: fill(level), ink: INK, texts };
    },
    key: (top) => legend([...keys, ...roleKeys(wells)], width, top),
  };
}

function toolbar() {
  const fields = () => distinct([...fieldsOf(contents()), state.mapField]);
  const choose = () => {
    const choices = fields().map((field) => [field, fieldTitle(field)]);
    return menu("map-field", "Show", choices, state.mapField, (mapField) => update({ mapField }));
  };
  const back = button("Undo", undo);
  effect(() => back.setAttribute("aria-disabled", !state.undo.length), back);
  return box(
    "toolbar",
    live(choose, () => [fields(), state.mapField]),

    box("push", back, button("Save the map", saveMap)),
  );
}

export function mapColumns(columns) {
  if (!columns?.length) return null;
  const shown = [
    textColumn("Column", (column) => column.name),
    textColumn("Taken as", (column) => MEANINGS[column.taken_as] ?? label(column.taken_as)),
  ];
  return dataTable("How the map was taken", shown, columns);
}

function editor() {
  const plate = plateFigure({
    name: "Plate map",
    wells: contents,
    painter,
    describe: (well) => contentsText(well, concentrationUnit()) || "Not described",
  });
  const columns = () => (state.preview ?? state.job)?.map_columns ?? [];
  const whole = box(
    "beside",
    card(
      "",
      toolbar(),
      plate,
      live(() => [refusal(), notices(state.preview?.warnings)]),
    ),
    card("", mapTools()),
    live(() => columns().length > 0 && card("", mapColumns(columns())), columns),
  );
  whole.id = "editor";
  plate.onkeydown = (event) => {
    if ((event.ctrlKey || event.metaKey) && event.key === "z") undo();
  };
  return whole;
}

/** A browser sends a paste to the body unless a text box has the focus. */
export function takePastes() {
  document.onpaste = guarded((event) => {
    const text = event.clipboardData.getData("text/plain");
    if (text.trim() && document.activeElement.matches("#editor .plate"))
      paste(text, state.mapField);
  });
}

export function mapView() {
  const absent = () =>
    state.isReading ? "Reading…" : "Choose a data file, and its wells appear here.";
  return live(
    () =>
      series().length
        ? editor()
        : card(
            "Plate map",
            live(() => refusal() || hint(absent())),
          ),
    () => series().length > 0,
  );
}
