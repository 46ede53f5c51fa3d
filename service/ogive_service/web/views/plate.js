// The view of the results: the answer, and under it the plate, the selected wells and their table.

import { checkbox, SCALES, switches } from "../core/controls.js";
import { box, card, live } from "../core/dom.js";
import { label, withUnit } from "../core/labels.js";
import { distinct, estimateText, hasAnswer } from "../core/numbers.js";
import { state, update } from "../core/state.js";
import { dataTable, estimateColumn, filled, numberColumn, textColumn } from "../core/table.js";
import { anticipate } from "../job/curves.js";
import { metric, titled, unitOf } from "../job/results.js";
import { factorField, factorNames, valueIn } from "../map/contents.js";
import { plateFigure } from "../plate/grid.js";
import { curvePainter, heatPainter, heatScale } from "../plate/painters.js";
import { wellPicking } from "../plate/selection.js";
import { answer } from "./answer.js";
import { curveScale, metricMenu } from "./choices.js";
import { CHANCE } from "./forecasts.js";
import { describe, wellPanel } from "./well.js";

const FEW_WELLS = 16; // which leave the room to the chart beside them
const MODES = [
  ["curves", "Curves"],
  ["heat", "Heat map"],
];

const canChoose = () => state.results.assay.has_curves && state.results.metrics.length > 0;

const isHeat = () => (canChoose() ? state.mode === "heat" : state.results.metrics.length > 0);

function toolbar() {
  const controls = () => [
    canChoose() &&
      switches("mode", "Show", MODES, isHeat() ? "heat" : "curves", (mode) => update({ mode })),
    metricMenu(state.results.metrics, metric(), { mode: "heat", heatScale: null }),
    isHeat()
      ? switches("scale", "Scale of the colours", SCALES, heatScale(), (heatScale) =>
          update({ heatScale }),
        )
      : curveScale(),
  ];
  return box("toolbar", live(controls));
}

function wellColumns() {
  const { wells, headline, metrics, job } = state.results;
  const role = (well) =>
    [well.role !== "sample" && label(well.role), well.excluded && "Excluded"]
      .filter(Boolean)
      .join(", ");
  const codes = ({ result }) =>
    [result?.error, ...(result?.warnings ?? [])].filter(Boolean).map(({ code }) => label(code));
  const before = [
    textColumn("Well", (well) => well.id),
    textColumn("Sample", (well) => well.sample),
    textColumn("Role", role),
    numberColumn(
      withUnit("Concentration", job.units?.concentration),
      (well) => well.concentration,
      (value) => `${value ?? ""}`,
    ),
    numberColumn(
      "Dilution",
      (well) => well.dilution,
      (value) => `${value ?? ""}`,
    ),
    textColumn("Group", (well) => well.group),
    ...factorNames(wells).map((name) =>
      textColumn(name, (well) => valueIn(well, factorField(name))),
    ),
    textColumn("Outcome", (well) => (well.verdict === "ok" ? "" : label(well.verdict))),
  ];
  const [first, last] = [
    before,
    [CHANCE, textColumn("Warnings", (well) => distinct(codes(well)).join(", "))],
  ].map((own) => filled(own, wells));
  return () => {
    const names = state.hasAllMetrics ? metrics : distinct([...headline, metric()]).filter(Boolean);
    return [
      ...first,
      ...names.map((name) => estimateColumn(titled(name), (well) => well.metrics[name])),
      ...last,
    ];
  };
}

export function resultsView() {
  const { wells } = state.results;
  const plate = plateFigure({
    name: "Plate",
    title: () => (isHeat() ? titled(metric()) : "Curves"),
    wells: () => wells,
    onNear: anticipate,
    painter: (width) => (isHeat() ? heatPainter : curvePainter)(width),
    describe(well) {
      const estimate = well.metrics[metric()];
      const number =
        hasAnswer(estimate) && `${label(metric())} ${estimateText(estimate, unitOf(metric()))}`;
      return [describe(well), label(well.verdict), number].filter(Boolean).join(" · ");
    },
  });
  const tools = checkbox("all-metrics", "All metrics", state.hasAllMetrics, (hasAllMetrics) =>
    update({ hasAllMetrics }),
  );
  return [
    answer(),
    box(
      `beside ${wells.length > FEW_WELLS ? "wide" : "narrow"}`,
      card("", toolbar(), plate),
      wellPanel(),
    ),
    card("", dataTable("Wells", wellColumns(), wells, { picking: wellPicking, tools })),
  ];
}
