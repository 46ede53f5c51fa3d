// The estimated distributions of the selected samples. One alone stands over its histogram.

import { chart } from "../charts/chart.js";
import { GREY, pen } from "../charts/looks.js";
import { state } from "../core/state.js";
import { yTitle } from "../job/results.js";

const MOST_NAMED = 12;

export function densities(wells, width) {
  const layers = wells.slice(0, MOST_NAMED).map(({ id, result }, place) => {
    if (!result?.distribution) return null;
    const {
      x,
      density,
      normalized_peak: { edges, counts },
    } = result.distribution;
    const total = counts.reduce((sum, each) => sum + each, 0);
    const heights = counts.map((each, at) => each / total / (edges[at + 1] - edges[at]));
    const bars = {
      x: edges.flatMap((edge) => [edge, edge]),
      y: [0, ...heights.flatMap((each) => [each, each]), 0],
    };
    return [
      wells.length === 1 && { ...bars, fill: GREY, opacity: 0.25, label: "Histogram" },
      {
        x,
        y: density,
        isLine: true,
        width: 2,
        ...pen(place),
        mostMarks: 6,
        label: id,
        ...(wells.length === 1 && { shape: undefined }),
      },
    ];
  });
  const notes = [wells.length > MOST_NAMED && `The first ${MOST_NAMED} of ${wells.length}`];
  return chart({
    width,
    x: { title: yTitle() },
    y: { title: "Density", isLog: state.curveScale === "log", depth: 1e-3 },
    layers,
    notes,
  });
}
