// Standard curves, with their standards and the wells that were read back from them.

import { chart } from "../charts/chart.js";
import { figure } from "../charts/figure.js";
import { BLUE, GREY, INK, RED } from "../charts/looks.js";
import { menu } from "../core/controls.js";
import { box, card, live } from "../core/dom.js";
import { label, withUnit } from "../core/labels.js";
import { counted, hasAnswer, isKnown, rounded } from "../core/numbers.js";
import { state, update } from "../core/state.js";
import { dataTable, estimateColumn, filled, numberColumn, textColumn } from "../core/table.js";
import { titled } from "../job/results.js";

const curves = () => state.results.job.plate?.standard_curves ?? [];
const quantities = () => state.results.job.plate.quantities;
const amount = (title) => withUnit(title, state.results.job.units?.concentration);
const nameOf = (curve) => [curve.plate, ...Object.values(curve.factors)].filter(isKnown).join(", ");

export const hasStandards = () => curves().length > 0;

const curveColumns = () =>
  filled(
    [
      textColumn("Curve", nameOf),
      textColumn("Model", (curve) => label(curve.model)),
      numberColumn(amount("Quantifies from"), (curve) => curve.lowest),
      numberColumn(amount("To"), (curve) => curve.highest),
      numberColumn("Efficiency", (curve) => curve.efficiency),
    ],
    curves(),
  );

const quantityColumns = () =>
  filled(
    [
      textColumn("Well", (each) => each.well),
      textColumn("Sample", (each) => each.sample),
      estimateColumn(amount("Quantity"), (each) => each.quantity),
      numberColumn("Dilution", (each) => each.dilution),
      numberColumn(titled(curves()[0].metric), (each) => each.value),
    ],
    quantities(),
  );

const unknowns = () =>
  quantities().filter((each) => state.results.byId.get(each.well)?.role !== "standard");

export const standardFindings = () =>
  hasStandards() && {
    title: "Standard curves",
    columns: curveColumns(),
    rows: curves(),
    view: "standards",
  };

function draw(width) {
  const curve = curves()[state.standard];
  const own = unknowns().filter((each) => each.curve === state.standard);
  const inside = own.filter((each) => isKnown(each.quantity.value));
  const outside = own.filter((each) => hasAnswer(each.quantity)).length - inside.length;
  const limit = (upright, label) =>
    isKnown(upright) && { upright, colour: GREY, dash: "2 3", label };
  const efficiency = isKnown(curve.efficiency)
    ? `, efficiency ${rounded(curve.efficiency, 4)}`
    : "";
  return chart({
    width,
    x: { title: amount("Amount in the well"), isLog: true, hasZero: true },
    y: { title: titled(curve.metric) },
    layers: [
      {
        x: curve.x.map((each) => each || null),
        y: curve.y,
        isLine: true,
        width: 2,
        colour: BLUE,
        label: label(curve.model) + efficiency,
      },
      {
        x: curve.standards.map((each) => each.concentration),
        y: curve.standards.map((each) => each.value),
        shape: "circle",
        colour: INK,
        radius: 3.5,
        label: "Standards",
      },
      inside.length > 0 && {
        x: inside.map((each) => each.quantity.value / (each.dilution ?? 1)),
        y: inside.map((each) => each.value),
        ...{ shape: "diamond", colour: RED, isOpen: true, radius: 3.5, label: "Wells read back" },
      },
      limit(curve.lowest, "Quantifiable range"),
      limit(curve.highest),
    ],
    notes: [outside > 0 && `Outside that range: ${counted(outside, "well")}`],
  });
}

export function standardsView() {
  const choose = () => {
    const choices = curves().map((curve, place) => [`${place}`, nameOf(curve)]);
    return menu("standard", "Curve", choices, `${state.standard}`, (place) =>
      update({ standard: Number(place) }),
    );
  };
  const standardColumns = [
    textColumn("Well", (each) => each.well),
    numberColumn(amount("Amount"), (each) => each.concentration),
    numberColumn(titled(curves()[0].metric), (each) => each.value),
    numberColumn("Recovery (%)", (each) => each.recovery),
  ];
  const standards = live(
    () => dataTable("Standards", standardColumns, curves()[state.standard].standards),
    () => state.standard,
  );
  const title = () =>
    ["Standard curve", nameOf(curves()[state.standard])].filter(Boolean).join(" of ");
  return [
    box(
      "beside wide",
      card(
        "",
        curves().length > 1 && box("toolbar", live(choose)),
        figure("Standard curve", draw, { title }),
      ),
      card("", standards),
    ),
    unknowns().length > 0 && card("", dataTable("Quantities", quantityColumns(), unknowns())),
    card("", dataTable("Standard curves", curveColumns(), curves())),
  ];
}
