// An ended job: its summary, downloads, plate, dose responses and groups.

import { download } from "./api.js";
import {
  byId,
  count,
  fillSelect,
  guarded,
  interval,
  intervalTitle,
  latest,
  rounded,
  table,
  tally,
  titled,
  warnings,
  words,
} from "./dom.js";
import { markWell, showPlate, wellIds } from "./plate.js";
import { clearWell, showWell } from "./well.js";

const nextSignal = latest();

export function hideResults() {
  nextSignal();
  clearWell();
  byId("results").hidden = true;
}

export async function showResults(job, previewIds, filename) {
  const signal = nextSignal();
  const url = `v1/jobs/${job.id}`;
  const { done, total } = job.progress;
  const ending = {
    finished: `${count(total)} series`,
    canceled: `Canceled after ${count(done)} of ${count(total)} series`,
    failed: `The server gave up on some of the ${count(total)} series`,
  }[job.status];
  byId("summary").textContent = `${[ending, tally(job.summary)].filter(Boolean).join(": ")}.`;
  byId("assay-choice").textContent = `Assay: ${words(job.assay.name)}. ${job.assay.reason}`;
  byId("job-warnings").replaceChildren(warnings([...job.warnings, ...(job.plate?.warnings ?? [])]));
  const stem = `${filename.replace(/\.[^.]*$/, "")}-${job.operation}`;
  for (const button of document.querySelectorAll("[data-download]")) {
    const route = button.dataset.download;
    button.onclick = guarded(() => download(`${url}/${route}`, `${stem}.${route.split(".")[1]}`));
  }
  showDoseResponses(job, job.plate?.dose_responses ?? []);
  showGroups(job, job.plate?.groups ?? []);

  const choose = guarded((id) => {
    byId("series").value = id;
    markWell(id);
    return showWell(job, url, id);
  });
  fillSelect(byId("series"), []);
  byId("series").onchange = () => choose(byId("series").value);
  byId("results").hidden = false;
  byId("results-title").focus();
  await showPlate(url, choose, signal);
  const ids = wellIds().length ? wellIds() : previewIds;
  fillSelect(byId("series"), ids);
  await choose(ids[0]);
}

function showDoseResponses(job, responses) {
  byId("doses").hidden = !responses.length;
  if (!responses.length) return;
  byId("doses").querySelector("h2").textContent = `Dose responses of ${words(responses[0].metric)}`;
  const rows = responses.map(({ name, wells, fit }) => [
    name,
    rounded(fit?.metrics.ec50?.value),
    interval(fit?.metrics.ec50),
    rounded(fit?.parameters.hill?.value),
    rounded(fit?.r_squared),
    wells.length,
  ]);
  const notices = responses.flatMap(({ name, error, warnings: own }) =>
    [error, ...own]
      .filter(Boolean)
      .map(({ message }) => ({ message: name ? `${name}: ${message}` : message })),
  );
  const header = ["Sample", "EC50", intervalTitle(job), "Hill", "R²", "Wells"];
  byId("doses")
    .querySelector("div")
    .replaceChildren(table("Dose responses", header, rows), warnings(notices));
}

function showGroups(job, groups) {
  byId("groups").hidden = !groups.length;
  const select = byId("group-metric");
  const metrics = new Set(groups.flatMap((group) => Object.keys(group.metrics)));
  fillSelect(select, metrics, words);
  // The assay's first answer, or else one that every well has.
  const first = job.assay.name === "general" ? "observed_maximum" : Object.keys(job.units.metrics)[0];
  if (metrics.has(first)) select.value = first;
  select.onchange = () => {
    const rows = groups.map((group) => {
      const { mean, sd, n } = group.metrics[select.value] ?? {};
      return [
        group.name,
        group.wells.join(", "),
        tally(group.counts),
        rounded(mean),
        rounded(sd),
        n ?? 0,
      ];
    });
    const header = ["Group", "Wells", "Outcomes", `Mean ${titled(job, select.value)}`, "SD", "n"];
    byId("group-table").replaceChildren(table("Replicate groups", header, rows));
  };
  select.onchange();
}
