// Draws the wells of a plate. What shares a colour is one path, since there may be thousands.

import { area, marks, shortened, stroke, text, thinned, through, widthOf } from "../charts/draw.js";
import { GREY, INK } from "../charts/looks.js";

const LINES_PER_PATH = 48; // one path across a whole plate is slow to fill
const LINE = 13; // of text, in pixels
export const NUMBERED = 44; // the width from which a well has room for a curve and a number
const ROLE_SHAPES = {
  blank: "square",
  negative: "down",
  positive: "triangle",
  standard: "diamond",
};

export const roleLook = (role) => ({
  shape: ROLE_SHAPES[role] ?? "circle",
  isOpen: true,
  colour: INK,
});

/** Collects what is to be drawn, in three layers, with one path for each look. */
function batcher() {
  const layers = [
    [new Map(), (items, { fill }) => area(items.join(""), fill)],
    [new Map(), (items, look) => stroke(items.join(""), look)],
    [new Map(), marks],
  ];
  const [fill, line, mark] = layers.map(([batches]) => (look, item) => {
    const key = Object.values(look).join();
    if (!batches.has(key)) batches.set(key, [[], look]);
    batches.get(key)[0].push(item);
  });
  const paths = () =>
    layers.map(([batches, draw]) => [...batches.values()].map((each) => draw(...each)));
  return { fill, line, mark, paths };
}

export const outline = ({ x, y, w, h }, inset) =>
  `M${x + inset} ${y + inset}h${w - 2 * inset}v${h - 2 * inset}h${2 * inset - w}Z`;

/** Between the lines that its name and its number take. */
function sketch({ x, y, w, h, isNamed }, line, place, hasNumbers) {
  const top = y + (isNamed || hasNumbers ? LINE + 1 : 0.1 * h + 1);
  const foot = y + h - (isNamed && hasNumbers ? LINE + 1 : 0.08 * h + 0.5);
  const few = thinned(line, Math.ceil(w / 2));
  return through(
    few.x.map((each) => x + w * (0.08 + 0.84 * place.x(each))),
    few.y.map((each) => foot - (foot - top) * place.y(each)),
  );
}

/** The first text that fits, or else the best one cut short if there is room for that. */
function wording(texts, room, size) {
  const fitting = texts.find((words) => widthOf(words, size) <= room);
  return fitting === texts[0] || room < 60 ? fitting : shortened(texts[0], room, size);
}

function numberBeside({ x, y, w, h, isNamed, well }, { texts }) {
  const right = x + w - (isNamed || well.role === "sample" ? 3 : 12);
  const words = wording(texts(), right - x - (isNamed ? 3 : 11), 9.5);
  return (
    words && text(right, isNamed ? y + h - 4 : y + LINE - 2, words, { anchor: "end", size: 9.5 })
  );
}

function wordsInside({ x, y, w, h, isNamed }, look) {
  const size = Math.min(Math.max(w / 4.6, 8.5), 12);
  // Numbers of unequal lengths would leave a patchwork of digits and dots.
  const hasRoom = w >= 24 || look.share === undefined;
  const words = hasRoom && wording(look.texts?.() ?? [], w - 2, size);
  const middle = y + h / 2 + size / 3 + (isNamed ? 5 : 1);
  return words && text(x + w / 2, middle, words, { anchor: "middle", size, fill: look.ink });
}

function addSigns(batch, { x, y, w, h, well }, { shape, colour, ink }) {
  const radius = Math.min(w / 10, 3);
  const inset = 2 * radius + 1;
  if (shape) batch.mark({ colour, shape, radius }, [x + inset, y + inset]);
  if (well.role !== "sample")
    batch.mark({ ...roleLook(well.role), radius }, [x + w - inset, y + inset]);
  if (well.excluded) batch.line({ colour: ink }, `M${x} ${y}l${w} ${h}m0 ${-h}l${-w} ${h}`);
}

/**
 * `painter.cell(well)` gives its `fill` and `ink`, and any of: `texts()`, from the best to the
 * shortest; `lines`, which `painter.place` scales; a corner `shape`; and a `share` from 0 to 1,
 * which is drawn as a dot if no text fits.
 */
export function drawCells(cells, painter) {
  const batch = batcher();
  const texts = cells.map((cell, place) => {
    const { x, y, w, h } = cell;
    const look = painter.cell(cell.well);
    batch.fill({ fill: look.fill }, outline(cell, w < 24 ? 0.5 : 1));
    const hasNumbers = w >= NUMBERED && painter.hasNumbers;
    for (const line of look.lines ?? []) {
      const pen = {
        colour: line.colour,
        dash: line.dash,
        width: w < 24 ? 1 : 1.4,
        part: Math.floor(place / LINES_PER_PATH),
      };
      batch.line(pen, sketch(cell, line, painter.place, hasNumbers));
    }
    addSigns(batch, cell, look);
    const written = look.lines ? hasNumbers && numberBeside(cell, look) : wordsInside(cell, look);
    if (!written && look.share !== undefined) {
      const radius = Math.round(1 + 0.4 * h * look.share) / 2;
      batch.mark({ colour: look.ink, radius }, [x + w / 2, y + h / 2]);
    }
    const lettering = { anchor: "middle", size: 9.5, fill: look.ink, class: "name" };
    return [
      written,
      cell.isNamed && text(x + w / 2, y + LINE - 2, shortened(cell.name, w - 25, 9.5), lettering),
    ];
  });
  return [batch.paths(), texts];
}

export function drawHeads({ heads, titles, width }) {
  const head = ({ text: words, x, y, w, h }) => {
    const size = Math.min(w, h) < 15 ? 8 : Math.min(w, h) < 18 ? 9 : 11;
    return text(x + w / 2, y + h / 2 + size / 3, words, {
      anchor: "middle",
      size,
      fill: GREY,
      class: "head",
    });
  };
  return [
    heads.map(head),
    titles.map((title) =>
      text(2, title.y, shortened(title.text, width - 20), { "font-weight": 600 }),
    ),
  ];
}
