// What the server reads from the files, and the questions that it asks about them.

import { json } from "./api.js";
import { byId, count, element, fillSelect, guarded, latest, rounded, table, warnings, words } from "./dom.js";
import { chosen } from "./files.js";

const SHOWN_SERIES = 400;
const SHOWN_READINGS = 3; // at each end of a series
const DIGITS = 7; // enough to compare with the file

const nextSignal = latest();
let answers = {};
let preview = null;

/** The files, and all that has been settled about them. */
export function upload() {
  const form = new FormData();
  for (const field of ["file", "layout"]) if (chosen(field)) form.append(field, chosen(field));
  const channel = preview?.channels.length > 1 ? { channel: shownChannel().name } : {};
  for (const [field, value] of Object.entries({ ...answers, ...channel })) form.append(field, value);
  return form;
}

/** The channel that would be analysed, once the files have been read. */
export const shownChannel = () => preview?.channels[Math.max(byId("channel").selectedIndex, 0)];

/** Reads the files anew. `onChange` is called whenever `shownChannel` changes. */
export async function startPreview(onChange) {
  const settle = async (settled) => {
    const signal = nextSignal();
    answers = settled;
    preview = null;
    clear();
    onChange();
    if (!chosen("file")) return;
    byId("found").textContent = "Reading…";
    try {
      preview = await json("v1/preview", { method: "POST", body: upload(), signal });
    } catch (error) {
      signal.throwIfAborted();
      byId("found").textContent = "";
      const { field, choices } = error.fault ?? {};
      if (!choices?.length) throw error;
      return ask(error.fault, guarded((choice) => settle({ ...answers, [field]: choice })));
    }
    fillSelect(byId("channel"), preview.channels.map((channel) => channel.name));
    byId("channels").hidden = preview.channels.length < 2;
    show();
    onChange();
  };
  byId("settled").querySelector("button").onclick = guarded(() => settle({}));
  byId("channel").onchange = () => {
    show();
    onChange();
  };
  await settle({});
}

function clear() {
  const settled = Object.entries(answers).map(([field, value]) => `${words(field)}: ${value}`);
  byId("settled").hidden = !settled.length;
  byId("settled").querySelector("span").textContent = `You chose ${settled.join("; ")}.`;
  byId("welcome").hidden = Boolean(chosen("file"));
  byId("question").hidden = byId("channels").hidden = byId("preview").open = true;
  byId("found").textContent = "";
  byId("readings").replaceChildren();
}

function ask(fault, answer) {
  const buttons = fault.choices.map((choice) =>
    element("button", { type: "button", onclick: () => answer(choice) }, choice),
  );
  const question = element("p", { id: "question-text" }, fault.message);
  byId("found").textContent = "One thing needs your choice";
  byId("question").replaceChildren(question, ...buttons);
  byId("question").setAttribute("aria-labelledby", question.id);
  byId("question").hidden = false;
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
  ].filter(Boolean).join(" · ");

  const columns = Object.entries({
    Series: (each) => each.id,
    Sample: (each) => each.sample,
    Concentration: (each) => each.concentration,
    Group: (each) => each.group,
    Role: (each) => ["blank", "excluded"].filter((role) => each[role]).join(", ") || null,
    Missing: (each) => each.y.filter((value) => value === null).length || null,
    [unit ? `x (${unit})` : "x"]: (each) => each.x && ends(each.x),
    Readings: (each) => ends(each.y),
  }).filter(([, cell]) => series.some((each) => (cell(each) ?? null) !== null));
  const rows = series.slice(0, SHOWN_SERIES).map((each) => columns.map(([, cell]) => cell(each) ?? ""));
  byId("readings").replaceChildren(
    warnings(preview.warnings),
    table("The series in the file", columns.map(([title]) => title), rows),
    rows.length < series.length ? element("p", { className: "hint" }, `The first ${rows.length} are listed.`) : "",
  );
}
