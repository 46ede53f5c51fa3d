// What the wells of a finished plate show: their curves, or a metric as a heat map.

import { legend, rampLegend } from "../charts/legend.js";
import { GREY, INK, rampColour, verdictLooks } from "../charts/looks.js";
import { scale } from "../charts/scale.js";
import { label } from "../core/labels.js";
import { count, extent, hasAnswer, isKnown, rangeText, valueText } from "../core/numbers.js";
import { state } from "../core/state.js";
import { blankOf, isSubtracted, metric, titled, xTitle, yTitle } from "../job/results.js";
import { roleKeys } from "./grid.js";

const EMPTY = "#f3f5f7";
const LOG_DEPTH = 5e-3; // of the highest reading: under it, a logarithm shows only noise
const FORECAST = { colour: INK, dash: "2 1.5" };
const SHADES = 40;

/** Pairs of a verdict and how many wells have it, the commonest first. */
export function verdictCounts(wells) {
  const counts = [...Map.groupBy(wells, (well) => well.verdict)].map(([name, own]) => [
    name,
    own.length,
  ]);
  return counts.sort((a, b) => b[1] - a[1]);
}

const textsOf = (estimate) => () =>
  hasAnswer(estimate) ? [3, 2].map((digits) => valueText(estimate, digits)) : [];

/** A sample's density, or the readings and any forecast. */
function linesOf(well, isLog) {
  const { distribution, forecast } = well.result ?? {};
  if (state.results.job.operation === "distribution") {
    return distribution ? [{ x: distribution.x, y: distribution.density }] : [];
  }
  const blank = isLog ? blankOf(well) : 0;
  const readings = { x: well.x, y: blank ? well.y.map((y) => y - blank) : well.y };
  return forecast ? [readings, { x: forecast.x, y: forecast.y, ...FORECAST }] : [readings];
}

/** From a value to its share of the range of all. */
function sharing(lists, isLog, depth) {
  let [least, most] = extent(
    lists.flatMap((list) => extent(isLog ? list.filter((v) => v > 0) : list)),
  );
  const range = [(least = isLog && depth ? Math.max(least, depth * most) : least), most];
  if (isLog) [least, most] = range.map(Math.log);
  const forward = isLog ? (value) => Math.log(Math.max(value, range[0])) : (value) => value;
  const share = (value) => (most > least ? (forward(value) - least) / (most - least) : 0.5);
  return Object.assign(share, { range });
}

export function curvePainter(width) {
  const { wells, hasDoses, job, usualBlank } = state.results;
  const [name, isLog] = [metric(), state.curveScale === "log"];
  const lines = new Map(wells.map((well) => [well, linesOf(well, isLog)]));
  const all = [...lines.values()].flat();
  const x = sharing(
    all.map((line) => line.x),
    hasDoses,
  );
  const y = sharing(
    all.map((line) => line.y),
    isLog,
    LOG_DEPTH,
  );
  const counts = verdictCounts(wells);
  const looks = verdictLooks(counts.map(([verdict]) => verdict));
  const titles = job.operation === "distribution" ? [yTitle(), "Density"] : [xTitle(), yTitle()];
  const isBlanked = (isLog && usualBlank) || wells.some(isSubtracted);
  if (isBlanked) titles[job.operation === "distribution" ? 0 : 1] += " less the blank";
  const span = (title, { range }, isLog) =>
    range[0] <= range[1] && `${title}: ${rangeText(range)}${isLog ? ", log" : ""}`;
  const keys = [
    ...counts.map(([verdict, n]) => ({
      label: `${label(verdict)} (${count(n)})`,
      ...looks.get(verdict),
    })),
    job.operation === "forecast" && { label: "Forecast", isLine: true, ...FORECAST },
    ...roleKeys(wells),
  ];
  const notes = [span(titles[0], x, hasDoses), span(titles[1], y, isLog)];
  return {
    place: { x, y },
    hasNumbers: Boolean(name),

    cell(well) {
      const look = looks.get(well.verdict);
      const own = lines.get(well).map((line) => ({ colour: look.colour, ...line }));
      return { ...look, fill: EMPTY, ink: INK, lines: own, texts: textsOf(well.metrics[name]) };
    },
    key(top, hasNumbers) {
      const first = legend(keys.filter(Boolean), width, top);
      const remarks = [name && hasNumbers && `Numbers: ${titled(name)}`, ...notes].filter(Boolean);
      const second = legend(
        remarks.map((label) => ({ label })),
        width,
        first.bottom,
      );
      return { parts: [first.parts, second.parts], bottom: second.bottom };
    },
  };
}

/** Amounts that span decades are on a logarithmic scale unless the user says otherwise. */
export const heatScale = () =>
  state.heatScale ?? (/^(\w*[ei]c\d+|quantity)$/.test(metric()) ? "log" : "linear");

export function heatPainter(width) {
  const { wells } = state.results;
  const [name, isLog] = [metric(), heatScale() === "log"];
  const isPlaced = (value) => isKnown(value) && (!isLog || value > 0);
  // A well that was excluded as wild must not squeeze all the others into one shade.
  const valuesOf = (own) => own.map((well) => well.metrics[name]?.value).filter(isPlaced);
  const counted = valuesOf(wells.filter((well) => !well.excluded));
  const ramp = scale(counted, { isLog }, 0, 1, 0.25);
  const hasGaps = valuesOf(wells).length < wells.length;
  const gaps = {
    label: isLog ? "No value, only a bound, or not above 0" : "No value, or only a bound",
    fill: EMPTY,
  };
  return {
    cell({ metrics }) {
      const texts = textsOf(metrics[name]);
      if (!isPlaced(metrics[name]?.value)) return { fill: EMPTY, ink: GREY, texts };
      const share =
        Math.round(SHADES * Math.min(Math.max(ramp.at(metrics[name].value), 0), 1)) / SHADES;
      return { fill: rampColour(share), ink: share > 0.54 ? "white" : INK, texts, share };
    },
    key(top) {
      const bar = rampLegend(titled(name), counted.length ? ramp.ticks : [], width, top);
      const rest = legend([...(hasGaps ? [gaps] : []), ...roleKeys(wells)], width, bar.bottom);
      return { parts: [bar.parts, rest.parts], bottom: rest.bottom };
    },
  };
}
