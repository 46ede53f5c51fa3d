// The jobs that this server holds for this user, newest first.

import { addressOf } from "../core/address.js";
import { guarded, json, latest } from "../core/api.js";
import { button, card, element, hint, live } from "../core/dom.js";
import { label } from "../core/labels.js";
import { state, update } from "../core/state.js";
import { numberColumn, plainTable, textColumn } from "../core/table.js";

const AT_ONCE = 25;

const nextSignal = latest();
const when = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

const load = guarded(async (earlier = [], query = `?limit=${AT_ONCE}`) => {
  const { jobs, next } = await json(`v1/jobs${query}`, { signal: nextSignal() });
  update({ recent: { jobs: [...earlier, ...jobs], next } });
});

function nameOf({ provenance: { source } }) {
  const names = source?.files?.map((file) => file.filename) ?? [source?.filename];
  return names.filter(Boolean).join(", ") || "Series sent by a program";
}

const COLUMNS = [
  { title: "Data", text: (job) => element("a", { href: addressOf(job.id) }, nameOf(job)) },
  textColumn("Started", (job) => when(job.created_at)),
  textColumn("Status", (job) => label(job.status)),
  textColumn("Analysis", (job) => label(job.operation)),
  textColumn("Assay", (job) => job.assay && label(job.assay.name)),
  numberColumn("Series", (job) => job.progress.total),
  textColumn("Kept until", (job) => when(job.expires_at)),
];

function list() {
  if (!state.recent) return hint("Looking…");
  const { jobs, next } = state.recent;
  const older =
    next && button("Show older jobs", () => load(jobs, new URL(next).search), { id: "older" });
  return [
    jobs.length ? plainTable("Recent jobs", COLUMNS, jobs) : hint("There are none yet."),
    older,
  ];
}

export function recentView() {
  update({ recent: null });
  load();
  return card("Recent jobs", live(list));
}
