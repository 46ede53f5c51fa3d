// The forms beside the map: what is in the selected wells, a dilution series, and pasting.

import { guarded, Refusal } from "../core/api.js";
import { checkbox, field } from "../core/controls.js";
import { box, button, byId, element, hint, live } from "../core/dom.js";
import { label } from "../core/labels.js";
import { counted, distinct, parseNumber } from "../core/numbers.js";
import { state, update } from "../core/state.js";
import { arrange } from "../plate/arrangement.js";
import { concentrationUnit } from "../setup/current.js";
import { contents, factorField, fieldsOf, fieldTitle, valueIn } from "./contents.js";
import { amountOf, clear, dilutionSeries, exclude, paint, parsed } from "./edits.js";
import { paste } from "./paste.js";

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

const text = (id, properties) => element("input", { id, autocomplete: "off", ...properties });

function form(action, ...children) {
  const submit = guarded((event) => {
    event.preventDefault();
    return action();
  });
  return element("form", { onsubmit: submit }, children);
}

const submitButton = (id, name, className) => element("button", { id, className }, name);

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
    return [name, text(`paint-${name}`, { value: common(name) ?? "", placeholder, oninput })];
  });
  const unit = text("paint-unit", { value: concentrationUnit() ?? "", placeholder: "Such as µM" });
  const factor = text("new-factor", { placeholder: "Such as medium" });
  const level = text("new-level", { placeholder: "Such as LB" });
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

function seriesForm() {
  const select = (id, choices) =>
    element(
      "select",
      { id },
      choices.map(([value, name]) => new Option(name, value)),
    );
  const start = text("series-start", { placeholder: "Such as 100" });
  const factor = text("series-factor", { value: "2" });
  const kind = select("series-field", [
    ["concentration", "Concentrations"],
    ["dilution", "Dilutions"],
  ]);
  const direction = select("series-direction", [
    ["column 1", "Left to right"],
    ["column -1", "Right to left"],
    ["row 1", "Top to bottom"],
    ["row -1", "Bottom to top"],
  ]);
  const fill = () => {
    if (!(parseNumber(factor.value) > 1)) throw new Refusal("Fold: Write a number above 1.");
    const [along, sign] = direction.value.split(" ");
    const ids = new Set(state.selected);
    const cells = arrange(contents(), Infinity).flatMap(({ cells, isPlate }) =>
      cells
        .filter((cell) => ids.has(cell.id))
        .map((cell) => ({ id: cell.id, step: sign * cell[isPlate ? along : "row"] })),
    );
    dilutionSeries(cells, {
      field: kind.value,
      start: amountOf(kind.value, start.value.trim()),
      factor: parseNumber(factor.value),
      endsInZero: byId("series-zero").checked && kind.value === "concentration",
    });
    update({ mapField: kind.value });
  };
  const fields = [field("First well", start), field("Fold", factor)];
  return form(
    fill,
    box("pairs", fields, field("Direction", direction), field("Of", kind)),
    checkbox("series-zero", "The last concentration is 0", false, () => {}),
    submitButton("fill", "Fill the series"),
  );
}

function pasteForm() {
  const cells = element("textarea", { id: "pasted", rows: 4, spellcheck: false });
  const place = () => {
    if (!cells.value.trim()) throw new Refusal("Paste some cells into the box first.");
    paste(cells.value, state.mapField);
    cells.value = "";
  };
  const help = () =>
    hint(
      `A block fills “${fieldTitle(state.mapField)}”, from the first selected well or by its own ` +
        "row letters and column numbers. A list with a column “well” replaces the whole map. " +
        "You can also paste straight onto the plate.",
    );
  return form(place, field("Cells", cells), live(help), submitButton("place", "Place the cells"));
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
