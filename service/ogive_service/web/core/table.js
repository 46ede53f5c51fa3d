// A table that can be sorted, paged and downloaded.
//
// A column is {title, value}, and may have `text` for what is shown, `isNumber`, and `parts` for
// the columns that take its place in the CSV. Rows with `picking` can be selected.

import { box, button, element, live } from "./dom.js";
import { saveCsv } from "./download.js";
import { count, intervalText, isKnown, rounded, valueText } from "./numbers.js";
import { linkRows } from "./rows.js";
import { effect, state, update } from "./state.js";

const [MOST_UNPAGED, PAGE] = [200, 48]; // rows
const FOLLOW_MILLISECONDS = 150;
const LONG_CELL = 48; // characters, beyond which a cell may wrap
const ORDER = new Intl.Collator("en", { numeric: true });

export const textColumn = (title, value) => ({ title, value });

export const numberColumn = (title, value, format = rounded) => ({
  title,
  value,
  text: (row) => format(value(row)),
  isNumber: true,
});

export const estimateColumn = (title, estimate) => ({
  title,
  value: (row) => estimate(row)?.value ?? estimate(row)?.low ?? estimate(row)?.high,
  text(row) {
    const interval = intervalText(estimate(row));
    return [valueText(estimate(row)), interval && element("small", {}, ` (${interval})`)];
  },
  isNumber: true,
  parts: ["value", "low", "high"].map((part) =>
    textColumn(part === "value" ? title : `${title}, ${part}`, (row) => estimate(row)?.[part]),
  ),
});

const isFilled = (value) => isKnown(value) && value !== "";

/** Without those in which no row has anything. */
export const filled = (columns, rows) =>
  columns.filter((column) => column && rows.some((row) => isFilled(column.value(row))));

/** Empty cells come last either way. */
function sorted(rows, column, sign) {
  if (!column) return rows;
  const compare = ([a], [b]) => {
    if (!isFilled(a) || !isFilled(b)) return isFilled(b) - isFilled(a);
    return sign * (typeof a === "number" && typeof b === "number" ? a - b : ORDER.compare(a, b));
  };
  return rows
    .map((row) => [column.value(row), row])
    .sort(compare)
    .map(([, row]) => row);
}

function cell(column, row) {
  const content = column.text?.(row) ?? String(column.value(row) ?? "");
  const isLong = typeof content === "string" && content.length > LONG_CELL;
  return element("td", { className: column.isNumber ? "number" : isLong ? "long" : "" }, content);
}

/** For a few rows that need no sorting. */
export function plainTable(name, columns, rows) {
  const heads = columns.map(({ title, isNumber }) =>
    element("th", { scope: "col", className: isNumber ? "number" : "" }, title),
  );
  const lines = rows.map((row) => element("tr", {}, ...columns.map((each) => cell(each, row))));
  return scroller(name, frame(name, heads, lines));
}

const frame = (name, heads, lines) =>
  element(
    "table",
    { "aria-label": name },
    element("thead", {}, element("tr", {}, heads)),
    element("tbody", {}, lines),
  );

const scroller = (name, content) =>
  element("div", { className: "scroll", tabIndex: 0, role: "group", "aria-label": name }, content);

export function csvButton(name, columns, rows) {
  const download = () => {
    const parts = columns().flatMap((column) => column.parts ?? column);
    const lines = rows().map((row) => parts.map((part) => part.value(row)));
    saveCsv([parts.map((part) => part.title), ...lines], name);
  };
  return button("CSV", download, { className: "quiet", "aria-label": `Download ${name} as CSV` });
}

/**
 * `columns` may be a function, which is called again when what it read changes. `picking` has
 * `keyOf(row)`, `picked()` for the keys that are selected, and `pick(key, event, orderedKeys)`.
 * If it `isToggling`, the arrow keys only move, and Space or Enter picks.
 */
export function dataTable(name, columns, rows, { picking, tools } = {}) {
  const columnsNow = typeof columns === "function" ? columns : () => columns;
  const look = () => ({ sign: 1, page: 0, ...state.tables[name] });
  const change = (to) => update({ tables: { ...state.tables, [name]: { ...look(), ...to } } });
  const size = rows.length > MOST_UNPAGED ? PAGE : MOST_UNPAGED;
  const lastPage = Math.max(Math.ceil(rows.length / size) - 1, 0);
  const page = () => Math.min(look().page, lastPage);
  const turn = (step) => change({ page: Math.min(Math.max(page() + step, 0), lastPage) });
  let ordered = rows;
  let timer;

  const heading = ({ title, isNumber }, place) => {
    const { by, sign } = look();
    const sort = () => change({ by: title, sign: by === title ? -sign : 1, page: 0 });
    const order = by === title ? (sign > 0 ? "ascending" : "descending") : undefined;
    const properties = { scope: "col", className: isNumber ? "number" : "", "aria-sort": order };
    return element("th", properties, button(title, sort, { id: `${name}-heading-${place}` }));
  };
  const body = live(() => {
    const shown = columnsNow();
    const column = shown.find(({ title }) => title === look().by);
    ordered = sorted(rows, column, look().sign);
    const own = ordered.slice(page() * size, (page() + 1) * size);
    const lines = own.map((row) => element("tr", {}, ...shown.map((each) => cell(each, row))));
    const table = frame(name, shown.map(heading), lines);
    if (picking)
      linkRows(name, table, own.map(picking.keyOf), ordered.map(picking.keyOf), picking, turn);
    return table;
  });
  if (picking) {
    effect(() => {
      const last = picking.picked().at(-1);
      const place = ordered.findIndex((row) => picking.keyOf(row) === last);
      const wanted = Math.floor(place / size);
      // A moment later, so that the well itself is not kept waiting.
      clearTimeout(timer);
      const follow = () => wanted !== page() && change({ page: wanted });
      if (place >= 0) timer = setTimeout(follow, FOLLOW_MILLISECONDS);
    }, body);
  }
  const turner = (text, step) => button(text, () => turn(step), { className: "quiet" });
  const span = () => `${page() * size + 1} to ${Math.min((page() + 1) * size, rows.length)}`;
  const place = live(() => element("small", {}, `${span()} of ${count(rows.length)}`));
  return box(
    "data-table",
    box(
      "heading",
      element("h3", {}, name),
      tools,
      lastPage > 0 && [turner("Previous", -1), place, turner("Next", 1)],
      csvButton(name, columnsNow, () => ordered),
    ),
    scroller(name, body),
  );
}
