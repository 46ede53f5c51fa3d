// A control for each kind of field that the server describes.

import { field as labelled } from "../core/controls.js";
import { element, live } from "../core/dom.js";
import { capitalised, inPageWords } from "../core/labels.js";
import { isKnown } from "../core/numbers.js";
import { effect, state } from "../core/state.js";
import { cellsOf, LIMITS, type, typed } from "./options.js";

export const fieldId = (name) => `field-${name}`;

function input(part, field) {
  const { name, kind, choices } = field;
  const usual = isKnown(field.default) ? String(field.default) : "";
  const made =
    kind === "choice"
      ? element(
          "select",
          {},
          choices.map(([value, text]) => new Option(text, value)),
        )
      : element("input", { spellcheck: false, autocomplete: "off" });
  made.id = fieldId(name);
  if (kind === "flag") made.type = "checkbox";
  else if (kind !== "choice") made.placeholder = field.is_required ? "Required" : usual;

  const text = () => (kind === "flag" ? (made.checked ? "true" : "") : made.value);
  // Files are read again for each change, which is too much for each keystroke.
  made[part === "reading" ? "onchange" : "oninput"] = () =>
    type(part, name, kind === "choice" && text() === usual ? "" : text());
  let last = null;
  effect(() => {
    const wanted = typed(part, field) ?? (kind === "choice" ? usual : "");
    if (wanted !== last && wanted !== text()) made[kind === "flag" ? "checked" : "value"] = wanted;
    last = wanted;
    made.setAttribute("aria-invalid", (state.problem ?? state.refusal)?.field === name);
  }, made);
  return made;
}

function parameters(field) {
  const line = (name) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      cellsOf(field, name).map((cell) => {
        const made = input("options", cell);
        made.setAttribute("aria-label", cell.label);
        return element("td", {}, made);
      }),
    );
  const heads = ["", ...LIMITS].map((name) => element("th", { scope: "col" }, capitalised(name)));
  return element(
    "table",
    { className: "parameters" },
    element("caption", {}, field.label),
    element("tr", {}, heads),
    field.parameters.map(line),
  );
}

function control(part, field) {
  if (field.kind === "parameters") return parameters(field);
  const made = input(part, field);
  const help = element("small", { id: `${made.id}-help` }, inPageWords(field.help));
  made.setAttribute("aria-describedby", help.id);
  const whole = labelled(field.label, made, help);
  whole.classList.toggle("flag", field.kind === "flag");
  return whole;
}

/** The controls of `fields()`, which are made anew only when those change. */
export const controls = (part, fields) =>
  live(() => fields().map((field) => control(part, field)), fields);
