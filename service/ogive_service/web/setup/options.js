// The fields that the server describes: which apply, what they offer, and what their text means.

import { Refusal } from "../core/api.js";
import { choicesOf, named } from "../core/labels.js";
import { distinct, isKnown, parseNumber } from "../core/numbers.js";
import { changeSetup, state } from "../core/state.js";
import { contents } from "../map/contents.js";
import { assayName, operation, series } from "./current.js";

const modelName = () =>
  (named("assays", assayName()).has_curves && state.setup.options.model) || "auto";

function applies({ when }) {
  const isGiven = (value) => isKnown(value) && (typeof value !== "object" || Object.keys(value)[0]);
  const isMapped = (name) =>
    contents().some((well) => well.role !== "standard" && isGiven(well[name]));
  return (
    (when.assay?.includes(assayName()) ?? true) &&
    (when.model?.includes(modelName()) ?? true) &&
    (when.map?.some(isMapped) ?? true)
  );
}

/** Only those that the server would accept with the other options. */
function metricChoices() {
  const { examines, metrics, options } = operation();
  const model = options.some((each) => each.name === "model") && named("models", modelName());
  const assay = named("assays", assayName());
  const observed = assay.has_curves || !examines ? state.registry.observed_metrics : [];
  const own = [
    examines ? assay.metrics : [],
    assay.has_curves ? (model || { metrics }).metrics : [],
  ];
  return choicesOf(distinct([...observed, ...own.flat()]));
}

function sampleChoices() {
  const samples = contents().filter(({ role }) => !["blank", "standard"].includes(role));
  const names = distinct(samples.map((well) => well.sample).filter(Boolean));
  // A joint fit compares series, which need no map.
  const others = state.setup.options.share ? series().map((each) => each.id) : [];
  return (names.length ? names : others).map((name) => [name, name]);
}

function withChoices(field) {
  if (field.source === "samples") return { ...field, choices: [["", "None"], ...sampleChoices()] };
  if (field.source === "metrics") {
    // The server takes its default to mean the assay's own choice.
    const others = metricChoices().filter(([name]) => name !== field.default);
    return { ...field, choices: [[field.default, "Automatic"], ...others] };
  }
  if (field.kind === "parameters") return { ...field, parameters: parameterNames() };
  return { ...field, choices: choicesOf(field.choices) };
}

function parameterNames() {
  if (modelName() !== "formula") return named("models", modelName()).parameters;
  const names = (state.setup.options.formula ?? "").match(/(?<![\w.])[a-z_]\w*/gi) ?? [];
  return distinct(names).filter(
    (name) => !["x", "y", "pi", ...state.registry.functions].includes(name),
  );
}

export const optionFields = () =>
  operation()
    .options.filter(applies)
    .map(withChoices)
    .filter((field) => !field.source || field.choices.length > 1);

/** The text of a field in "options" or "reading". A choice that is not on offer counts as none. */
export function typed(part, field) {
  const text = state.setup[part][field.name];
  const isOffered = field.kind !== "choice" || field.choices.some(([each]) => each === text);
  return isOffered ? text : undefined;
}

export function type(part, name, text) {
  const entries = Object.entries({ ...state.setup[part], [name]: text });
  changeSetup({ [part]: Object.fromEntries(entries.filter(([, each]) => each).sort()) });
}

export const LIMITS = ["start", "min", "max", "fixed"];

/** The cells of a table of parameters, each as a field of its own. */
export const cellsOf = (field, parameter) =>
  LIMITS.map((limit) => ({
    name: `${field.name}.${parameter}.${limit}`,
    label: `${parameter}, ${limit}`,
    kind: "number",
  }));

export function valueOf(field, text) {
  const number = (each) => {
    if (!Number.isNaN(parseNumber(each))) return parseNumber(each);
    const message = `${field.label}: “${each}” is not a number. Write one such as 0.5.`;
    throw new Refusal(message, { field: field.name });
  };
  const items = () => text.split(",").map((each) => each.trim());
  if (field.kind === "number") return number(text);
  if (field.kind === "numbers") return items().map((each) => (each ? number(each) : null));
  if (field.kind === "texts") return items().filter(Boolean);
  return field.kind === "flag" || text;
}

/** As the server takes them. Those that are not on show are not sent. */
export function requestOptions() {
  const options = {};
  const fields = optionFields().flatMap(
    (field) => field.parameters?.flatMap((name) => cellsOf(field, name)) ?? field,
  );
  for (const field of fields) {
    const text = typed("options", field)?.trim();
    if (!text) continue;
    const path = field.name.split(".");
    const inner = (outer, key) => (Object.hasOwn(outer, key) ? outer[key] : (outer[key] = {}));
    path.slice(0, -1).reduce(inner, options)[path.at(-1)] = valueOf(field, text);
  }
  return options;
}

/** The reverse, for a job whose setup this browser has not kept. */
export function typedOptions(job) {
  const flat = (value, name) =>
    value?.constructor === Object
      ? Object.entries(value).flatMap(([key, each]) => flat(each, name ? `${name}.${key}` : key))
      : [[name, value]];
  const fields = named("operations", job.operation).options;
  const isSet = ([name, value]) =>
    isKnown(value) && value !== false && value !== fields.find((f) => f.name === name)?.default;
  const given = flat(job.provenance.options).filter(isSet);
  const texts = given.map(([name, value]) => [name, [value].flat().join(", ")]);
  return Object.fromEntries(texts.filter(([, text]) => text).sort());
}
