// Has the server read the files whenever they, or the way to read them, change.

import { json, latest, pause } from "../core/api.js";
import { named } from "../core/labels.js";
import { signature, state, update, whenChanged } from "../core/state.js";
import { valueOf } from "./options.js";

const PAUSE_MILLISECONDS = 250; // for the next stroke on the map

const nextSignal = latest();
let lastSource;
let underWay;

/** The files and what has been said of them, except the channel. */
export function upload() {
  const { files, layout, edits, reading } = state.setup;
  const form = new FormData();
  for (const file of files) form.append("file", file);
  if (layout) form.append("layout", layout);
  // As a file, since a field of text holds too little.
  if (edits) form.append("map_edits", new Blob([JSON.stringify(edits)]));
  for (const field of state.registry.reading) {
    const text = field.name !== "channel" && reading[field.name];
    // A name may hold a comma, so one that was chosen from the server's list is JSON already.
    const isList = field.kind === "texts" && text && !text.startsWith("[");
    if (text) form.append(field.name, isList ? JSON.stringify(valueOf(field, text)) : text);
  }
  return form;
}

/** A forecast may have no x, and a sample has none. The default serves the other operations. */
function address() {
  const chosen = named("operations", state.setup.operation);
  return !chosen || chosen.x === "required" ? "v1/preview" : `v1/preview?operation=${chosen.name}`;
}

function source() {
  const { files, layout, reading } = state.setup;
  return [files, layout, { ...reading, channel: undefined }, address()];
}

async function read() {
  const signal = nextSignal();
  // The editor needs no new preview to show an edit, and would flicker without the old one.
  const isEdit = Boolean(state.preview) && signature(source()) === lastSource;
  lastSource = signature(source());
  const isReading = state.setup.files.length > 0;
  update({ isReading, refusal: null, ...(!isEdit && { preview: null }) });
  if (!isReading) return;
  try {
    if (isEdit) await pause(PAUSE_MILLISECONDS, signal);
    const preview = await json(address(), { method: "POST", body: upload(), signal });
    update({ preview, isReading: false });
  } catch (refusal) {
    if (!signal.aborted) update({ refusal, isReading: false });
  }
}

export function followSetup() {
  whenChanged(
    () => [source(), state.setup.edits],
    () => (underWay = read()),
  );
}

export async function whenRead() {
  do await underWay;
  while (state.isReading);
}
