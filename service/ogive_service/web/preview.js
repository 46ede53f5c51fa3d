// What the server reads from the files, and the questions that it asks about them.

import { json } from "./api.js";
import {
  byId,
  count,
  element,
  fillSelect,
  guarded,
  latest,
  rounded,
  table,
  warnings,
} from "./dom.js";
import { allChosen, chosen } from "./files.js";

const SHOWN_SERIES = 400;
const SHOWN_READINGS = 3; // at each end of a series
const DIGITS = 7; // enough to compare with the file

const nextSignal = latest();
let answers = [];
let preview = null;
let onChange;
let address;

/** A forecast may have no x, and a sample has none. The default serves the other operations. */
function previewAddress() {
  const operation = byId("operation").value;
  const readsOtherwise = ["forecast", "distribution"].includes(operation);
  return readsOtherwise ? `v1/preview?operation=${operation}` : "v1/preview";
}

/** The channel that would be analysed, once the files have been read. */
export const shownChannel = () => preview?.channels[Math.max(byId("channel").selectedIndex, 0)];

/** The files, and all that has been settled about them. */
export function upload() {
  const form = new FormData();
  for (const field of ["file", "layout"]) {
    for (const file of allChosen(field)) form.append(field, file);
  }
  for (const [field, value] of answers) form.append(field, value);
  if (preview?.channels.length > 1) form.append("channel", shownChannel().name);
  return form;
}

/** Calls `listener` whenever `shownChannel` changes. */
export function watchPreview(listener) {
  onChange = listener;
  byId("channel").onchange = show;
  byId("operation").onchange = guarded(() => address !== previewAddress() && readFiles());
  byId("answers").onsubmit = guarded((event) => {
    event.preventDefault();
    return readFiles();
  });
}

export async function readFiles() {
  const signal = nextSignal();
  const channel = shownChannel()?.name;
  // Taken now, so that a job is read as its preview was, whatever has been typed since.
  answers = [...new FormData(byId("answers"))].filter(([, value]) => value !== "");
  preview = null;
  address = previewAddress();
  byId("welcome").hidden = Boolean(chosen("file"));
  byId("corrections").hidden = !chosen("file");
  byId("question").hidden = byId("channels").hidden = true;
  byId("preview").open = true;
  byId("readings").replaceChildren();
  byId("found").textContent = chosen("file") ? "Reading…" : "";
  onChange();
  if (!chosen("file")) return;
  try {
    preview = await json(address, { method: "POST", body: upload(), signal });
  } catch (error) {
    signal.throwIfAborted();
    byId("found").textContent = "";
    return askOrThrow(error);
  }
  const names = preview.channels.map((each) => each.name);
  fillSelect(byId("channel"), names);
  if (names.includes(channel)) byId("channel").value = channel;
  byId("channels").hidden = names.length < 2;
  show();
}

/** Offers the choices of a refusal that has some. */
export function askOrThrow(error) {
  const { field, message, choices } = error.fault ?? {};
  const input = byId("answers").elements[field];
  if (!input || !choices?.length) throw error;
  const answer = guarded((choice) => {
    input.value = field === "id_columns" ? JSON.stringify([choice]) : choice;
    byId("corrections").open = true;
    return readFiles();
  });
  const buttons = choices.map((choice) =>
    element("button", { type: "button", onclick: () => answer(choice) }, choice),
  );
  const question = element(
    "p",
    { id: "question-text" },
    element("strong", {}, "Please choose: "),
    message,
  );
  byId("question").replaceChildren(question, ...buttons);
  byId("question").hidden = false;
  byId("preview").open = true;
  buttons[0].focus();
}

function range(lists) {
  let [least, most] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  return least === most ? rounded(least) : `${rounded(least)} to ${rounded(most)}`;
}

function ends(values) {
  const listed = (part) => part.map((value) => rounded(value, DIGITS)).join(", ");
  if (values.length <= 2 * SHOWN_READINGS) return listed(values);
  return `${listed(values.slice(0, SHOWN_READINGS))} … ${listed(values.slice(-SHOWN_READINGS))}`;
}

function show() {
  const { name, series, x_unit: unit } = shownChannel();
  const xs = series.map((each) => each.x).filter((x) => x?.length);
  byId("found").textContent = [
    name,
    `${count(series.length)} series of ${range([series.map((each) => each.y.length)])} readings`,
    xs.length && `x from ${range(xs)} ${unit ?? ""}`,
  ]
    .filter(Boolean)
    .join(" · ");

  const columns = Object.entries({
    Series: (each) => each.id,
    Sample: (each) => each.sample,
    Concentration: (each) => each.concentration,
    Group: (each) => each.group,
    Factors: (each) =>
      Object.entries(each.factors)
        .map((pair) => pair.join("="))
        .join(", ") || null,
    Role: (each) =>
      [each.role !== "sample" && each.role, each.excluded && "excluded"].filter(Boolean).join(", ") ||
      null,
    Missing: (each) => each.y.filter((value) => value === null).length || null,
    [unit ? `x (${unit})` : "x"]: (each) => each.x && ends(each.x),
    Readings: (each) => ends(each.y),
  }).filter(([, cell]) => series.some((each) => (cell(each) ?? null) !== null));
  const rows = series
    .slice(0, SHOWN_SERIES)
    .map((each) => columns.map(([, cell]) => cell(each) ?? ""));
  const taken = preview.map_columns.map((column) => `${column.name} (${column.taken_as})`);
  byId("readings").replaceChildren(
    warnings(preview.warnings),
    taken.length ? element("p", { className: "hint" }, `Map columns: ${taken.join(", ")}.`) : "",
    table(
      "The series in the file",
      columns.map(([title]) => title),
      rows,
    ),
    rows.length < series.length
      ? element("p", { className: "hint" }, `The first ${rows.length} are listed.`)
      : "",
  );
  onChange();
}
