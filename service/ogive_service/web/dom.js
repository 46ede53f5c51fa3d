// Building blocks. All text goes in as text, never as HTML, since most of it comes from files.

const LONG_CELL = 40; // characters, beyond which a cell may wrap

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const words = (name) => name.replaceAll("_", " ");

/** "growth rate (1/h)" */
export const titled = (job, name) =>
  job.units.metrics[name] ? `${words(name)} (${job.units.metrics[name]})` : words(name);

export const count = (number) => number.toLocaleString("en");

/** "3 sigmoidal, 1 no signal" */
export const tally = (counts) =>
  Object.entries(counts)
    .map(([name, number]) => `${count(number)} ${words(name)}`)
    .join(", ");

export function rounded(value, digits = 4) {
  if (value === null || value === undefined) return "–";
  // Never to tens or hundreds, which would blur a time such as 86,412 s.
  const whole = Math.abs(value) >= 10 ** digits && Math.abs(value) < 1e15;
  return String(whole ? Math.round(value) : Number(value.toPrecision(digits)));
}

export const interval = (estimate) =>
  (estimate?.low ?? estimate?.high ?? null) === null
    ? "–"
    : `${rounded(estimate.low)} to ${rounded(estimate.high)}`;

export const intervalTitle = (job) => `${rounded(100 * job.provenance.options.level)} % interval`;

export function table(name, header, rows) {
  const cell = (text) => element("td", { className: text.length > LONG_CELL ? "long" : "" }, text);
  const head = element("tr", {}, ...header.map((text) => element("th", { scope: "col" }, text)));
  const body = element("tbody", {});
  for (const row of rows) body.append(element("tr", {}, ...row.map(String).map(cell)));
  const scroller = { className: "scroll", tabIndex: 0, role: "region", ariaLabel: name };
  return element("div", scroller, element("table", {}, element("thead", {}, head), body));
}

export function warnings(notices = []) {
  const items = notices.map((notice) => element("li", {}, notice.message));
  return items.length ? element("ul", { className: "warnings" }, ...items) : "";
}

export function fillSelect(select, values, label = String) {
  select.replaceChildren();
  for (const value of values) select.append(new Option(label(value), value));
}

export async function image(blob, alt) {
  const made = element("img", { src: URL.createObjectURL(blob), alt });
  await made.decode().finally(() => URL.revokeObjectURL(made.src));
  return made;
}

export function showProblem(message) {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
}

/** A handler whose failure is shown to the user. Work that was superseded has not failed. */
export const guarded =
  (action) =>
  async (...values) => {
    showProblem("");
    try {
      await action(...values);
    } catch (error) {
      if (error.name !== "AbortError") showProblem(error.message);
    }
  };

/** A source of signals, each of which aborts the last, so that a late reply is never shown. */
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
