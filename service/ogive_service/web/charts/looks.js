// Colours, and the shapes and dashes that tell the same things apart without them.

export const [INK, GREY, PALE] = ["#1f2933", "#59636e", "#d5dade"];
// Okabe and Ito's, which most colour-blind readers can tell apart.
export const [BLUE, RED, GREEN] = ["#0072b2", "#d55e00", "#009e73"];
const COLOURS = [BLUE, RED, GREEN, "#cc79a7", "#c98a00", "#3d9fd6", INK];
const DASHES = [undefined, "7 3", "2 3", "9 3 2 3"];
const TINTS = [
  "#bfdff2",
  "#fbd3b4",
  "#bfe8d6",
  "#f0cfe1",
  "#f7eaa6",
  "#d5d0f0",
  "#dde6b4",
  "#e2d3c5",
];
// It grows darker all the way, so it reads in grey too.
const RAMP = [
  [255, 252, 224],
  [199, 233, 180],
  [110, 198, 190],
  [36, 140, 190],
  [34, 74, 158],
  [8, 29, 88],
];

const polygon = (corners) => (x, y, r) =>
  `M${corners.map(([across, down]) => `${x + across * r} ${y + down * r}`).join("L")}Z`;

/** Each gives the outline of a mark at x and y, of radius r. */
export const SHAPES = {
  circle: (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`,
  triangle: polygon([
    [0, -1.2],
    [1.15, 0.9],
    [-1.15, 0.9],
  ]),
  diamond: polygon([
    [0, -1.25],
    [1.25, 0],
    [0, 1.25],
    [-1.25, 0],
  ]),
  square: (x, y, r) => `M${x - 0.9 * r} ${y - 0.9 * r}h${1.8 * r}v${1.8 * r}h${-1.8 * r}Z`,
  down: polygon([
    [0, 1.2],
    [1.15, -0.9],
    [-1.15, -0.9],
  ]),
  right: polygon([
    [1.2, 0],
    [-0.9, 1.15],
    [-0.9, -1.15],
  ]),
  left: polygon([
    [-1.2, 0],
    [0.9, 1.15],
    [0.9, -1.15],
  ]),
  dash: (x, y, r) => `M${x - r} ${y - 0.3 * r}h${2 * r}v${0.6 * r}h${-2 * r}Z`,
  bar: (x, y, r) => `M${x - 0.2 * r} ${y - 2 * r}h${0.4 * r}v${4 * r}h${-0.4 * r}Z`,
  cross: (x, y, r) => `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`,
};
const MARKS = ["circle", "triangle", "diamond", "square", "down", "right"];

export const pen = (number) => ({
  colour: COLOURS[number % COLOURS.length],
  shape: MARKS[number % MARKS.length],
  dash: DASHES[number % DASHES.length],
});

export const tint = (number) => TINTS[number % TINTS.length];

const USUAL_PENS = { sigmoidal: 0, double_sigmoidal: 1, ambiguous: 2, bell_shaped: 1 };

/** By verdict, for `verdicts` in the order of how common they are. */
export function verdictLooks(verdicts) {
  const taken = new Set(verdicts.map((name) => USUAL_PENS[name]));
  const look = (name) => {
    if (name === "error") return { colour: INK, shape: "cross" };
    if (name === "not_analysed") return { colour: GREY, shape: "bar" };
    if (/^(no_|not_|inactive)/.test(name)) return { colour: "#7b8794", shape: "dash" };
    let number = USUAL_PENS[name];
    if (number === undefined) for (number = 0; taken.has(number);) number++;
    taken.add(number);
    return { ...pen(number), dash: undefined };
  };
  return new Map(verdicts.map((name) => [name, look(name)]));
}

/** For a share from 0 to 1. */
export function rampColour(share) {
  const place = share * (RAMP.length - 1);
  const step = Math.min(Math.floor(place), RAMP.length - 2);
  const mixed = RAMP[step].map((from, at) => from + (RAMP[step + 1][at] - from) * (place - step));
  return `rgb(${mixed.map(Math.round)})`;
}
