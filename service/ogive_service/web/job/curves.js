// The curves of stored fits, which are fetched as they are wanted and then kept.

import { json } from "../core/api.js";
import { state, untracked, update } from "../core/state.js";
import { jobPath } from "./follow.js";

// A held arrow key passes many wells, and only the last is still wanted when its turn comes.
const MOST_AT_ONCE = 2; // of which one may be a guess

const underWay = new Set();
let wanted = [];
let likely = [];

const isFitted = ({ result }) => result?.fit && !result.distribution;

function fetchMore() {
  const { jobId, curves } = state;
  const path = (id) => `${jobPath(jobId)}/curve?series=${encodeURIComponent(id)}`;
  const id = [...wanted, ...(underWay.size ? [] : likely)].find(
    (each) => !curves.has(each) && !underWay.has(path(each)),
  );
  if (id === undefined || underWay.size >= MOST_AT_ONCE || !state.results?.byId.has(id)) return;
  underWay.add(path(id));
  json(path(id))
    .catch((failure) => ({ failure }))
    .then((found) => {
      underWay.delete(path(id));
      if (state.jobId === jobId) update({ curves: new Map(state.curves).set(id, found) });
      fetchMore();
    });
  fetchMore();
}

/** For each well `{curve}`, `{failure}`, or undefined while it is on its way. */
export function curvesOf(wells) {
  wanted = wells.filter(isFitted).map((well) => well.id);
  untracked(fetchMore);
  return wells.map((well) => (isFitted(well) ? state.curves.get(well.id) : {}));
}

/** Fetches those that may be wanted next, once those that are wanted now have come. */
export function anticipate(wells) {
  likely = wells.filter(isFitted).map((well) => well.id);
  queueMicrotask(fetchMore);
}
