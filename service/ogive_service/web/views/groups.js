// Replicate groups: each metric by group, their mean curves, and their table.

import { chart } from "../charts/chart.js";
import { figure } from "../charts/figure.js";
import { BLUE, pen, RED } from "../charts/looks.js";
import { rowChart } from "../charts/rows.js";
import { box, card, hint, live } from "../core/dom.js";
import { lowerLabel } from "../core/labels.js";
import { distinct, isKnown, NONE, rounded } from "../core/numbers.js";
import { state, update } from "../core/state.js";
import { dataTable, filled, numberColumn, textColumn } from "../core/table.js";
import { isSubtracted, titled, xTitle, yTitle } from "../job/results.js";
import { toggled } from "../plate/selection.js";
import { curveScale, metricMenu } from "./choices.js";
import { comparisonCards, otherConclusions } from "./comparisons.js";

const MOST_CURVES = 12;
const WELL = { colour: BLUE, opacity: 0.7 };
const ODD_WELL = { colour: RED, shape: "triangle" };
export const MEAN_KEY = { label: "Mean ± SD", shape: "diamond", isLine: true };

/** Blanks are as they were read, and so on another scale. */
const sampleGroups = () => state.results.groups.filter((group) => group.role !== "blank");

export const hasGroups = () => sampleGroups().length > 0;

function metricNames() {
  const known = sampleGroups().flatMap((group) =>
    Object.keys(group.metrics).filter((name) => group.metrics[name].n),
  );
  return distinct([...state.results.metrics.filter((name) => known.includes(name)), ...known]);
}

export const groupMetric = () =>
  metricNames().includes(state.metric) ? state.metric : metricNames()[0];

/** A mean leaves out the wells that lack the metric, which must not go unnoticed. */
const share = (group, name) => {
  const n = group.metrics[name]?.n ?? 0;
  return n < group.n ? `${n} of ${group.n}` : `${n}`;
};

function meanColumn(name) {
  const own = (group) => group.metrics[name] ?? {};
  const text = (group) => {
    const { mean, sd, n } = own(group);
    if (!isKnown(mean)) return NONE;
    return (
      rounded(mean) +
      (isKnown(sd) ? ` ± ${rounded(sd, 2)}` : "") +
      (n < group.n ? ` (${share(group, name)})` : "")
    );
  };
  const parts = ["mean", "sd", "n"].map((part) =>
    textColumn(`${titled(name)}, ${part}`, (group) => own(group)[part]),
  );
  return { title: titled(name), value: (group) => own(group).mean, text, isNumber: true, parts };
}

const NAME = textColumn("Group", (group) => group.name);
const SIZE = numberColumn("n", (group) => group.n);

export function groupFindings() {
  const names = metricNames().slice(0, 2);
  const columns = [NAME, SIZE, ...names.map(meanColumn)];
  const mean = (group) => group.metrics[names[0]]?.mean ?? -Number.MAX_VALUE;
  const rows = sampleGroups().sort((a, b) => mean(b) - mean(a));
  const title = `Groups, highest first${rows.some((group) => group.n > 1) ? " (mean ± SD)" : ""}`;
  return hasGroups() && { title, columns, rows, view: "groups" };
}

export function groupRow(group, name) {
  const { mean, sd } = group.metrics[name] ?? {};
  const zeros = (name === "growth_rate" && group.wells_without_growth) || [];
  const dot = (id) => ({
    value: zeros.includes(id) ? 0 : state.results.byId.get(id)?.metrics[name]?.value,
    look: group.odd_wells?.includes(id) ? ODD_WELL : WELL,
  });
  const estimate = isKnown(sd) ? { value: mean, low: mean - sd, high: mean + sd } : { value: mean };
  return {
    name: group.name,
    dots: group.wells.map(dot),
    estimate,
    note: `n = ${share(group, name)}`,
  };
}

