// Giving the user a file.

import { element } from "./dom.js";
import { isKnown } from "./numbers.js";
import { state } from "./state.js";

const KEPT_MILLISECONDS = 60_000; // for the browser to take a file before it is let go
// Also after a separator, since a spreadsheet may split the cell there.
const FORMULA_START = /(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@])/g;

/** `what` follows the name of the data file. */
export function save(content, what, extension) {
  const source = state.job?.provenance.source?.filename ?? state.setup.files[0]?.name ?? "ogive";
  const name = `${source.replace(/\.[^.]*$/, "")} ${what}`.replace(/[^\p{L}\p{N}]+/gu, "-");
  const href = URL.createObjectURL(content);
  element("a", { href, download: `${name.replace(/-$/, "")}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MILLISECONDS);
}

function cell(value) {
  if (typeof value !== "string") return isKnown(value) ? String(value) : "";
  const text = value.replace(FORMULA_START, "'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function saveCsv(rows, what) {
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  // Without the byte order mark, Excel misreads a unit such as µM.
  save(new Blob(["\ufeff", ...lines], { type: "text/csv" }), what, "csv");
}
