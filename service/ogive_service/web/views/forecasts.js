// Forecasts: when each well crosses the threshold, and where it levels off.

import { figure } from "../charts/figure.js";
import { rowChart } from "../charts/rows.js";
import { box, card, hint, live } from "../core/dom.js";
import { chanceText, estimateText, hasAnswer, isKnown, rounded } from "../core/numbers.js";
import { state } from "../core/state.js";
import { dataTable, estimateColumn, filled, numberColumn, textColumn } from "../core/table.js";
import { isDoubtful, levelText, selectedWells, titled, unitOf, xTitle } from "../job/results.js";
import { wellPicking } from "../plate/selection.js";
import { curveScale } from "./choices.js";
import { wellChart } from "./well_chart.js";

export const hasForecasts = () => state.results.wells.some((well) => well.result?.forecast);

const threshold = () => state.results.job.provenance.options.threshold;
const crossingOf = (well) => well.metrics.x_at_threshold;
const chanceOf = (well) => well.result?.crossing?.probability;

/** As the instrument's clock has it, whatever the browser's time zone, but without seconds. */
const clock = (time) => time?.replace("T", " ").replace(/(\d\d:\d\d):[\d.]+/, "$1");

const hasCrossed = (well) => (crossingOf(well)?.value ?? Infinity) <= well.x.at(-1);

function whenText(well) {
  const [estimate, unit] = [crossingOf(well), unitOf("x_at_threshold")];
  if (!hasAnswer(estimate))
    return `It is not expected to cross ${threshold()} within the forecast.`;
  if (isKnown(estimate.value)) {
    const at = estimateText(estimate, unit);
    if (hasCrossed(well)) return `It crossed ${threshold()} at ${at}.`;
    return isDoubtful(well)
      ? `If it crosses ${threshold()}, that should be at ${at}.`
      : `It should cross ${threshold()} at ${at}.`;
  }
  const end = (x, words) => isKnown(x) && `${rounded(x)} ${unit}`.trim() + ` at the ${words}`;
  const ends = [end(estimate.low, "earliest"), end(estimate.high, "latest")];
  return `It may cross ${threshold()}, at ${ends.filter(Boolean).join(" and ")}.`;
}

/** For a well that has a forecast, if a threshold was given. */
export function crossingText(well) {
  if (!well.result?.forecast || !isKnown(threshold())) return null;
  const { time, earliest, latest, probability } = well.result.crossing ?? {};
  const times = [
    clock(time),
    earliest && `${clock(earliest)} at the earliest`,
    latest && `${clock(latest)} at the latest`,
  ].filter(Boolean);
  const sentences = [
    whenText(well),
    times.length && `By the clock: ${times.join("; ")}.`,
    isKnown(probability) &&
      !hasCrossed(well) &&
      `The chance of crossing is ${chanceText(probability)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export const CHANCE = numberColumn("Chance of crossing", chanceOf, chanceText);

/** The likely crossings first, and of those the soonest. */
function ordered() {
  const when = (well) =>
    crossingOf(well)?.value ?? crossingOf(well)?.low ?? crossingOf(well)?.high ?? Number.MAX_VALUE;
  const sureness = (well) => (isKnown(crossingOf(well)?.value) ? 2 - isDoubtful(well) : 0);
  return state.results.wells.toSorted((a, b) => sureness(b) - sureness(a) || when(a) - when(b));
}

function columns(wells) {
  const time = (title, name) => textColumn(title, (well) => clock(well.result?.crossing?.[name]));
  const last = (well) => {
    const { y, low, high } = well.result?.forecast ?? {};
    return y && { value: y.at(-1), low: low.at(-1), high: high.at(-1) };
  };
  return filled(
    [
      textColumn("Well", (well) => well.id),
      estimateColumn(titled("x_at_threshold"), crossingOf),
      CHANCE,
      time("By the clock", "time"),
      time("Earliest", "earliest"),
      time("Latest", "latest"),
      estimateColumn(titled("maximum"), (well) => well.metrics.maximum),
      estimateColumn(titled("final_level"), (well) => well.metrics.final_level),
      estimateColumn("Last forecast reading", last),
      numberColumn(`Forecast to: ${xTitle()}`, (well) => well.result?.forecast?.x.at(-1)),
      textColumn("Sample", (well) => well.sample),
    ],
    wells,
  );
}

export function forecastFindings() {
  if (!hasForecasts()) return null;
  const title = isKnown(threshold()) ? `First to cross ${threshold()}` : "Forecasts";
  return { title, columns: columns(ordered()).slice(0, 4), rows: ordered(), view: "forecasts" };
}

export function forecastsView() {
  const wells = ordered();
  const crosses = wells.some((well) => hasAnswer(crossingOf(well)));
  const name = crosses ? "x_at_threshold" : "final_level";
  const known = wells.filter((well) => hasAnswer(well.metrics[name]));
  const timeline = (width) =>
    rowChart({
      width,
      x: { title: titled(name) },
      rows: known.map((well) => ({
        name: well.id,
        estimate: well.metrics[name],
        note: crosses && isKnown(chanceOf(well)) ? chanceText(chanceOf(well)) : "",
      })),
      keys: [
        { label: `With its ${levelText()} interval`, shape: "diamond", isLine: true },
        { label: "No bound on this side", shape: "right" },
        ...(crosses && known.some((well) => isKnown(chanceOf(well)))
          ? [{ label: "Percentages: the chance of crossing" }]
          : []),
      ],
    });
  const shown = () => (selectedWells().length ? selectedWells() : wells.slice(0, 1));
  const title = () =>
    `Forecast of ${shown().length > 1 ? `${shown().length} wells` : shown()[0].id}`;
  const chosen = card(
    "",
    box("toolbar", live(curveScale)),
    figure("Forecast", (width) => wellChart(shown(), width), { title }),
    live(() => shown().length === 1 && hint(crossingText(shown()[0]))),
  );
  return [
    card("", dataTable("Forecasts", columns(wells), wells, { picking: wellPicking })),
    box(
      "beside even",
      chosen,
      known.length > 0 && card("", figure(crosses ? "Crossings" : "Plateaus", timeline)),
    ),
  ];
}