function dotChart(width) {
  const name = groupMetric();
  const hasOdd = sampleGroups().some((group) => group.odd_wells?.length);
  const keys = [
    { label: "Well", shape: "circle", ...WELL },
    ...(hasOdd ? [{ label: "Odd replicate", ...ODD_WELL }] : []),
    MEAN_KEY,
  ];
  return rowChart({
    width,
    x: { title: titled(name) },
    rows: sampleGroups().map((group) => groupRow(group, name)),
    keys,
  });
}

/** Those whose wells are all selected. */
function pickedGroups() {
  const ids = new Set(state.selected);
  return state.results.groups.filter((group) => group.wells.every((id) => ids.has(id)));
}

function meanCurves(width) {
  const picked = pickedGroups().filter((group) => group.curve && group.role !== "blank");
  const groups = picked.length ? picked : sampleGroups().filter((group) => group.curve);
  const layers = groups.slice(0, MOST_CURVES).map(({ name, curve: { x, y, sd } }, place) => {
    const edge = (sign) =>
      y.map((mean, at) => (isKnown(mean) && isKnown(sd[at]) ? mean + sign * sd[at] : null));
    return [
      {
        x,
        low: edge(-1),
        high: edge(1),
        fill: pen(place).colour,
        opacity: 0.16,
        isExtra: state.curveScale === "log",
      },
      { x, y, isLine: true, ...pen(place), mostMarks: 6, label: name },
    ];
  });
  const cut =
    groups.length > MOST_CURVES &&
    `The first ${MOST_CURVES} of ${groups.length}; pick others in the table`;
  return chart({
    width,
    x: { title: xTitle(), isLog: state.results.hasDoses, hasZero: true },
    y: {
      title: yTitle() + (state.results.wells.some(isSubtracted) ? ", less the blank" : ""),
      isLog: state.curveScale === "log",
      depth: 1e-3,
    },
    layers,
    notes: [cut],
  });
}

function groupTable() {
  const { groups, headline } = state.results;
  const outcomes = (group) =>
    Object.entries(group.counts)
      .map(([name, n]) => `${n} ${lowerLabel(name)}`)
      .join(", ");
  const columns = () => {
    const names = distinct([...headline, groupMetric()]).filter((name) =>
      metricNames().includes(name),
    );
    const rest = [
      textColumn("Outcomes", outcomes),
      textColumn("Odd wells", (group) => group.odd_wells?.join(", ")),
      textColumn("Wells", (group) => group.wells.join(", ")),
    ];
    return filled([NAME, SIZE, ...names.map(meanColumn), ...rest], groups);
  };
  const picking = {
    keyOf: (group) => group.wells[0],
    picked: () => pickedGroups().map((group) => group.wells[0]),
    pick(first) {
      const { wells } = groups.find((group) => group.wells[0] === first);
      const selected = toggled(
        pickedGroups().flatMap((group) => group.wells),
        wells,
      );
      update({ selected, cursor: selected.at(-1) ?? null });
    },
    isToggling: true,
  };
  return [
    dataTable("Groups", columns, groups, { picking }),
    hint(
      "Each is the mean ± SD of the wells that have the metric. ",
      groups.some((group) => group.wells_without_growth?.length) &&
        "A culture that does not grow counts with a growth rate of 0. ",
      "Pick groups to draw their curves and select their wells.",
    ),
  ];
}

export function groupsView() {
  if (!hasGroups()) return otherConclusions();
  const hasCurves = sampleGroups().some((group) => group.curve);
  const dots = card(
    "",
    box(
      "toolbar",
      live(() => metricMenu(metricNames(), groupMetric())),
    ),
    figure("Groups", dotChart, { title: () => `${titled(groupMetric())} by group` }),
  );
  const curves =
    hasCurves && card("", box("toolbar", live(curveScale)), figure("Mean curves ± SD", meanCurves));
  return [
    comparisonCards(),
    box("beside even", dots, curves),
    card("", groupTable()),
    otherConclusions(),
  ];
}
