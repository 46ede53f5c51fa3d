// The top of the results: the assay and why, its headline metrics, and what the wells say together.

import { go } from "../core/address.js";
import { blob, guarded } from "../core/api.js";
import { box, button, card, element, hint } from "../core/dom.js";
import { save } from "../core/download.js";
import { label, lowerLabel } from "../core/labels.js";
import {
  count,
  counted,
  extent,
  hasAnswer,
  intervalText,
  isKnown,
  median,
  NONE,
  rangeText,
  rounded,
  valueText,
} from "../core/numbers.js";
import { state } from "../core/state.js";
import { plainTable } from "../core/table.js";
import { jobPath } from "../job/follow.js";
import { levelText, unitOf } from "../job/results.js";
import { verdictCounts } from "../plate/painters.js";
import { attention } from "./attention.js";
import { comparisonFindings } from "./comparisons.js";
import { doseFindings } from "./doses.js";
import { forecastFindings } from "./forecasts.js";
import { groupFindings } from "./groups.js";
import { standardFindings } from "./standards.js";

const MOST_TILES = 4;
const MOST_ROWS = 4;
const MOST_FINDINGS = 2;

/** The title, the figure and the remarks of a metric over the wells that count. */
function overall(name) {
  const { samples, hasDoses, assay, job } = state.results;
  const estimates = samples.map((well) => well.metrics[name]).filter(hasAnswer);
  const values = estimates.map((each) => each.value).filter(isKnown);
  if (estimates.length === 1) {
    const interval = intervalText(estimates[0]);
    const remarks = [
      samples.length > 1 && "In one well",
      interval && `${levelText()} interval: ${interval}`,
    ];
    return [label(name), valueText(estimates[0]), remarks];
  }
  const [range, wells] = [
    values.length ? rangeText(extent(values)) : NONE,
    `${count(values.length)} of ${count(samples.length)}`,
  ];
  const bounded = estimates.length - values.length;
  const bounds = bounded > 0 && `${count(bounded)} with only a bound`;
  // The middle one of several compounds or specimens would be taken for an answer, and a median
  // that leaves out the bounded ones is biased.
  if (
    hasDoses ||
    job.operation === "forecast" ||
    !assay.headline.includes(name) ||
    bounded ||
    values.length < 3
  )
    return [label(name), range, [`In ${wells} series`, bounds]];
  return [`Median ${lowerLabel(name)}`, rounded(median(values)), [`${range} in ${wells} wells`]];
}

function tile(name) {
  const [title, figure, remarks] = overall(name);
  return box(
    "tile",
    element("dt", {}, title),
    element("dd", {}, element("strong", {}, figure), figure !== NONE && ` ${unitOf(name)}`),
    element("dd", { className: "hint" }, remarks.filter(Boolean).join("; ")),
  );
}

/** Its first rows, and the way to the view that has them all. */
function finding({ title, columns, rows, view }) {
  const more = rows.length > MOST_ROWS ? `See all ${count(rows.length)}` : "See the chart";
  const open = button(more, () => go({ view }), {
    className: "link",
    "aria-label": `${more}: ${title}`,
  });
  return box(
    "finding",
    box("heading", element("h3", {}, title), open),
    plainTable(title, columns, rows.slice(0, MOST_ROWS)),
  );
}

function ending({ status, progress: { done, total } }, shown) {
  const sentences = [
    status === "canceled" && `Canceled after ${count(done)} of ${count(total)} series.`,
    status === "failed" && "The server gave up on some series, which have an error.",
    shown < total &&
      `This page shows only the first ${count(shown)} of ${count(total)} series. The downloads hold them all.`,
  ].filter(Boolean);
  return sentences.length > 0 && element("p", { className: "notice" }, sentences.join(" "));
}

function downloads(job) {
  const one = (text, extension, className) => {
    const action = async () =>
      save(await blob(`${jobPath(job.id)}/results.${extension}`), job.operation, extension);
    return button(text, guarded(action), { className });
  };
  return box("push", one("Download workbook", "xlsx", "primary"), one("Download CSV", "csv"));
}

export function answer() {
  const { job, wells, headline, assay } = state.results;
  const tally = verdictCounts(wells).map(
    ([name, number]) => `${count(number)} ${lowerLabel(name)}`,
  );
  const excluded = wells.filter((well) => well.excluded).length;
  const isAssay =
    job.assay?.name === assay.name && !["forecast", "distribution"].includes(job.operation);
  const title = isAssay ? `${label(assay.name)} assay` : label(job.operation);
  const source = [
    job.provenance.source?.files
      ? counted(job.provenance.source.files.length, "file")
      : job.provenance.source?.filename,
    job.provenance.source?.channel,
  ];
  const findings = [
    forecastFindings,
    comparisonFindings,
    standardFindings,
    doseFindings,
    groupFindings,
  ].flatMap((each) => each() || []);
  const made = card(
    "",
    box(
      "heading",
      box(
        "",
        element("h2", { id: "answer-title", tabIndex: -1 }, title),
        isAssay && hint(job.assay.reason),
      ),
      downloads(job),
    ),
    element(
      "p",
      { id: "summary" },
      [
        ...source,
        `${count(wells.length)} series: ${tally.join(", ")}`,
        excluded && `${count(excluded)} excluded`,
      ]
        .filter(Boolean)
        .join(" · "),
    ),
    ending(job, wells.length),
    !headline.length &&
      job.operation === "categorize" &&
      job.status === "finished" &&
      hint(`No curve has a shape that can be measured here. “${label("fit")}” takes any shape.`),
    element("dl", { className: "tiles" }, headline.slice(0, MOST_TILES).map(tile)),
    box("findings", findings.slice(0, MOST_FINDINGS).map(finding)),
    job.progress.done > 0 && attention(),
  );
  made.id = "answer";
  return made;
}
