// A chart of y against x.
//
// A layer has `x` and any of: `y` with `isLine` or a `shape`; `low` and `high`, for a band or, with
// `isWhisker`, for bars; `level` or `upright` alone, for a rule. With a `label` it is in the legend,
// and with `isExtra` it does not widen the axes.

import { svg } from "../core/dom.js";
import { isKnown } from "../core/numbers.js";
import { area, marks, picture, shortened, stroke, text, through, widthOf } from "./draw.js";
import { legend } from "./legend.js";
import { GREY } from "./looks.js";
import { scale } from "./scale.js";

const [TOP, RIGHT, BELOW] = [8, 14, 42];
export const GRID = "#eceff2";

export function xAxis(across, title, left, right, top, bottom) {
  const places = across.ticks.map(([place]) => place);
  return [
    stroke(places.map((x) => `M${x} ${top}V${bottom}`).join(""), { colour: GRID }),
    stroke(`M${left} ${bottom}H${right}${places.map((x) => `M${x} ${bottom}v4`).join("")}`, {
      colour: GREY,
    }),
    across.gap !== null && stroke(`M${across.gap - 4} ${bottom + 4}l3 -8m3 8l3 -8`),
    across.ticks.map(([x, words]) =>
      text(x, bottom + 17, words, { anchor: "middle", size: 11, fill: GREY }),
    ),
    text((left + right) / 2, bottom + 35, shortened(title, right - left + 2 * RIGHT), {
      anchor: "middle",
    }),
  ];
}

function yAxis(up, title, left, right, bottom) {
  const turned = { anchor: "middle", transform: "rotate(-90)" };
  return [
    stroke(up.ticks.map(([y]) => `M${left} ${y}H${right}`).join(""), { colour: GRID }),
    stroke(`M${left} ${TOP}V${bottom}${up.ticks.map(([y]) => `M${left} ${y}h-4`).join("")}`, {
      colour: GREY,
    }),
    up.ticks.map(([y, words]) =>
      text(left - 7, y + 4, words, { anchor: "end", size: 11, fill: GREY }),
    ),
    text(-(TOP + bottom) / 2, 13, shortened(title, bottom - TOP), turned),
  ];
}

function drawLayer(layer, across, up, bottom) {
  if ("level" in layer) return stroke(through([0, 1e4], [0, 0].fill(up.at(layer.level))), layer);
  if ("upright" in layer)
    return stroke(through([0, 0].fill(across.at(layer.upright)), [0, bottom]), layer);
  const xs = layer.x.map(across.at);
  const ys = layer.y?.map(up.at);
  // A band that reaches below 0 runs off the foot of a logarithmic axis.
  const edge = (values) => values.map((each) => (isKnown(each) ? up.at(each) || bottom + 9 : NaN));
  const parts = [];
  if (layer.low) {
    const [low, high] = [edge(layer.low), edge(layer.high)];
    const known = [...xs.keys()].filter((at) => Number.isFinite(xs[at] + low[at] + high[at]));
    const round = (there, back) => [
      ...known.map((at) => there[at]),
      ...known.map((at) => back[at]).reverse(),
    ];
    parts.push(
      layer.isWhisker || known.length === 1
        ? stroke(known.map((at) => `M${xs[at]} ${low[at]}V${high[at]}`).join(""), layer)
        : area(through(round(xs, xs), round(low, high)), layer.fill, layer.opacity),
    );
  } else if (layer.fill) parts.push(area(through(xs, ys), layer.fill, layer.opacity));
  if (layer.isLine)
    parts.push(stroke(through(xs, ys), { width: 1.6, ...layer, opacity: layer.faint }));
  if (layer.shape) {
    const spots = xs.map((x, at) => [x, ys[at]]).filter(([x, y]) => Number.isFinite(x + y));
    const every = Math.ceil(spots.length / (layer.mostMarks ?? Infinity)) || 1;
    parts.push(
      marks(
        spots.filter((_, at) => at % every === 0),
        { ...layer, opacity: layer.faint },
      ),
    );
  }
  return parts;
}

/** `x` and `y` each have a `title`, and what `scale` takes. `notes` go under the legend. */
export function chart({ width, x, y, layers: given, notes = [] }) {
  const layers = given.flat(2).filter(Boolean);
  const spanning = layers.filter((layer) => !layer.isExtra);
  const bottom = Math.round(Math.min(Math.max(0.6 * width, 230), 380)) - BELOW;
  const heights = spanning.flatMap((each) => [each.y, each.low, each.high, each.level].flat());
  const up = scale(heights, y, bottom, TOP, 38);
  const left = 30 + Math.max(...up.ticks.map(([, words]) => widthOf(words, 11)), 10);
  const right = width - RIGHT;
  const places = spanning.flatMap((layer) => layer.x ?? layer.upright);
  const across = scale(places, x, left, right, 70);

  const isRule = (layer) => "level" in layer || "upright" in layer;
  const keys = layers
    .filter((each) => each.label)
    .map((each) => ({ isLine: isRule(each), ...each }));
  const remarks = notes.filter(Boolean).map((label) => ({ label }));
  const key = legend([...keys, ...remarks], width, bottom + BELOW + 2);
  // An inner picture clips what leaves the axes.
  const frame = { x: left, y: TOP, width: right - left, height: bottom - TOP };
  const viewBox = Object.values(frame).join(" ");
  return picture(
    width,
    key.bottom,
    xAxis(across, x.title, left, right, TOP, bottom),
    yAxis(up, y.title, left, right, bottom),
    svg(
      "svg",
      { ...frame, viewBox },
      layers.map((layer) => drawLayer(layer, across, up, bottom)),
    ),
    key.parts,
  );
}
