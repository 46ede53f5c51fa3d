// The selected wells: one with its fit and landmarks, or several overlaid, with their groups' means.

import { chart } from "../charts/chart.js";
import { thinned } from "../charts/draw.js";
import { BLUE, GREY, INK, pen, RED } from "../charts/looks.js";
import { label } from "../core/labels.js";
import { counted, distinct, estimateText, hasAnswer, isKnown, rounded } from "../core/numbers.js";
import { state } from "../core/state.js";
import { curvesOf } from "../job/curves.js";
import {
  blankOf,
  isDoubtful,
  isSubtracted,
  levelText,
  unitOf,
  xTitle,
  yTitle,
} from "../job/results.js";
import { densities } from "./densities.js";

const MOST_NAMED = 12; // wells or groups, each with a pen of its own
const STRETCHES = 300;
const LOG_DEPTH = 1e-3;

const isLog = () => state.curveScale === "log";
const offset = (well) => (isLog() ? blankOf(well) : 0);
const less = (values, amount) => values.map((each) => (isKnown(each) ? each - amount : null));

function readings(well, stretches = STRETCHES) {
  const { x, y } = thinned(well, stretches);
  return { x, y: less(y, offset(well)) };
}

/** The curve stops short of a dose of 0, which stands beyond a break in the axis. */
function curveLayer({ x, y, low, high }, amount = 0) {
  const own = (values) =>
    less(
      values.filter((_, at) => !state.results.hasDoses || x[at] > 0),
      amount,
    );
  return {
    x: x.filter((each) => !state.results.hasDoses || each > 0),
    y: own(y),
    low: own(low),
    high: own(high),
  };
}

function groupMean(group, look) {
  const members = group.wells.map((id) => state.results.byId.get(id)).filter(Boolean);
  const amount = members.reduce((sum, well) => sum + offset(well), 0) / members.length;
  return { x: group.curve.x, y: less(group.curve.y, amount), isLine: true, ...look };
}

/** Exponential growth, from the inoculum at the lag. With several phases, the lag is the first's. */
function tangent({ metrics, result }) {
  const [lag, start, top] = ["lag", "inoculum", "maximum"].map((name) => metrics[name]?.value);
  const rate = (result.phases?.[1] ? result.phases[0] : metrics).growth_rate?.value;
  if (!(rate && start > 0 && start < top && isKnown(lag))) return null;
  const x = [lag, lag + Math.log(top / start) / rate];
  return {
    x,
    y: [start, top],
    isLine: true,
    colour: RED,
    isExtra: true,
    label: `Tangent, ${rounded(rate)} ${unitOf("growth_rate")}`,
  };
}

function landmarks(well) {
  const { assay, headline } = state.results;
  const names = distinct([
    ...assay.places.filter((name) => headline.includes(name) || name === "second_ec50"),
    "x_at_threshold",
  ]);
  const one = (name, place) => {
    const estimate = well.metrics[name];
    const key = {
      label: `${label(name)} ${estimateText(estimate, unitOf(name))}${isDoubtful(well) ? ", if any" : ""}`,
      colour: INK,
      isExtra: true,
    };
    const dash = pen(place + 1).dash;
    if (isKnown(estimate.value)) return { ...key, upright: estimate.value, dash };
    return { ...key, upright: estimate.low ?? estimate.high, dash, colour: GREY };
  };
  return names.filter((name) => hasAnswer(well.metrics[name])).map(one);
}

function threshold(well) {
  const level = state.results.job.provenance.options.threshold;
  return (
    isKnown(level) && {
      level: level - offset(well),
      colour: RED,
      dash: "2 3",
      label: `Threshold ${level}`,
    }
  );
}

