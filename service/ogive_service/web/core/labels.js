// The server's registries, and the words in which the page speaks of their names.

import { state } from "./state.js";

// By the name that a refusal gives them.
export const PARTS = {
  file: "Data file",
  layout: "Plate map",
  map_edits: "Plate map",
  body: "The upload",
  references: "Reference run",
};

// A quotation from the user's file, or else a name of the API.
const NAME_IN_TEXT = /"[^"]*"|`(\w+)`|\b[a-z]+(?:_[a-z0-9]+)+\b|(?<=\bset )[a-z]+\b|\bec50\b/g;

export const named = (kind, name) => state.registry[kind].find((each) => each.name === name);

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const label = (name) =>
  Object.hasOwn(state.registry?.labels ?? {}, name)
    ? state.registry.labels[name]
    : capitalised(name.replaceAll("_", " "));

/** For the middle of a sentence: "growth rate", but "Cq" and "EC50". */
export const lowerLabel = (name) =>
  label(name).replace(/^(?!Hill)[A-Z](?=[a-z]{2}|o )/, (first) => first.toLowerCase());

export const choicesOf = (names) => names.map((name) => [name, label(name)]);

export const withUnit = (text, unit) => (unit ? `${text} (${unit})` : text);

function fieldLabel(name) {
  const { operations = [], reading = [] } = state.registry ?? {};
  const fields = [...reading, ...operations.flatMap((each) => each.options)];
  return fields.find((each) => each.name === name)?.label;
}

function isMetric(name) {
  const { operations = [], models = [], assays = [], observed_metrics } = state.registry ?? {};
  const lists = [...operations, ...models, ...assays].map((each) => each.metrics);
  return [...lists, observed_metrics].some((names) => names?.includes(name));
}

/** A message of the server's, with the page's labels in place of the API's names. */
export function inPageWords(message, field = "") {
  const text = message.replace(NAME_IN_TEXT, (whole, ticked, place) => {
    const name = ticked ?? whole;
    if (fieldLabel(name) && name !== "threshold") return `“${fieldLabel(name)}”`;
    if (!isMetric(name)) return name;
    return message.endsWith(". ", place) ? label(name) : lowerLabel(name);
  });
  const [own, ...rest] = field.replace(/^options\.?/, "").split(/[.[]/);
  const title = PARTS[own] ?? fieldLabel([own, ...rest].join(".")) ?? fieldLabel(own);
  const inner = own === "parameters" && rest[0] ? `, ${rest[0]}` : "";
  // A warning may begin with the name of a well, which stays as it is.
  if (!field && text[0] === message[0]) return text;
  return title ? `${title}${inner}: ${capitalised(text)}` : capitalised(text);
}
