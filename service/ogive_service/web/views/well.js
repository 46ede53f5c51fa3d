// The panel beside the plate: what is selected, its chart, and its numbers.

import { figure } from "../charts/figure.js";
import { BLUE } from "../charts/looks.js";
import { rowChart } from "../charts/rows.js";
import { box, button, card, element, hint, live } from "../core/dom.js";
import { inPageWords, label, withUnit } from "../core/labels.js";
import { counted, distinct, hasAnswer, intervalText, rounded, valueText } from "../core/numbers.js";
import { effect, state } from "../core/state.js";
import { csvButton, estimateColumn, plainTable, textColumn } from "../core/table.js";
import { levelText, metric, selectedWells, titled } from "../job/results.js";
import { contentsText } from "../map/contents.js";
import { exclusionButton } from "../map/tools.js";
import { select } from "../plate/selection.js";
import { crossingText } from "./forecasts.js";
import { groupRow, MEAN_KEY } from "./groups.js";
import { notices } from "./notices.js";
import { wellChart } from "./well_chart.js";

export const describe = (well) => contentsText(well, state.results.job.units?.concentration);

function title() {
  const wells = selectedWells();
  if (wells.length !== 1) return counted(wells.length, "well");
  return [wells[0].id, describe(wells[0])].filter(Boolean).join(" · ");
}

/** A well that was read once has no curve, and is shown beside its replicates. */
function readingChart(wells, width) {
  const name = metric();
  const look = { colour: BLUE };
  const own = wells.map((well) => ({
    name: well.id,
    dots: [{ value: well.metrics[name]?.value, look }],
    estimate: well.metrics[name],
    note: valueText(well.metrics[name]),
  }));
  const groups = distinct(wells.map((well) => well.replicates)).filter((group) => group?.n > 1);
  const rows = [
    ...own,
    ...groups.map((group) => ({ ...groupRow(group, name), name: `All of ${group.name}` })),
  ];
  return rowChart({
    width,
    x: { title: name ? titled(name) : "" },
    rows,
    keys: groups.length
      ? [{ ...MEAN_KEY, label: "A well's interval, or a group's mean ± SD" }]
      : [],
  });
}

function estimates(name, rows) {
  if (!rows.length) return null;
  const columns = [
    textColumn(name, ([text]) => text),
    {
      ...estimateColumn("Value", ([, estimate]) => estimate),
      text: ([, estimate]) => valueText(estimate),
    },
    {
      ...textColumn(`${levelText()} interval`, ([, estimate]) => intervalText(estimate)),
      parts: [],
    },
  ];
  return { columns, rows, table: plainTable(name, columns, rows) };
}

function numbers({ id, metrics, result }) {
  const rowsOf = (names) =>
    names.filter((name) => hasAnswer(metrics[name])).map((name) => [titled(name), metrics[name]]);
  const { headline, metrics: all } = state.results;
  const parameters = Object.entries(result.fit?.parameters ?? {}).map(([name, each]) => [
    `Parameter ${name}`,
    each,
  ]);
  const phases = (result.phases?.[1] ? result.phases : []).flatMap((phase, place) => [
    [withUnit(`Phase ${place + 1}, steepest at`, state.results.job.units?.x), phase.x],
    ...(phase.growth_rate
      ? [[`Phase ${place + 1}, ${titled("growth_rate").toLowerCase()}`, phase.growth_rate]]
      : []),
  ]);
  const main = estimates("Answer", rowsOf(headline));
  const rest = estimates("Estimate", [
    ...rowsOf(all.filter((name) => !headline.includes(name))),
    ...phases,
    ...parameters,
  ]);
  const fit =
    result.fit && `${label(result.fit.model)} fit, R² ${rounded(result.fit.r_squared, 4)}`;
  const rows = [main, rest].flatMap((each) => each?.rows ?? []);
  return {
    main: main?.table,
    rest: [
      fit && hint(fit),
      notices(result.notes, "hint"),
      rest?.table,
      rows.length > 0 &&
        csvButton(
          `${id} estimates`,
          () => (rest ?? main).columns,
          () => rows,
        ),
    ],
  };
}

function verdict(well) {
  const { result } = well;
  const names = distinct([well.verdict, result?.call].filter((name) => name && name !== "ok"));
  const reason = result?.error?.message ?? result?.reason ?? crossingText(well);
  return element(
    "p",
    { id: "verdict" },
    names.length > 0 && element("strong", {}, `${names.map(label).join("; ")}. `),
    inPageWords(reason ?? ""),
  );
}

function actions() {
  const withReplicates = () => {
    const others = selectedWells().flatMap((well) => well.replicates?.wells ?? []);
    // Those that were selected stay last, and so keep the cursor.
    return distinct([...others, ...state.selected].reverse()).reverse();
  };
  const hasMore = () => withReplicates().length > state.selected.length;
  const widen = () =>
    hasMore() && button("Add its replicates", () => select(withReplicates()), { id: "replicates" });
  return box(
    "links",
    exclusionButton(() => state.selected),
    live(widen),
  );
}

function contents() {
  const draw = (width) =>
    (state.results.assay.has_curves ? wellChart : readingChart)(selectedWells(), width);
  const ofOne = (render) =>
    live(() => {
      const [well, other] = selectedWells();
      return well && !other && render(well);
    });
  const more = element(
    "details",
    {},
    element("summary", {}, "All estimates"),
    ofOne((well) => well.result && numbers(well).rest),
  );
  effect(() => (more.hidden = selectedWells().length !== 1), more);
  return [
    figure("Selected wells", draw, { title }),
    ofOne((well) => [
      verdict(well),
      notices(well.result?.warnings),
      well.result && numbers(well).main,
    ]),
    more,
    actions(),
  ];
}

export function wellPanel() {
  const isAny = () => selectedWells().length > 0;
  const made = card(
    "",
    live(() => (isAny() ? contents() : hint("Select a well, or drag over several.")), isAny),
  );
  made.id = "well";
  return made;
}
