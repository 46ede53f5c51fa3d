// Each group against the control, and the job's other conclusions that are plain tables.

import { figure } from "../charts/figure.js";
import { rowChart } from "../charts/rows.js";
import { menu, switches } from "../core/controls.js";
import { box, card, hint, live } from "../core/dom.js";
import { label, lowerLabel } from "../core/labels.js";
import { distinct, isKnown, rounded } from "../core/numbers.js";
import { state, update } from "../core/state.js";
import { dataTable, estimateColumn, filled, numberColumn, textColumn } from "../core/table.js";
import { levelText, titled } from "../job/results.js";

const SIGNIFICANT = 0.05;
const CONTRASTS = [
  ["difference", "Difference"],
  ["ratio", "Ratio"],
];

const conclusions = (name) => state.results.job.plate?.[name] ?? [];
const jointFit = () => state.results.job.joint_fit;

export const hasConclusions = () =>
  Boolean(jointFit()) || ["quality", "expression"].some((name) => conclusions(name).length);

const pText = (p) => rounded(p, 2) + (isKnown(p) && p < SIGNIFICANT ? " *" : "");
const factorsText = (each) =>
  Object.entries(each.factors)
    .map((pair) => pair.join(" "))
    .join(", ");

const byP = (a, b) => (a.adjusted_p_value ?? 2) - (b.adjusted_p_value ?? 2);

const NAME = textColumn("Group", (each) => each.name);
const RATIO = estimateColumn("Ratio", (each) => each.ratio);
const ADJUSTED = numberColumn("Adjusted p", (each) => each.adjusted_p_value, pText);

const EXPRESSION = [
  textColumn("Sample", (each) => each.sample),
  numberColumn("Concentration", (each) => each.concentration),
  textColumn("Factors", factorsText),
  textColumn("Target", (each) => each.target),
  RATIO,
  numberColumn("Efficiency", (each) => each.efficiency),
];
const QUALITY = [
  textColumn("Plate", (each) => each.plate),
  numberColumn("Z′", (each) => each.z_prime),
  numberColumn("Signal to background", (each) => each.signal_to_background),
  textColumn("Negative controls against", (each) => label(each.against)),
];

export function comparisonFindings() {
  const [first] = conclusions("comparisons");
  const plain = (title, columns, rows) =>
    rows.length > 0 && { title, columns: filled(columns, rows), rows, view: "groups" };
  return [
    plain("Relative expression", EXPRESSION, conclusions("expression")),
    first &&
      plain(
        `${label(first.metric)} against ${first.control}`,
        [NAME, RATIO, ADJUSTED],
        conclusions("comparisons")
          .filter((each) => each.metric === first.metric)
          .sort(byP),
      ),
    plain("Quality", QUALITY.slice(0, 3), conclusions("quality")),
  ].filter(Boolean);
}

export function comparisonCards() {
  const all = conclusions("comparisons");
  if (!all.length) return null;
  const names = distinct(all.map((each) => each.metric));
  const name = () => (names.includes(state.metric) ? state.metric : names[0]);
  const draw = (width) => {
    const isRatio = state.contrast === "ratio";
    const row = (each) => ({
      name: each.name,
      estimate: each[state.contrast],
      note: isKnown(each.adjusted_p_value) ? `p = ${pText(each.adjusted_p_value)}` : "no test",
    });
    return rowChart({
      width,
      x: {
        title: isRatio
          ? `Ratio of ${lowerLabel(name())}`
          : `Difference in ${lowerLabel(name())}${titled(name()).slice(label(name()).length)}`,
      },
      rows: all.filter((each) => each.metric === name()).map(row),
      reference: isRatio ? 1 : 0,
      keys: [
        { label: `With its ${levelText()} interval`, shape: "diamond", isLine: true },
        { label: `p is adjusted; * is under ${SIGNIFICANT}` },
      ],
    });
  };
  const controls = () => [
    menu(
      "compared",
      "Compare",
      names.map((each) => [each, titled(each)]),
      name(),
      (metric) => update({ metric }),
    ),
    switches("contrast", "Contrast", CONTRASTS, state.contrast, (contrast) => update({ contrast })),
  ];
  const columns = [
    textColumn("Metric", (each) => titled(each.metric)),
    NAME,
    estimateColumn("Difference", (each) => each.difference),
    RATIO,
    numberColumn(
      "p",
      (each) => each.p_value,
      (p) => rounded(p, 2),
    ),
    ADJUSTED,
    textColumn("n", (each) => `${each.n} and ${each.control_n} ${each.unit}s`),
  ];
  return card(
    "",
    box("toolbar", live(controls)),
    figure("Comparison", draw, { title: () => `${label(name())} against ${all[0].control}` }),
    dataTable("Comparisons", columns, all),
    hint(
      "The test is Welch's, or paired by plate, and the adjustment is Holm's. ",
      state.results.assay.name === "growth" && "A culture that does not grow has a rate of 0.",
    ),
  );
}

function expressionChart(width) {
  const row = (each) => ({
    name: [each.target, each.sample, each.concentration, factorsText(each)]
      .filter(Boolean)
      .join(", "),
    estimate: each.ratio,
  });
  return rowChart({
    width,
    x: { title: "Expression over the control's", isLog: true },
    rows: conclusions("expression").map(row),
    reference: 1,
  });
}

function jointTables(joint) {
  const columns = [
    numberColumn("RSS together", (each) => each.rss),
    numberColumn("RSS apart", (each) => each.separate_rss),
    numberColumn("F", (each) => each.f),
    numberColumn("p that they are shared", (each) => each.p_value, pText),
  ];
  const ratios = Object.entries(joint.ec50_ratios);
  const ratio = [
    textColumn("Series", ([id]) => id),
    estimateColumn(`EC50 over that of ${joint.reference}`, ([, each]) => each),
  ];
  return card(
    "",
    dataTable("Joint fit", columns, [joint]),
    ratios.length > 0 && dataTable("EC50 ratios", ratio, ratios),
  );
}

export function otherConclusions() {
  const [expression, quality] = ["expression", "quality"].map(conclusions);
  return [
    expression.length > 0 &&
      card(
        "",
        figure("Relative expression", expressionChart),
        dataTable("Expression", filled(EXPRESSION, expression), expression),
      ),
    quality.length > 0 && card("", dataTable("Quality", filled(QUALITY, quality), quality)),
    jointFit() && jointTables(jointFit()),
  ];
}
