// The forms that fill many wells at once: a dilution series, and cells from a spreadsheet.

import { Refusal } from "../core/api.js";
import { checkbox, field, form, submitButton, textBox } from "../core/controls.js";
import { box, byId, element, hint, live } from "../core/dom.js";
import { parseNumber } from "../core/numbers.js";
import { state, update } from "../core/state.js";
import { arrange } from "../plate/arrangement.js";
import { contents, fieldTitle } from "./contents.js";
import { amountOf, dilutionSeries } from "./edits.js";
import { paste } from "./paste.js";

export function seriesForm() {
  const select = (id, choices) =>
    element(
      "select",
      { id },
      choices.map(([value, name]) => new Option(name, value)),
    );
  const start = textBox("series-start", { placeholder: "Such as 100" });
  const factor = textBox("series-factor", { value: "2" });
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

export function pasteForm() {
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
