// Forecasts: when each well crosses the threshold, and where it levels off.

import { figure } from "../charts/figure.js";
import { rowChart } from "../charts/rows.js";
import { box, card, hint, live } from "../core/dom.js";
import { chanceText, estimateText, hasAnswer, isKnown, rounded } from "../core/numbers.js";
import { state } from "../core/state.js";
import { dataTable, estimateColumn, filled, numberColumn, textColumn } from "../core/table.js";
import { levelText, selectedWells, titled, unitOf, xTitle } from "../job/results.js";
import { wellPicking } from "../plate/selection.js";
import { curveScale } from "./choices.js";
import { wellChart } from "./well_chart.js";

export const hasForecasts = () => state.results.wells.some((well) => well.result?.forecast);

const threshold = () => state.results.job.provenance.options.threshold;
const crossingOf = (well) => well.metrics.x_at_threshold;
const chanceOf = (well) => well.result?.crossing?.probability;

/** As the instrument's clock has it, whatever the browser's time zone. */
const clock = (time) => time?.slice(0, 16).replace("T", " ");

/** A sentence for a well that has a forecast, if a threshold was given. */
export function crossingText(well) {
  if (!well.result?.forecast || !isKnown(threshold())) return null;
  const [estimate, unit] = [crossingOf(well), unitOf("x_at_threshold")];
  const { time, earliest, latest } = well.result.crossing ?? {};
  const at = (x) => `${rounded(x)} ${unit}`.trim();
  const isPast = estimate?.value <= well.x.at(-1) && isKnown(estimate.value);
  let opening = `It is not expected to cross ${threshold()} within the forecast.`;
  if (isKnown(estimate?.value))
    opening = `It ${isPast ? "crossed" : "should cross"} ${threshold()} at ${estimateText(estimate, unit)}.`;
  else if (hasAnswer(estimate)) {
    const ends = [
      isKnown(estimate.low) && `from ${at(estimate.low)} on`,
      isKnown(estimate.high) && `by ${at(estimate.high)}`,
    ];
    opening = `It may cross ${threshold()} ${ends.filter(Boolean).join(", ")}.`;
  }
  const times = [
    time && clock(time),
    earliest && `${clock(earliest)} at the earliest`,
    latest && `${clock(latest)} at the latest`,
  ].filter(Boolean);
  const chance =
    isKnown(chanceOf(well)) &&
    !isPast &&
    `The chance within the forecast is ${chanceText(chanceOf(well))}.`;
  return [opening, times.length && `By the clock: ${times.join("; ")}.`, chance]
    .filter(Boolean)
    .join(" ");
}

/** The soonest first. */
function ordered() {
  const when = (well) =>
    crossingOf(well)?.value ?? crossingOf(well)?.low ?? crossingOf(well)?.high ?? Number.MAX_VALUE;
  const isSure = (well) => isKnown(crossingOf(well)?.value);
  return state.results.wells.toSorted((a, b) => isSure(b) - isSure(a) || when(a) - when(b));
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
      numberColumn("Chance of crossing", chanceOf, chanceText),
      time("By the clock", "time"),
      time("Earliest", "earliest"),
      time("Latest", "latest"),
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
          ? [{ label: "Percentages: the chance within the forecast" }]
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
    box(
      "beside even",
      chosen,
      card("", dataTable("Forecasts", columns(wells), wells, { picking: wellPicking })),
    ),
    known.length > 0 && card("", figure(crosses ? "Crossings" : "Plateaus", timeline)),
  ];
}
