// The curves of stored fits, which are fetched as they are wanted and then kept.

import { json } from "../core/api.js";
import { state, untracked, update } from "../core/state.js";
import { jobPath } from "./follow.js";

let wanted = [];
let likely = [];
let isFetching = false;

const isFitted = ({ result }) => result?.fit && !result.distribution;

/**
 * One at a time. A held arrow key passes many wells, of which only the last is still wanted, and a
 * second request would wait for the server to start another process.
 */
async function fetchNext() {
  const { jobId, curves, results } = state;
  const id = [...wanted, ...likely].find((each) => !curves.has(each) && results?.byId.has(each));
  if (id === undefined || isFetching) return;
  isFetching = true;
  const path = `${jobPath(jobId)}/curve?series=${encodeURIComponent(id)}`;
  const found = await json(path).catch((failure) => ({ failure }));
  isFetching = false;
  if (state.jobId === jobId) update({ curves: new Map(state.curves).set(id, found) });
  fetchNext();
}

/** For each well `{curve}`, `{failure}`, or undefined while it is on its way. */
export function curvesOf(wells) {
  wanted = wells.filter(isFitted).map((well) => well.id);
  untracked(fetchNext);
  // Once a view has them all, it no longer follows the arrival of others.
  const known = untracked(() => state.curves);
  const curves = wanted.every((id) => known.has(id)) ? known : state.curves;
  return wells.map((well) => (isFitted(well) ? curves.get(well.id) : {}));
}

/** Fetches those that may be wanted next, once those that are wanted now have come. */
export function anticipate(wells) {
  likely = wells.filter(isFitted).map((well) => well.id);
  queueMicrotask(fetchNext);
}
