// The address, which names the job and how it is looked at.

import { effect, NO_VIEW, state, update } from "./state.js";

const NAMES = ["view", "metric", "mode", "curveScale", "heatScale", "panel"];
const MOST_WELLS = 96;
// Browsers refuse to rewrite the address as fast as a held arrow key moves.
const PAUSE_MILLISECONDS = 150;

let timer;

export const addressOf = (jobId) => `#job=${jobId}`;

function address() {
  const query = new URLSearchParams(state.jobId ? { job: state.jobId } : {});
  for (const name of NAMES) if (state[name] !== NO_VIEW[name]) query.set(name, state[name]);
  if (state.selected.length <= MOST_WELLS)
    for (const id of state.selected) query.append("well", id);
  return `#${query}`;
}

function read() {
  const query = new URLSearchParams(location.hash.slice(1));
  const selected = query.getAll("well");
  const cursor = selected.at(-1) ?? null;
  const looks = NAMES.map((name) => [name, query.get(name) ?? NO_VIEW[name]]);
  return [query.get("job"), { ...Object.fromEntries(looks), selected, cursor, anchor: cursor }];
}

/** Makes changes that Back undoes. */
export function go(changes) {
  clearTimeout(timer);
  history.replaceState(null, "", address());
  const before = address();
  update(changes);
  if (address() !== before) history.pushState(null, "", address());
}

/** Calls `open` with a job's id, or null, whenever the address comes to name another. */
export function followAddress(open) {
  const follow = (event) => {
    clearTimeout(timer);
    const [jobId, looks] = read();
    if (event && jobId === state.jobId) update(looks);
    else open(jobId, looks);
  };
  addEventListener("popstate", follow);
  follow();
  effect(() => {
    const wanted = address();
    clearTimeout(timer);
    timer = setTimeout(() => history.replaceState(null, "", wanted), PAUSE_MILLISECONDS);
  });
}
