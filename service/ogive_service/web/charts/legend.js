// The key under a picture.

import { svg } from "../core/dom.js";
import { marks, shortened, stroke, text, widthOf } from "./draw.js";
import { GREY, rampColour } from "./looks.js";

const LINE = 19;
const SAMPLE = 26; // the width of a key's line or patch, with its gap
const RAMP_STEPS = 48;

function sample({ fill, opacity, colour, shape, isLine, dash, width = 1.6, isOpen }, x, y) {
  return [
    fill && svg("rect", { x, y: y - 6, width: 20, height: 12, rx: 2, fill, opacity }),
    isLine && stroke(`M${x} ${y}h20`, { colour, dash, width }),
    shape && marks([[x + 10, y]], { colour, shape, isOpen, radius: 3.5 }),
  ];
}

/** Each key has a `label`, and a `fill`, a `shape` or `isLine`. Returns its parts and its bottom. */
export function legend(keys, width, top) {
  let [x, y] = [4, top + LINE / 2];
  const parts = keys.map((key) => {
    const indent = key.fill || key.shape || key.isLine ? SAMPLE : 0;
    const words = shortened(key.label, width - indent - 8);
    const length = indent + widthOf(words);
    if (x > 4 && x + length > width - 4) [x, y] = [4, y + LINE];
    const made = [
      sample(key, x, y),
      text(x + indent, y + 4, words, { fill: indent ? undefined : GREY }),
    ];
    x += length + 16;
    return made;
  });
  return { parts, bottom: keys.length ? y + LINE / 2 + 2 : top };
}

/** `ticks` are pairs of a share of the ramp and its text. */
export function rampLegend(title, ticks, width, top) {
  const [left, length] = [24, Math.min(width - 56, 300)];
  const step = length / RAMP_STEPS;
  const patches = Array.from({ length: RAMP_STEPS }, (_, at) => {
    const fill = rampColour(at / (RAMP_STEPS - 1));
    return svg("rect", { x: left + at * step, y: top + 20, width: step + 0.5, height: 10, fill });
  });
  const numbers = ticks.map(([share, words]) => [
    stroke(`M${left + share * length} ${top + 30}v3`),
    text(left + share * length, top + 45, words, { anchor: "middle", size: 11 }),
  ]);
  return { parts: [text(left, top + 13, title), patches, numbers], bottom: top + 52 };
}
