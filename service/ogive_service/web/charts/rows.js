// A chart with a named row for each thing: its replicates as dots, and an estimate with its range.

import { isKnown } from "../core/numbers.js";
import { GRID, xAxis } from "./chart.js";
import { marks, picture, shortened, stroke, text, widthOf } from "./draw.js";
import { legend } from "./legend.js";
import { GREY, INK } from "./looks.js";
import { scale } from "./scale.js";

const ROW = 22;
const MOST_ROWS = 96;

/** An end that is not known runs to the edge, as an arrow. */
function range({ value, low, high }, y, across, [left, right], shape) {
  const spot =
    Number.isFinite(across.at(value)) && marks([[across.at(value), y]], { shape, radius: 3.5 });
  if (!isKnown(low ?? high)) return spot;
  const ends = [across.at(low) || left + 4, across.at(high) || right - 4];
  const cap = (end, side) =>
    Number.isFinite(across.at(end))
      ? stroke(`M${ends[side]} ${y - 4}v8`)
      : marks([[ends[side], y]], { shape: side ? "right" : "left", radius: 3.5 });
  const dash = isKnown(value) ? undefined : "3 3";
  return [stroke(`M${ends[0]} ${y}H${ends[1]}`, { dash, width: 1.2 }), [low, high].map(cap), spot];
}

/** A row has a `name`, an `estimate`, and perhaps `dots` ({value, look}) and a `note`. */
export function rowChart({ width, x, rows: all, reference, keys = [], shape = "diamond" }) {
  const rows = all.slice(0, MOST_ROWS);
  const longest = (name) => Math.max(...rows.map((row) => widthOf(row[name] ?? "")), 0);
  // Where the names would crowd out the numbers, each has a line of its own.
  const isStacked = longest("name") > 0.42 * width;
  const [left, height] = isStacked ? [2, ROW + 14] : [longest("name") + 12, ROW];
  const right = width - longest("note") - 16;
  const bottom = rows.length * height + 6;
  const values = rows.flatMap(({ estimate, dots = [] }) => [
    ...["value", "low", "high"].map((part) => estimate?.[part]),
    ...dots.map((dot) => dot.value),
  ]);
  const across = scale([...values, reference], x, left + 12, right - 12, 70);
  const lines = rows.map(({ name, estimate, dots = [], note }, place) => {
    const y = (place + 1) * height - ROW / 2 + 2;
    const spread = (at) => (dots.length > 1 ? (9 * at) / (dots.length - 1) - 4.5 : 0);
    return [
      stroke(`M${left} ${y}H${right}`, { colour: GRID }),
      isStacked
        ? text(left, y - 11, shortened(name, width - 4))
        : text(left - 8, y + 4, name, { anchor: "end" }),
      dots.map(
        ({ value, look }, at) =>
          Number.isFinite(across.at(value)) && marks([[across.at(value), y + spread(at)]], look),
      ),
      estimate && range(estimate, y, across, [left, right], shape),
      note && text(right + 8, y + 4, note, { fill: GREY }),
    ];
  });
  const rule =
    isKnown(reference) &&
    stroke(`M${across.at(reference)} 0V${bottom}`, { colour: INK, dash: "4 3" });
  const cut =
    all.length > rows.length ? [{ label: `The first ${rows.length} of ${all.length}` }] : [];
  const key = legend([...keys, ...cut], width, bottom + 44);
  return picture(
    width,
    key.bottom,
    xAxis(across, x.title, left, right, 0, bottom),
    rule,
    lines,
    key.parts,
  );
}
