// Draws the wells of a plate. What shares a colour is one path, since there may be thousands.

import { area, marks, shortened, stroke, text, thinned, through, widthOf } from "../charts/draw.js";
import { GREY, INK } from "../charts/looks.js";

const LINES_PER_PATH = 48; // one path across a whole plate is slow to fill
export const NUMBERED = 40; // the width from which a well has room for a curve and a number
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

/** The first of a look's texts that fits, or else the first cut short if there is room for that. */
function wording({ texts = [] }, room, size) {
  const fitting = texts.find((words) => widthOf(words, size) <= room);
  if (fitting === texts[0] || room < 60) return fitting;
  return shortened(texts[0], room, size);
}

function sketch({ x, y, w, h, isNamed }, line, place) {
  const top = isNamed ? 16 : 0.1 * h + 1;
  const few = thinned(line, Math.ceil(w / 2));
  return through(
    few.x.map((each) => x + w * (0.08 + 0.84 * place.x(each))),
    few.y.map((each) => y + 0.9 * h - (0.9 * h - top) * place.y(each)),
  );
}

/**
 * `painter.cell(well)` gives its `fill` and `ink`, and any of: `texts`, from the best to the
 * shortest; `lines`, which `painter.place` scales; a corner `shape`; and a `share` from 0 to 1,
 * which is drawn as a dot if no text fits.
 */
export function drawCells(cells, painter) {
  const batches = new Map();
  const add = (look, item) => {
    const key = Object.values(look).join();
    if (!batches.has(key)) batches.set(key, [look, []]);
    batches.get(key)[1].push(item);
  };
  const words = [];
  cells.forEach((cell, place) => {
    const { x, y, w, h, well, isNamed } = cell;
    const look = painter.cell(well);
    const gap = w < 24 ? 0.5 : 1;
    add(
      { order: 0, fill: look.fill },
      `M${x + gap} ${y + gap}h${w - 2 * gap}v${h - 2 * gap}h${2 * gap - w}Z`,
    );
    for (const line of look.lines ?? []) {
      const batch = Math.floor(place / LINES_PER_PATH);
      add(
        { order: 1, colour: line.colour, width: w < 24 ? 1 : 1.4, batch },
        sketch(cell, line, painter.place),
      );
    }
    const radius = Math.min(w / 10, 3);
    if (look.shape)
      add({ order: 2, colour: look.colour, shape: look.shape, radius }, [
        x + 2 * radius + 1,
        y + 2 * radius + 1,
      ]);
    if (well.role !== "sample")
      add({ order: 2, ...roleLook(well.role), radius }, [
        x + w - 2 * radius - 1,
        y + 2 * radius + 1,
      ]);
    if (well.excluded)
      add(
        { order: 1, colour: look.ink, width: 1 },
        `M${x + 2} ${y + 2}l${w - 4} ${h - 4}m0 ${4 - h}l${4 - w} ${h - 4}`,
      );

    const size = Math.min(Math.max(w / 4.6, 8.5), look.lines ? 10 : 12);
    const written =
      w >= (look.lines ? NUMBERED : look.share === undefined ? 12 : 22) &&
      wording(look, w - 4, size);
    if (isNamed)
      words.push(
        text(x + w / 2, y + 12, shortened(cell.name, w - 22, 9.5), {
          anchor: "middle",
          size: 9.5,
          fill: look.ink,
        }),
      );
    if (written && look.lines) {
      const spot =
        painter.corner === "left" ? [x + 4, y + (isNamed ? 26 : 21)] : [x + w - 4, y + h - 5];
      const halo = { stroke: look.fill, "stroke-width": 3, "paint-order": "stroke" };
      words.push(
        text(...spot, written, {
          anchor: painter.corner === "left" ? "start" : "end",
          size,
          ...halo,
        }),
      );
    } else if (written) {
      words.push(
        text(x + w / 2, y + h / 2 + size / 3 + (isNamed ? 5 : 1), written, {
          anchor: "middle",
          size,
          fill: look.ink,
        }),
      );
    } else if (look.share !== undefined) {
      const dot = Math.round(2 * (0.5 + look.share * 0.2 * h)) / 2;
      add({ order: 2, colour: look.ink, radius: dot }, [x + w / 2, y + h / 2]);
    }
  });
  const draw = [
    (look, items) => area(items.join(""), look.fill),
    (look, items) => stroke(items.join(""), look),
    (look, items) => marks(items, look),
  ];
  const ordered = [...batches.values()].sort(([a], [b]) => a.order - b.order);
  return [ordered.map(([look, items]) => draw[look.order](look, items)), words];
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
