// Making a job of the setup, and stopping one.

import { go } from "../core/address.js";
import { guarded, json, latest, randomId, Refusal } from "../core/api.js";
import { NO_JOB, state, update } from "../core/state.js";
import { keep } from "../core/storage.js";
import { changesSinceJob, channel, operation } from "../setup/current.js";
import { requestOptions } from "../setup/options.js";
import { upload, whenRead } from "../setup/preview.js";
import { dropDraft, follow, isOpen, jobPath } from "./follow.js";

const nextSignal = latest();

/** A second press would only make the same job again. */
export const isBusy = () => state.isSending || (isOpen(state.job) && !changesSinceJob().length);

function checkFiles() {
  if (state.setup.files.length) return;
  const name = state.job?.provenance.source?.filename;
  throw new Refusal(
    name ? `This browser does not have “${name}”. Choose it again.` : "Choose a data file first.",
  );
}

function form() {
  const body = upload();
  body.append("options", JSON.stringify(requestOptions()));
  if (state.preview.channels.length > 1) body.append("channel", channel().name);
  const references = operation().takes_references ? state.setup.references : [];
  for (const file of references) body.append("references", file);
  return body;
}

export const analyse = guarded(async () => {
  if (isBusy()) return;
  checkFiles();
  const signal = nextSignal();
  update({ isSending: true, problem: null });
  try {
    await whenRead();
    signal.throwIfAborted();
    if (state.refusal) return go({ view: "data" });
    const ran = state.setup;
    // With this key, sending again after a broken connection finds the same job.
    const headers = { Prefer: "respond-async", "Idempotency-Key": randomId() };
    const request = { method: "POST", body: form(), headers, signal };
    const job = await json(`v1/${operation().name}/file`, request);
    keep(job.id, ran);
    if (state.jobId) dropDraft(state.jobId);
    const { undo } = state;
    go({ ...NO_JOB, undo, jobId: job.id, job, ran, view: null, responses: null, standard: 0 });
    follow(job.id);
  } catch (error) {
    // An operation may need to know more of the file than the preview did.
    if (!error.choices?.length) throw error;
    go({ refusal: error, view: "data" });
  } finally {
    if (!signal.aborted) update({ isSending: false });
  }
});

export function stopSending() {
  nextSignal();
  update({ isSending: false });
}

export const cancel = guarded(async () => {
  if (state.isSending) stopSending();
  else await json(`${jobPath(state.jobId)}/cancel`, { method: "POST" });
});
