// The tools beside the map, which say what is in the selected wells.

import { guarded, Refusal } from "../core/api.js";
import { field, form, submitButton, textBox } from "../core/controls.js";
import { box, button, element, hint, live } from "../core/dom.js";
import { label } from "../core/labels.js";
import { counted, distinct } from "../core/numbers.js";
import { state, update } from "../core/state.js";
import { concentrationUnit } from "../setup/current.js";
import { contents, factorField, fieldsOf, fieldTitle, valueIn } from "./contents.js";
import { clear, exclude, paint, parsed } from "./edits.js";
import { pasteForm, seriesForm } from "./fill_forms.js";

function chosen() {
  const ids = new Set(state.selected);
  return contents().filter((well) => ids.has(well.id));
}

const chosenIds = () => chosen().map((well) => well.id);

/** Null where the selected wells differ. */
function common(name) {
  const values = distinct(chosen().map((well) => valueIn(well, name) ?? ""));
  return values.length > 1 ? null : String(values[0] ?? "");
}

function roleButtons() {
  const one = (role) =>
    button(label(role), () => paint(chosenIds().map((id) => [id, { role }])), {
      id: `role-${role}`,
      "aria-pressed": common("role") === role,
    });
  const group = { className: "roles", role: "group", "aria-label": "Role" };
  return element("div", group, state.registry.roles.map(one));
}

const typedFields = () => fieldsOf(contents()).filter((name) => name !== "role");

function contentsForm() {
  const touched = new Set();
  const inputs = typedFields().map((name) => {
    const placeholder = common(name) === null ? "Several" : "";
    const oninput = () => touched.add(name);
    return [name, textBox(`paint-${name}`, { value: common(name) ?? "", placeholder, oninput })];
  });
  const unit = textBox("paint-unit", {
    value: concentrationUnit() ?? "",
    placeholder: "Such as µM",
  });
  const factor = textBox("new-factor", { placeholder: "Such as medium" });
  const level = textBox("new-level", { placeholder: "Such as LB" });
  const apply = () => {
    const typed = inputs.filter(([name]) => touched.has(name));
    if (Boolean(factor.value.trim()) !== Boolean(level.value.trim())) {
      throw new Refusal("A new factor needs both a name and a level.");
    }
    if (level.value.trim()) typed.push([factorField(factor.value.trim()), level]);
    const values = Object.fromEntries(
      typed.map(([name, { value }]) => [name, parsed(name, value)]),
    );
    paint(
      chosenIds().map((id) => [id, values]),
      unit.value.trim(),
    );
    if (typed.length && !(state.mapField in values)) update({ mapField: typed[0][0] });
  };
  const fields = inputs.map(([name, input]) => [
    field(name === "sample" ? "Sample name" : fieldTitle(name), input),
    name === "concentration" && field("Unit, for all wells", unit),
  ]);
  const pairs = box("pairs", fields, field("New factor", factor), field("Its level", level));
  pairs.firstChild.classList.add("whole");
  return form(apply, pairs, submitButton("paint", "Apply to the selection", "primary"));
}

export function exclusionButton(ids) {
  const isOut = () => {
    const own = new Set(ids());
    const wells = contents().filter((well) => own.has(well.id));
    return wells.length > 0 && wells.every((well) => well.excluded);
  };
  const toggle = guarded(() => exclude(ids(), !isOut()));
  return live(() => button(isOut() ? "Include" : "Exclude", toggle, { id: "exclude" }), isOut);
}

const folded = (title, content) => element("details", {}, element("summary", {}, title), content);

export function mapTools() {
  const heading = () => {
    const ids = chosenIds();
    return ids.length === 1
      ? ids[0]
      : ids.length
        ? counted(ids.length, "well")
        : "No well selected";
  };
  const forSelection = () =>
    chosen().length
      ? [
          live(roleButtons, () => common("role")),
          live(contentsForm, () => [
            state.selected,
            concentrationUnit(),
            typedFields().map((name) => [name, common(name)]),
          ]),
          box(
            "links",
            exclusionButton(chosenIds),
            button("Clear", () => clear(chosen())),
          ),
        ]
      : hint(
          "Drag over wells, or click a row's letter or a column's number. Then say what is in them.",
        );
  return [
    element("h2", {}, live(heading)),
    live(forSelection, () => chosen().length > 0),
    folded("Dilution series", seriesForm()),
    folded("Paste from a spreadsheet", pasteForm()),
  ];
}
