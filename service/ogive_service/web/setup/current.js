// What follows from the setup and its preview: the wells, the assay and the operation.

import { named } from "../core/labels.js";
import { signature, state } from "../core/state.js";

// Whether a curve rises, or rises and falls, is a question for these. Other assays want their fit.
const CATEGORIZED = ["general", "growth"];

const PARTS = {
  files: "the data",
  reading: "how the data are read",
  layout: "the plate map",
  edits: "the plate map",
  references: "the reference run",
  options: "the options",
};

export function defaultChannel() {
  const channels = state.preview?.channels ?? [];
  const main = channels.filter((each) => !each.secondary);
  return main.find((each) => each.assay !== "general") ?? main[0] ?? channels[0];
}

export const channel = () =>
  state.preview?.channels.find((each) => each.name === state.setup.reading.channel) ??
  defaultChannel();

/** As the server read them. A job from another browser has wells but no files. */
export const series = () => (state.setup.files.length ? channel()?.series : state.input) ?? [];

export function concentrationUnit() {
  const edited = state.setup.edits?.concentration_unit;
  if (edited !== undefined) return edited;
  return (channel() ? channel().concentration_unit : state.job?.units?.concentration) ?? null;
}

export const assayName = () =>
  state.setup.options.assay ?? channel()?.assay ?? state.job?.assay?.name ?? "general";

export function operation() {
  const suggested = CATEGORIZED.includes(assayName()) ? "categorize" : "fit";
  const known = channel() ? suggested : (state.job?.operation ?? suggested);
  return named("operations", state.setup.operation ?? known);
}

/** In words, what has been changed since the job was made. */
export function changesSinceJob() {
  const { setup, ran, job } = state;
  if (!ran || setup === ran) return [];
  const differs = (part) =>
    setup[part] !== ran[part] && signature(setup[part]) !== signature(ran[part]);
  const changes = Object.keys(PARTS).filter(differs);
  const isOther = (setup.operation ?? job.operation) !== job.operation;
  return [...new Set(changes.map((part) => PARTS[part])), ...(isOther ? ["the analysis"] : [])];
}
