// What the server read in the files, and the questions that it asks about them.

import { chart } from "../charts/chart.js";
import { thinned } from "../charts/draw.js";
import { figure } from "../charts/figure.js";
import { BLUE } from "../charts/looks.js";
import { menu } from "../core/controls.js";
import { box, card, element, hint, live } from "../core/dom.js";
import { lowerLabel, named, withUnit } from "../core/labels.js";
import { count, extent, rangeText, rounded } from "../core/numbers.js";
import { state } from "../core/state.js";
import { dataTable, filled, numberColumn, textColumn } from "../core/table.js";
import { readingsOf } from "../job/results.js";
import { contentsText } from "../map/contents.js";
import { mapColumns } from "../map/view.js";
import { channel, defaultChannel } from "../setup/current.js";
import { controls } from "../setup/fields.js";
import { type } from "../setup/options.js";
import { notices } from "./notices.js";
import { refusal } from "./refusal.js";

const SHOWN_READINGS = 3; // at each end of a series
const DIGITS = 7; // enough to compare with the file
const MOST_DRAWN = 384;

function welcome() {
  const step = (title, text) => element("li", {}, element("strong", {}, title), text);
  const name = state.job?.provenance.source?.filename;
  if (state.job)
    return card(
      "Data",
      hint(
        `This browser does not have ${name ? `“${name}”` : "a file for this job"}. Choose it to analyse it again.`,
      ),
    );
  return card(
    "From a plate reader's export to answers",
    element(
      "ol",
      { className: "steps" },
      step(
        "Drop a file",
        "Text, a workbook, RDML or Allotrope JSON, just as the instrument saved it. Ogive recognises growth curves, qPCR, dose responses, melts and endpoint plates.",
      ),
      step(
        "Say what is in the wells",
        "Add a plate map, or paint one, for blanks, replicates, EC50s and standard curves. You can leave this for later.",
      ),
      step(
        "Analyse",
        "Each well gets its growth rate, Cq, Tm or EC50 with an interval. The job has an address, to which you can come back.",
      ),
    ),
    hint(
      "The example is a synthetic plate of three strains in a dilution series of an antibiotic.",
    ),
  );
}

function ends(values) {
  const listed = (part) => part.map((value) => rounded(value, DIGITS)).join(", ");
  if (values.length <= 2 * SHOWN_READINGS) return listed(values);
  return `${listed(values.slice(0, SHOWN_READINGS))} … ${listed(values.slice(-SHOWN_READINGS))}`;
}

function found() {
  if (!channel()) return state.isReading ? "Reading…" : "";
  const { name, series, x_unit: unit, assay } = channel();
  const across = extent(...new Set(series.slice(0, 10_000).map((each) => each.x ?? [])));
  const lengths = rangeText(extent(series.map((each) => each.y.length)));
  return [
    name,
    `${count(series.length)} series of ${lengths} ${lengths === "1" ? "reading" : "readings"}`,
    across[0] < across[1] && `x from ${rangeText(across)} ${unit ?? ""}`.trim(),
    assay !== "general" && `recognised as ${lowerLabel(assay)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function channelMenu() {
  const names = state.preview?.channels.map((each) => [each.name, each.name]) ?? [];
  const choose = (name) => type("reading", "channel", name === defaultChannel().name ? "" : name);
  return names.length > 1 && menu("channel", "Channel to analyse", names, channel().name, choose);
}

function readings() {
  if (!channel()) return null;
  const { name, series, x_unit: unit, concentration_unit: doseUnit, assay } = channel();
  const isLog = named("assays", assay).logarithmic === "x";
  const line = (each) => ({
    ...thinned(readingsOf(each), 60),
    isLine: true,
    colour: BLUE,
    width: 1,
    faint: series.length > 12 ? 0.35 : 0.8,
  });
  const draw = (width) =>
    chart({
      width,
      x: { title: withUnit("x", unit), isLog, hasZero: true },
      y: { title: name ?? "Reading" },
      layers: series.slice(0, MOST_DRAWN).map(line),
      notes: [series.length > MOST_DRAWN && `The first ${MOST_DRAWN} series`],
    });
  const columns = [
    textColumn("Series", (each) => each.id),
    textColumn("Contents", (each) => contentsText(each, doseUnit)),
    numberColumn("Missing", (each) => each.y.filter((value) => value === null).length || null),
    textColumn(withUnit("x", unit), (each) => each.x && ends(each.x)),
    textColumn("Readings", (each) => ends(each.y)),
  ];
  const columnsOfMap = mapColumns(state.preview.map_columns);
  return [
    box(
      "beside even",
      series[0].x && series[0].y.length > 1 && card("", figure("Readings", draw)),
      columnsOfMap && card("", columnsOfMap),
    ),
    card("", dataTable("Series", filled(columns, series), series)),
  ];
}

function preview() {
  const fields = () => state.registry.reading.filter((each) => each.name !== "channel");
  const summary = element("summary", {}, "Not read as you meant? Name the columns or the unit");
  const kept = () =>
    state.isMapOlder &&
    (state.setup.edits || state.setup.layout) &&
    element(
      "p",
      { className: "notice" },
      "The plate map was there before this file. Check that it is this plate's, with any wells that it excludes, or remove it.",
    );
  return [
    card(
      "What was read",
      element("p", { id: "found", role: "status" }, live(found)),
      live(refusal),
      box("toolbar", live(channelMenu)),
      live(() => [kept(), notices(state.preview?.warnings)]),
      element("details", {}, summary, box("columns", controls("reading", fields))),
    ),
    live(readings, () => [state.isReading, channel()?.name, Boolean(channel())]),
  ];
}

export const dataView = () =>
  live(
    () => (state.setup.files.length ? preview() : welcome()),
    () => [state.setup.files.length > 0, Boolean(state.job)],
  );
