// An ended job, arranged for the views: each well with its readings, contents and answers.

import { label, named, withUnit } from "../core/labels.js";
import { distinct, hasAnswer, isKnown, median, rounded } from "../core/numbers.js";
import { state } from "../core/state.js";

const LONG_CHANNEL = 24; // characters, too many for an axis
const OWN_HEADLINES = {
  forecast: ["x_at_threshold", "maximum", "final_level"],
  distribution: ["median", "2.5 % quantile", "97.5 % quantile"],
};

/** Those that are complete, from left to right. Without any x, they are at 0, 1, 2 and so on. */
export function readingsOf({ x, y }) {
  const at = (place) => (x ? x[place] : place);
  const places = [...y.keys()].filter((place) => isKnown(y[place]) && isKnown(at(place)));
  places.sort((a, b) => at(a) - at(b));
  return { x: places.map(at), y: places.map((place) => y[place]) };
}

function metricsOf(result) {
  if (!result) return {};
  if (result.distribution) {
    const name = (share) => (share === "0.5" ? "median" : `${rounded(100 * share)} % quantile`);
    const quantiles = Object.entries(result.distribution.quantiles);
    return Object.fromEntries(quantiles.map(([share, estimate]) => [name(share), estimate]));
  }
  const { fit, metrics, quantity } = result;
  return { ...(quantity && { quantity }), ...metrics, ...fit?.metrics, ...metrics };
}

/** The assay's call says more than the name of a fitted model. */
function verdictOf(result) {
  if (!result) return "not_analysed";
  if (result.status === "error") return "error";
  return result.category ?? result.call ?? (result.distribution ? "ok" : result.fit?.model) ?? "ok";
}

/** The well with the middle value, which is the one that is shown first. */
function typicalOf(wells, name) {
  const value = (well) => well.metrics[name]?.value;
  const ranked = wells.filter((well) => isKnown(value(well))).sort((a, b) => value(a) - value(b));
  return ranked[Math.floor(ranked.length / 2)];
}

export function resultsOf(job, input, found) {
  const byResult = new Map(found.map((result) => [result.id, result]));
  const groups = job.plate?.groups ?? [];
  const groupOf = new Map(groups.flatMap((group) => group.wells.map((id) => [id, group])));
  const wells = input.map((series, place) => {
    const result = byResult.get(series.id);
    const own = { place, result, metrics: metricsOf(result), verdict: verdictOf(result) };
    return { ...series, ...readingsOf(series), ...own, replicates: groupOf.get(series.id) };
  });

  const { examines } = named("operations", job.operation);
  const assay = (examines && named("assays", job.assay?.name)) || named("assays", "general");
  const answered = new Set();
  for (const { metrics } of wells) {
    for (const name in metrics) if (hasAnswer(metrics[name])) answered.add(name);
  }
  const leading = ["quantity", ...(OWN_HEADLINES[job.operation] ?? assay.headline)];
  const metrics = distinct([...leading, ...answered]).filter((name) => answered.has(name));
  const headline = leading.filter((name) => answered.has(name));
  const isDosed = named("models", job.provenance.options.model)?.takes_doses;
  const samples = wells.filter((well) => !well.blank && !well.excluded);
  return {
    job: { ...job, results: undefined },
    assay,
    wells,
    samples,
    byId: new Map(wells.map((well) => [well.id, well])),
    groups,
    metrics,
    headline: headline.length ? headline : metrics.slice(0, 3),
    hasDoses: Boolean(isDosed) || assay.logarithmic === "x",
    typical: typicalOf(samples, metrics[0]) ?? wells[0],
    usualBlank: median(wells.map((well) => well.metrics.blank_level?.value).filter(isKnown)) ?? 0,
  };
}

export const metric = () =>
  state.results.metrics.includes(state.metric) ? state.metric : state.results.metrics[0];

export function unitOf(name) {
  const { units, operation } = state.results.job;
  const isQuantile = operation === "distribution" && !(name in (units?.metrics ?? {}));
  return (isQuantile ? units?.y : units?.metrics[name]) ?? "";
}

export const titled = (name) => withUnit(label(name), unitOf(name));

export const levelText = () => `${rounded(100 * state.results.job.provenance.options.level)} %`;

export const selectedWells = () =>
  state.selected
    .map((id) => state.results.byId.get(id))
    .filter(Boolean)
    .sort((a, b) => a.place - b.place);

export function xTitle() {
  const unit = state.results.job.units?.x;
  if (["cycle", "read"].includes(unit)) return label(unit);
  const name = state.results.hasDoses ? "Dose" : { h: "Time", "°C": "Temperature" }[unit];
  return withUnit(name ?? "x", unit);
}

export function yTitle() {
  const { units, provenance } = state.results.job;
  const channel = provenance.source?.channel;
  if (channel?.length < LONG_CHANNEL)
    return channel.includes(units?.y ?? "") ? channel : withUnit(channel, units.y);
  return units?.y === "OD" ? "OD" : withUnit("Reading", units?.y);
}

/**
 * What is still to be taken off a culture's readings for their logarithm to be straight. A well
 * that did not grow has no blank of its own, and gets its plate's usual one.
 */
export const blankOf = (well) => well.metrics.blank_level?.value ?? state.results.usualBlank;

export const isSubtracted = (well) => isKnown(well.result?.well?.subtracted);

export const isDoubtful = (well) =>
  well.result?.warnings.some(({ code }) => code === "threshold_may_be_crossed") ?? false;
