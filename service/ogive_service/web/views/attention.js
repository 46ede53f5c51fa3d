// All that needs a second look, with a way to the wells concerned.

import { box, button, byId, element } from "../core/dom.js";
import { inPageWords, label } from "../core/labels.js";
import { counted } from "../core/numbers.js";
import { state } from "../core/state.js";
import { select } from "../plate/selection.js";
import { worthShowing } from "./notices.js";

const MOST_OPEN = 3;

/** One item for each code, with the first message as its example. */
function gathered(things, noticesOf, noun) {
  const pairs = things.flatMap((thing) =>
    worthShowing(noticesOf(thing)).map((notice) => ({ thing, notice })),
  );
  return [...Map.groupBy(pairs, ({ notice }) => notice.code)].map(([code, own]) => {
    const [{ thing, notice }] = own;
    const name = thing.id ?? thing.name;
    const isAlike = own.every((each) => each.notice.message === notice.message);
    return {
      title: `${label(code)}, in ${own.length > 1 ? counted(own.length, noun) : name || `one ${noun}`}`,
      message: (isAlike ? "" : `As in ${name}: `) + inPageWords(notice.message),
      ids: own.flatMap((each) => each.thing.id ?? each.thing.wells),
    };
  });
}

function items() {
  const { job, wells, groups } = state.results;
  const failed = ({ role, n, wells_without_growth: ids = [] }) =>
    role !== "blank" && ids.length < n ? ids : [];
  const concerned = {
    odd_replicates: groups.flatMap((group) => group.odd_wells ?? []),
    partial_growth: groups.flatMap(failed),
  };
  const general = worthShowing([...(job.plate?.warnings ?? []), ...job.warnings]).map((each) => ({
    message: inPageWords(each.message),
    ids: concerned[each.code] ?? [],
  }));
  const ambiguous = ({ result }) =>
    result?.category === "ambiguous" && [{ code: "ambiguous_shape", message: result.reason }];
  return [
    ...gathered(wells, ({ result }) => [result?.error], "well"),
    ...general,
    ...gathered(wells, ({ result }) => result?.warnings, "well"),
    ...gathered(
      job.plate?.dose_responses ?? [],
      (each) => [each.error, ...each.warnings],
      "dose response",
    ),
    ...gathered(wells, (well) => ambiguous(well) || [], "well"),
  ];
}

function line({ title, message, ids }) {
  const show = () => {
    select([...new Set(ids)]);
    byId("plate").focus();
    byId("plate").scrollIntoView({ block: "nearest" });
  };
  const way =
    ids.length > 0 &&
    button(ids.length > 1 ? "Select them" : "Select it", show, { className: "link" });
  return element("li", {}, title && element("strong", {}, `${title}. `), `${message} `, way);
}

export function attention() {
  const lines = items().map(line);
  if (!lines.length)
    return element("p", { id: "attention", className: "clear" }, "✓ There are no warnings.");
  const rest = lines.splice(lines.length > MOST_OPEN + 1 ? MOST_OPEN : lines.length);
  const more = element("summary", {}, `${rest.length} more`);
  const made = box(
    "attention",
    element("h3", {}, "Needs attention"),
    element("ul", {}, lines),
    rest.length > 0 && element("details", {}, more, element("ul", {}, rest)),
  );
  made.id = "attention";
  return made;
}
