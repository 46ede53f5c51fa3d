// Dose responses, overlaid on a logarithmic axis: those of a plate's samples, or a table's series.

import { chart } from "../charts/chart.js";
import { figure } from "../charts/figure.js";
import { pen } from "../charts/looks.js";
import { button, card, hint, live } from "../core/dom.js";
import { label, lowerLabel, withUnit } from "../core/labels.js";
import { distinct, hasAnswer, isKnown, rounded, valueText } from "../core/numbers.js";
import { state, update } from "../core/state.js";
import { dataTable, estimateColumn, filled, numberColumn, textColumn } from "../core/table.js";
import { curvesOf } from "../job/curves.js";
import { levelText, titled, xTitle, yTitle } from "../job/results.js";
import { toggled } from "../plate/selection.js";
import { notices } from "./notices.js";

const [USUALLY_DRAWN, MOST_DRAWN, MOST_BANDS] = [6, 12, 3];

const ofPlate = () => state.results.job.plate?.dose_responses ?? [];

export const hasDoses = () => state.results.hasDoses || ofPlate().length > 0;

function responses() {
  if (!state.results.hasDoses) {
    return ofPlate().map((each, place) => ({
      ...each,
      key: place,
      name: each.name || "All wells",
      metrics: { ...each.fit?.metrics, ...each.metrics },
    }));
  }
  return state.results.wells.map((well, place) => ({
    ...well.result,
    ...well,
    key: place,
    name: well.id,
    well,
  }));
}

const doseUnit = () => state.results.job.units?.[state.results.hasDoses ? "x" : "concentration"];

/** Those with an EC50 first, the most potent of all at the top, if there are too many to draw. */
function ranked(all) {
  const potency = (each) => each.metrics.ec50?.value ?? Number.MAX_VALUE;
  return all.length > USUALLY_DRAWN ? all.toSorted((a, b) => potency(a) - potency(b)) : all;
}

const pickedKeys = (all) =>
  state.responses ??
  all
    .slice(0, USUALLY_DRAWN)
    .map((each) => each.key)
    .reverse();

function layersOf(response, curve, look, hasBand) {
  const ec50 = response.metrics.ec50;
  const answer = hasAnswer(ec50)
    ? `EC50 ${valueText(ec50)} ${doseUnit() ?? ""}`.trim()
    : response.call && lowerLabel(response.call);
  // A dose of 0 stands beyond a break in the axis.
  const x = curve?.x.map((dose) => dose || null);
  return [
    hasBand &&
      curve?.low && {
        x,
        low: curve.low,
        high: curve.high,
        fill: look.colour,
        opacity: 0.14,
        isExtra: true,
      },
    curve && { x, y: curve.y, isLine: true, ...look, shape: undefined, width: 1.8, isExtra: true },
    isKnown(ec50?.value) && {
      upright: ec50.value,
      colour: look.colour,
      dash: "2 3",
      isExtra: true,
    },
    {
      x: response.x,
      y: response.y,
      ...look,
      faint: 0.8,
      label: [response.name, answer].filter(Boolean).join(": "),
    },
  ];
}

function draw(all, width) {
  const picked = all.filter((each) => pickedKeys(all).includes(each.key));
  const drawn = picked.slice(0, MOST_DRAWN);
  const isTable = state.results.hasDoses;
  const curves = isTable
    ? curvesOf(drawn.map((each) => each.well)).map((each) => each?.curve)
    : drawn.map((each) => each.fit?.curve);
  const hasBand = drawn.length <= MOST_BANDS;
  return chart({
    width,
    x: {
      title: isTable ? xTitle() : withUnit("Concentration", doseUnit()),
      isLog: true,
      hasZero: true,
    },
    y: { title: isTable ? yTitle() : titled(all[0].metric) },
    layers: drawn.map((each, place) => layersOf(each, curves[place], pen(place), hasBand)),
    notes: [
      drawn.some((each) => isKnown(each.metrics.ec50?.value)) && "Dotted uprights: EC50",
      hasBand && curves.some((each) => each?.low) && `Bands: ${levelText()}`,
      picked.length > drawn.length && `The first ${MOST_DRAWN} of ${picked.length}`,
    ],
  });
}

function columnsOf(all) {
  const dose = (title, estimate) => estimateColumn(withUnit(title, doseUnit()), estimate);
  const names = distinct(all.flatMap((each) => Object.keys(each.metrics)));
  const potencies = distinct([
    "ec50",
    ...names.filter((name) => /^(second_)?[ei]c\d+$/.test(name)),
  ]);
  const formula = all.filter((each) => each.fit?.model === "formula");
  const parameters = distinct(formula.flatMap((each) => Object.keys(each.fit.parameters)));
  const columns = [
    textColumn("Sample", (each) => each.name),
    ...parameters.map((name) => estimateColumn(name, (each) => each.fit?.parameters[name])),
    ...potencies.map((name) => dose(label(name), (each) => each.metrics[name])),
    dose("MIC", (each) => each.mic),
    estimateColumn("EC50 ratio", (each) => each.ec50_ratio),
    estimateColumn(label("hill"), (each) => each.metrics.hill),
    estimateColumn(label("effect"), (each) => each.metrics.effect),
    textColumn("Outcome", (each) =>
      each.error ? label(each.error.code) : each.call && label(each.call),
    ),
    numberColumn(
      "R²",
      (each) => each.fit?.r_squared,
      (value) => rounded(value, 3),
    ),
    numberColumn("Points", (each) => each.x.length),
  ];
  // An MIC is a tested dose, and its `low` the step below, which is no interval.
  return filled(columns, all).map((column) =>
    column.title.startsWith("MIC") ? { ...column, text: micText } : column,
  );
}

function micText({ mic }) {
  const isBelowAll = !isKnown(mic?.value) && isKnown(mic?.high);
  return isBelowAll ? `≤ ${rounded(mic.high)}` : valueText(mic);
}

const subject = () =>
  state.results.hasDoses
    ? "Dose responses"
    : `Dose responses of ${lowerLabel(ofPlate()[0].metric)}`;

export function doseFindings() {
  if (!hasDoses()) return null;
  const rows = ranked(responses());
  return {
    title: subject(),
    columns: columnsOf(rows.slice(0, USUALLY_DRAWN)).slice(0, 3),
    rows,
    view: "doses",
  };
}

export function dosesView() {
  const all = ranked(responses());
  const picking = {
    keyOf: (each) => each.key,
    picked: () => pickedKeys(all),
    pick: (key) => update({ responses: toggled(pickedKeys(all), [key]) }),
    isToggling: true,
  };
  const warnings = () => {
    const picked = all.filter((each) => pickedKeys(all).includes(each.key));
    const own = (each) =>
      [each.error, ...(each.warnings ?? [])]
        .filter(Boolean)
        .map(({ code, message }) => ({ code, message: `"${each.name}": ${message}` }));
    return notices(picked.flatMap(own));
  };
  const none = () => update({ responses: [] });
  const tools = button("Draw none", none, { className: "quiet" });
  return [
    card(
      "",
      figure("Dose responses", (width) => draw(all, width), { title: subject }),
      live(warnings),
    ),
    card(
      "",
      dataTable("Dose responses", columnsOf(all), all, { picking, tools }),
      hint("Pick a row to draw it, and again to take it away."),
    ),
  ];
}
