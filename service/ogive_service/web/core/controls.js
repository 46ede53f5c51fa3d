// Small controls for toolbars and forms. `choices` are pairs of a value and its text.

import { guarded } from "./api.js";
import { button, element } from "./dom.js";

export function menu(id, label, choices, value, onChange) {
  const options = choices.map(([each, text]) => new Option(text, each));
  const select = element("select", { id, value, onchange: () => onChange(select.value) }, options);
  return element("span", { className: "control" }, labelFor(id, label), select);
}

export function switches(id, label, choices, value, onChange) {
  const buttons = choices.map(([each, text]) =>
    button(text, () => onChange(each), { id: `${id}-${each}`, "aria-pressed": each === value }),
  );
  return element("span", { className: "switches", role: "group", "aria-label": label }, buttons);
}

export function checkbox(id, label, checked, onChange) {
  const onchange = () => onChange(input.checked);
  const input = element("input", { id, type: "checkbox", checked, onchange });
  return element("label", { className: "control" }, input, label);
}

export const labelFor = (id, text) => element("label", { htmlFor: id }, text);

export const field = (label, control, ...rest) =>
  element("div", { className: "field" }, labelFor(control.id, label), control, ...rest);

export const SCALES = [
  ["linear", "Linear"],
  ["log", "Log"],
];

export const textBox = (id, properties) =>
  element("input", { id, autocomplete: "off", ...properties });

export function form(action, ...children) {
  const submit = guarded((event) => {
    event.preventDefault();
    return action();
  });
  return element("form", { onsubmit: submit }, children);
}

export const submitButton = (id, name, className) => element("button", { id, className }, name);