function oneWell(well) {
  const [{ curve, failure } = {}] = curvesOf([well]);
  const { forecast, fit } = well.result ?? {};
  const drawn = (forecast ?? curve) && curveLayer(forecast ?? curve, offset(well));
  const band = drawn && {
    ...drawn,
    y: undefined,
    fill: BLUE,
    colour: BLUE,
    opacity: 0.2,
    isExtra: !forecast,
  };
  const name = forecast ? "Forecast" : fit && `${label(fit.model)} fit`;
  const layers = [
    band && { ...band, label: `${levelText()} band` },
    well.replicates?.curve &&
      groupMean(well.replicates, {
        colour: GREY,
        dash: "6 3",
        width: 1.2,
        label: `Mean of its group (${well.replicates.n})`,
      }),
    {
      ...readings(well),
      shape: "circle",
      radius: well.x.length > 120 ? 1.5 : 2.4,
      colour: INK,
      faint: 0.75,
      label: "Readings",
    },
    drawn && {
      x: drawn.x,
      y: drawn.y,
      isLine: true,
      width: 2,
      colour: BLUE,
      label: name,
      isExtra: !forecast,
      shape: drawn.x.length === 1 ? "diamond" : undefined,
    },
    isLog() && state.results.assay.logarithmic === "y" && well.result && tangent(well),
    threshold(well),
    landmarks(well),
  ];
  return { layers, notes: [failure && `The fit could not be fetched. ${failure.message}`] };
}

function severalWells(wells) {
  const groups = distinct(wells.map((well) => well.replicates)).filter((group) => group?.curve);
  const isByWell = wells.length <= MOST_NAMED && groups.length <= 1;
  const named = groups.length <= MOST_NAMED ? groups : [];
  const stretches = Math.max(Math.floor(6000 / wells.length), 8);
  const line = (well, place) => {
    const number = isByWell ? place : named.indexOf(well.replicates);
    const own = isByWell
      ? { ...pen(number), label: well.id, mostMarks: 8, width: 1.2 }
      : {
          ...(number < 0 ? { colour: GREY } : pen(number)),
          shape: undefined,
          width: 1,
          faint: 0.45,
        };
    const { forecast } = well.result ?? {};
    const ahead = forecast && {
      x: forecast.x,
      y: less(forecast.y, offset(well)),
      isLine: true,
      colour: own.colour,
      dash: "2 3",
    };
    const points = state.results.hasDoses && isByWell && { isLine: false, mostMarks: Infinity };
    return [{ ...readings(well, stretches), isLine: true, ...own, ...points }, ahead];
  };
  const fitted = state.results.hasDoses && isByWell ? curvesOf(wells) : [];
  const fits = fitted.map(
    (each, place) =>
      each?.curve && {
        ...curveLayer(each.curve),
        low: undefined,
        ...pen(place),
        shape: undefined,
        isLine: true,
        isExtra: true,
      },
  );
  const mean = (group, place) =>
    groupMean(group, {
      ...(isByWell ? { colour: INK } : { ...pen(place), mostMarks: 6 }),
      width: 2.4,
      label: `Mean of ${group.name} (${group.n})`,
    });
  const notes = [
    !isByWell && `Thin lines: ${counted(wells.length, "well")}`,
    groups.length > named.length && `Means are drawn for up to ${MOST_NAMED} groups`,
    wells.some((well) => well.result?.forecast) && "Dotted ends: forecasts",
  ];
  return {
    layers: [
      wells.map(line).flat(),
      fits,
      named.map(mean),
      !wells.some(offset) && threshold(wells[0]),
    ],
    notes,
  };
}

export function wellChart(wells, width) {
  if (state.results.job.operation === "distribution") return densities(wells, width);
  const { layers, notes } = wells.length === 1 ? oneWell(wells[0]) : severalWells(wells);
  const isBlanked = wells.some((well) => offset(well) || isSubtracted(well));
  const hidden = isLog() && wells.some((well) => well.y.some((y) => y <= offset(well)));
  return chart({
    width,
    x: { title: xTitle(), isLog: state.results.hasDoses, hasZero: true },
    y: {
      title: yTitle() + (isBlanked ? ", less the blank" : ""),
      isLog: isLog(),
      depth: LOG_DEPTH,
    },
    layers,
    notes: [
      ...notes,
      isBlanked &&
        wells.some((well) => well.blank && !offset(well)) &&
        "Blanks are as they were read",
      hidden && "Readings that are not above 0 have no logarithm",
    ],
  });
}
