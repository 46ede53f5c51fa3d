// From values to places along an axis, with its ticks.

import { extent, rounded } from "../core/numbers.js";

const MARGIN = 0.04;
const ZERO_GAP = 0.13; // of a logarithmic axis, for a dose of 0

function evenTicks(least, most, wanted) {
  const rough = (most - least) / wanted;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((each) => each * unit >= 0.8 * rough);
  const first = Math.ceil(least / step);
  const length = Math.min(Math.floor(most / step) - first + 1, 50);
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(14)));
}

function logTicks(least, most, wanted) {
  const decades = most - least;
  if (decades < 1) return evenTicks(10 ** least, 10 ** most, wanted);
  const digits = 3 * decades <= 1.3 * wanted ? [1, 2, 5] : decades < 2 ? [1, 3] : [1];
  const step = Math.ceil(decades / (1.3 * wanted));
  const ticks = [];
  for (let power = step * Math.floor(least / step); power <= most; power += step) {
    ticks.push(...digits.map((digit) => Number(`${digit}e${power}`)));
  }
  return ticks.filter((tick) => Math.log10(tick) >= least && Math.log10(tick) <= most);
}

/**
 * Spans `values` from the place `start` to the place `end`. On a logarithmic one, what is not
 * positive has no place, except a 0 if it `hasZero`; and `depth` limits how far down it goes.
 */
export function scale(values, { isLog, hasZero, depth = 0 }, start, end, tickRoom) {
  const forward = isLog ? (value) => (value > 0 ? Math.log10(value) : NaN) : (value) => value;
  let [least, most] = extent(values.map((value) => forward(value ?? NaN)));
  if (least > most) [least, most] = [0, 1];
  if (isLog && depth) least = Math.max(least, most + Math.log10(depth));
  const margin = MARGIN * (most - least) || (isLog ? 0.5 : 0.1 * Math.abs(most) || 1);
  [least, most] = [least - margin, most + margin];

  const zero = isLog && hasZero && values.includes(0) ? start + 0.03 * (end - start) : null;
  const from = zero === null ? start : start + ZERO_GAP * (end - start);
  const at = (value) => {
    if (value === 0 && zero !== null) return zero;
    return from + ((forward(value ?? NaN) - least) / (most - least)) * (end - from);
  };
  const wanted = Math.max(Math.abs(end - from) / tickRoom, 3.5);
  const ticks = [
    ...(zero === null ? [] : [0]),
    ...(isLog ? logTicks : evenTicks)(least, most, wanted),
  ];
  return {
    at,
    ticks: ticks.map((value) => [
      at(value),
      isLog && value >= 1e5 ? value.toExponential() : rounded(value, 12),
    ]),
    gap: zero === null ? null : (zero + from) / 2,
  };
}
