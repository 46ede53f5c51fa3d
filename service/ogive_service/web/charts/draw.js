// Strokes, marks and text. They are styled by attributes, so that a download looks the same.

import { svg } from "../core/dom.js";
import { INK, SHAPES } from "./looks.js";

export const SIZE = 12;
const FONT = "Inter, system-ui, sans-serif";

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${SIZE}px ${FONT}`;

export const widthOf = (words, size = SIZE) => (ruler.measureText(words).width * size) / SIZE;

/** Cut in the middle, since names often differ only at their ends. */
export function shortened(words, room, size) {
  const letters = [...words];
  let text = words;
  for (
    let kept = Math.min(letters.length - 1, 120);
    kept > 0 && widthOf(text, size) > room;
    kept--
  ) {
    const head = Math.floor(kept / 2);
    text = [...letters.slice(0, head), "…", ...letters.slice(head - kept)].join("");
  }
  return text;
}

export const picture = (width, height, ...children) =>
  svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT, "font-size": SIZE },
    ...children,
  );

export const tenth = (value) => Math.round(10 * value) / 10;

export const text = (x, y, words, { anchor, size, fill = INK, ...rest } = {}) =>
  svg(
    "text",
    { x: tenth(x), y: tenth(y), "text-anchor": anchor, "font-size": size, fill, ...rest },
    words,
  );

export const stroke = (d, { colour = INK, width = 1, dash, opacity } = {}) =>
  svg("path", {
    d,
    fill: "none",
    stroke: colour,
    "stroke-width": width,
    "stroke-dasharray": dash,
    "stroke-linejoin": "round",
    opacity,
  });

export const area = (d, fill, opacity) => svg("path", { d, fill, opacity });

/** `spots` are pairs of x and y. */
export function marks(spots, { colour = INK, shape = "circle", radius = 3, isOpen, opacity } = {}) {
  const d = spots.map(([x, y]) => SHAPES[shape](tenth(x), tenth(y), radius)).join("");
  if (!isOpen && shape !== "cross") return area(d, colour, opacity);
  return svg("path", {
    d,
    fill: "white",
    stroke: colour,
    "stroke-width": Math.min(radius / 2, 1.4),
  });
}

/** The pen is lifted where a place is not a number. */
export function through(xs, ys) {
  let [d, command] = ["", "M"];
  for (let at = 0; at < xs.length; at++) {
    const isThere = Number.isFinite(xs[at] + ys[at]);
    if (isThere) d += `${command}${tenth(xs[at])} ${tenth(ys[at])}`;
    command = isThere ? "L" : "M";
  }
  return d;
}

/** A long series as its ends and the extremes of each stretch, so that no spike is lost. */
export function thinned({ x, y }, stretches) {
  if (x.length <= 2 * stretches) return { x, y };
  const kept = new Set([0]);
  const length = Math.ceil(x.length / stretches);
  for (let start = 0; start < x.length; start += length) {
    let [low, high] = [start, start];
    for (let at = start; at < Math.min(start + length, x.length); at++) {
      if (y[at] < y[low]) low = at;
      if (y[at] > y[high]) high = at;
    }
    kept.add(Math.min(low, high)).add(Math.max(low, high));
  }
  const places = [...kept.add(x.length - 1)];
  return { x: places.map((at) => x[at]), y: places.map((at) => y[at]) };
}
