// The panel in which a job is set up: files, the analysis, its options, and the button.

import { go } from "../core/address.js";
import { field } from "../core/controls.js";
import { box, button, byId, element, hint, live } from "../core/dom.js";
import { choicesOf, label, PARTS } from "../core/labels.js";
import { changeSetup, effect, state, whenChanged } from "../core/state.js";
import { analyse, isBusy } from "../job/submit.js";
import { replaceMap } from "../map/edits.js";
import { operation } from "./current.js";
import { controls, fieldId } from "./fields.js";
import { loadExample, takeFiles } from "./files.js";
import { optionFields, typed } from "./options.js";

/** `held()` names what has been chosen. */
function zone(part, help, held, ...tools) {
  const input = element("input", { id: part, type: "file", multiple: part !== "layout" });
  input.onchange = () => {
    takeFiles(part, input.files);
    input.value = ""; // or choosing a corrected file of the same name would go unnoticed
  };
  const content = () => (held() ? element("strong", {}, held()) : element("small", {}, help));
  const choose = element("span", { className: "button", "aria-hidden": true }, "Choose…");
  return element(
    "div",
    { className: "zone", "data-part": part },
    input,
    element("label", { htmlFor: part }, element("span", {}, PARTS[part]), choose),
    live(content, held),
    box("links", tools),
  );
}

const link = (text, action, label) =>
  button(text, action, { className: "link", "aria-label": label });

const whenHeld = (held, control) =>
  live(
    () => held() && control(),
    () => Boolean(held()),
  );

const namesOf = (files) => files.map((file) => file.name).join(", ");

function zones() {
  const data = () => namesOf(state.setup.files);
  const map = () => {
    const { layout, edits } = state.setup;
    return edits ? (layout ? `${layout.name}, edited` : "Edited here") : layout?.name;
  };
  const removeMap = () => {
    replaceMap({ layout: null, edits: null });
    byId("layout").focus();
  };
  return [
    zone(
      "file",
      "Drop your instrument's export anywhere on the page. Several files are several plates.",
      data,
      link("Load the example", loadExample),
    ),
    zone(
      "layout",
      "Optional. It names samples, blanks and doses. Drop one in this box, or paint it.",
      map,
      link("Edit the map", () => go({ view: "map" })),
      whenHeld(map, () => link("Remove", removeMap, "Remove the map")),
    ),
  ];
}

function references() {
  const held = () => namesOf(state.setup.references);
  const remove = () => link("Remove", () => changeSetup({ references: [] }), "Remove the run");
  const help = "Optional. Finished curves of an earlier run of the same kind.";
  return zone("references", help, held, whenHeld(held, remove));
}

function operationMenu() {
  const names = state.registry.operations.map((each) => each.name);
  const options = choicesOf(names).map(([name, text]) => new Option(text, name));
  const select = element("select", { id: "operation" }, options);
  select.onchange = () => changeSetup({ operation: select.value });
  const help = element("small");
  effect(() => {
    select.value = operation().name;
    help.textContent = operation().description.replaceAll("_", " ");
  }, select);
  return field("What to do", select, help);
}

function moreOptions() {
  const fields = () => optionFields().filter((each) => !each.is_main);
  const title = () => {
    const isSet = (each) =>
      each.parameters
        ? Object.keys(state.setup.options).some((name) => name.startsWith(`${each.name}.`))
        : typed("options", each);
    const set = fields().filter(isSet);
    return ["More options", set.length && ` (${set.map((each) => each.label).join(", ")})`];
  };
  return element("details", {}, element("summary", {}, live(title)), controls("options", fields));
}

/** Opens whatever hides the field that a refusal names. */
function showFault() {
  const control = byId(fieldId(state.problem?.field));
  for (let outer = control; outer; outer = outer.parentElement) {
    if (outer.matches("details")) outer.open = true;
  }
  control?.focus();
}

export function setupPanel() {
  const run = element("button", { id: "run", className: "primary" }, "Analyse");
  // Not `disabled`, which would take the focus away from a user of the keyboard.
  effect(() => run.setAttribute("aria-disabled", isBusy()), run);
  const form = element(
    "form",
    { noValidate: true },
    operationMenu(),
    controls("options", () => optionFields().filter((each) => each.is_main)),
    whenHeld(() => operation().takes_references, references),
    moreOptions(),
    run,
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    analyse();
  };
  const title = () => ["Files and options", hint(label(operation().name))];
  const summary = element("summary", {}, live(title));
  const panel = element("details", { id: "setup", className: "card" }, summary, zones(), form);
  // On a narrow screen it stands above the results, and so makes way for them.
  const narrow = matchMedia("(max-width: 56rem)");
  const fold = () => (panel.open = !(narrow.matches && state.jobId));
  narrow.onchange = fold;
  whenChanged(() => state.jobId, fold, panel);
  effect(showFault, panel);
  return panel;
}
