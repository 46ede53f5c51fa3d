// Controls that several views share.

import { menu, SCALES, switches } from "../core/controls.js";
import { state, update } from "../core/state.js";
import { titled } from "../job/results.js";

export function metricMenu(names, value, changes) {
  const choices = names.map((name) => [name, titled(name)]);
  return (
    names.length > 0 &&
    menu("metric", "Metric", choices, value, (metric) => update({ metric, ...changes }))
  );
}

export const curveScale = () =>
  switches("scale", "Scale of the readings", SCALES, state.curveScale, (curveScale) =>
    update({ curveScale }),
  );
