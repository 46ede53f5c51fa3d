// Coming to a job by its address, and following it to its results.

import { guarded, json, latest, randomId } from "../core/api.js";
import { NO_JOB, NO_SETUP, NO_VIEW, state, update, whenChanged } from "../core/state.js";
import { forget, keep, recall } from "../core/storage.js";
import { editsFor } from "../map/contents.js";
import { typedOptions } from "../setup/options.js";
import { resultsOf } from "./results.js";

export const MOST_SERIES = 10_000; // beyond which a browser grows slow
const POLL = { Prefer: "wait=1" };

const nextSignal = latest();
const TAB = (sessionStorage.ogiveTab ??= randomId());
let isRestoring = true;

export const jobPath = (id) => `v1/jobs/${encodeURIComponent(id)}`;

export const isOpen = (job) => ["queued", "running"].includes(job?.status);

/** What has been changed but not yet run belongs to this tab, and to the job that it shows. */
const draftName = (jobId) => `${TAB} ${jobId}`;

export const dropDraft = (jobId) => forget(draftName(jobId));

export function keepDrafts() {
  const save = () => {
    if (isRestoring) return;
    if ([state.ran, NO_SETUP].includes(state.setup)) dropDraft(state.jobId);
    else keep(draftName(state.jobId), state.setup);
  };
  whenChanged(() => state.setup, save);
}

/** Not by `next` itself, whose host is the server's idea of its name. */
async function pages(path, name, signal, first) {
  let page = first ?? (await json(`${path}page=1`, { signal }));
  let items = page[name];
  for (let number = 2; page.next && items.length < MOST_SERIES; number++) {
    page = await json(`${path}page=${number}`, { signal });
    items = items.concat(page[name]);
  }
  return items.slice(0, MOST_SERIES);
}

const inputOf = (id, signal) => pages(`${jobPath(id)}/input?subtracted=true&`, "series", signal);

/** All but the files, for a job that was made elsewhere. */
function setupOf(job, input) {
  const { source } = job.provenance;
  const reading = Object.entries({ ...source?.reading }).map(([name, value]) => [
    name,
    Array.isArray(value) ? JSON.stringify(value) : value,
  ]);
  const hasMap =
    (source?.layout_sha256 || source?.map_edits_sha256) && input.length === job.progress.total;
  return {
    ...NO_SETUP,
    edits: hasMap ? editsFor(input, job.units?.concentration) : null,
    reading: Object.fromEntries(reading),
    operation: job.operation,
    options: typedOptions(job),
  };
}

async function fetchResults(id, signal) {
  update({ input: state.input ?? (await inputOf(id, signal)) });
  while (isOpen(state.job)) {
    update({ job: await json(`${jobPath(id)}/status`, { headers: POLL, signal }) });
  }
  const whole = await json(jobPath(id), { signal });
  const found = await pages(`${jobPath(id)}/results?`, "results", signal, whole);
  const results = resultsOf(whole, state.input, found);
  const kept = state.selected.filter((each) => results.byId.has(each));
  const selected = kept.length ? kept : [results.typical.id];
  update({ results, selected, cursor: selected.at(-1), anchor: selected.at(-1) });
}

/** A job that has gone, as by expiring, leaves its setup to be run again. */
export const follow = guarded((id, signal = nextSignal()) =>
  fetchResults(id, signal).catch((error) => {
    if (!signal.aborted) update(NO_JOB);
    throw error;
  }),
);

/** With a null id, the page as it is before any job. */
export const openJob = guarded(async (id, looks) => {
  const signal = nextSignal();
  isRestoring = true;
  update({ ...NO_JOB, ...NO_VIEW, ...looks, jobId: id, setup: NO_SETUP });
  try {
    const [draft, kept] = await Promise.all([recall(draftName(id)), id && recall(id)]);
    signal.throwIfAborted();
    if (!id) return draft && state.setup === NO_SETUP && update({ setup: draft });
    const job = await json(`${jobPath(id)}/status`, { signal });
    const input = await inputOf(id, signal);
    const ran = kept ?? setupOf(job, input);
    const chosenMeanwhile = state.setup !== NO_SETUP && state.setup;
    update({ job, input, ran, setup: chosenMeanwhile || (draft ?? ran) });
  } catch (error) {
    if (!signal.aborted) update({ jobId: null });
    throw error;
  } finally {
    if (!signal.aborted) isRestoring = false;
  }
  await follow(id, signal);
});

export function leaveJob() {
  nextSignal();
  isRestoring = false;
  dropDraft(null);
}
