// Numbers and estimates, to and from text.

const MOST_DIGITS = 7;
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export const NONE = "–";

export const isKnown = (value) => value !== null && value !== undefined;

/** NaN unless the whole text is one finite number. */
export function parseNumber(text) {
  const value = DECIMAL.test(text.trim()) ? Number(text) : NaN;
  return Number.isFinite(value) ? value : NaN;
}

export const count = (number) => number.toLocaleString("en");

export const counted = (number, noun, plural = `${noun}s`) =>
  `${count(number)} ${number === 1 ? noun : plural}`;

const usualDigits = (value) => (Math.abs(value) < 10 ? 3 : 4);

export function rounded(value, digits = usualDigits(value)) {
  if (!isKnown(value)) return NONE;
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e10)) {
    return Number(value.toPrecision(digits)).toExponential();
  }
  // Never to tens or hundreds, which would blur a time such as 86,412 s.
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/** Enough that the ends of an interval differ. */
function digitsOf({ value, low, high }) {
  const needed = isKnown(low) && high > low ? Math.log10(Math.abs(value) / (high - low)) + 1 : 0;
  return Math.min(Math.max(usualDigits(value), Math.ceil(needed)), MOST_DIGITS);
}

export const hasAnswer = (estimate) => isKnown(estimate?.value ?? estimate?.low ?? estimate?.high);

/** Its value, or else the side on which it lies. */
export function valueText(estimate, digits) {
  if (!hasAnswer(estimate)) return NONE;
  const { value, low, high } = estimate;
  if (isKnown(value)) return rounded(value, digits ?? digitsOf(estimate));
  if (isKnown(low) && isKnown(high)) return `${rounded(low, digits)} to ${rounded(high, digits)}`;
  return isKnown(low) ? `> ${rounded(low, digits)}` : `< ${rounded(high, digits)}`;
}

/** Empty if it adds nothing to `valueText`. */
export function intervalText(estimate) {
  if (!isKnown(estimate?.value) || !isKnown(estimate.low ?? estimate.high)) return "";
  const [low, high] = [estimate.low, estimate.high].map((end) => rounded(end, digitsOf(estimate)));
  if (low === NONE) return `${high} or less`;
  return high === NONE ? `${low} or more` : `${low} to ${high}`;
}

export function estimateText(estimate, unit) {
  const interval = intervalText(estimate);
  const parts = [valueText(estimate), hasAnswer(estimate) && unit, interval && `(${interval})`];
  return parts.filter(Boolean).join(" ");
}

/** Never 0 or 100, since no forecast is that sure. */
export function chanceText(chance) {
  if (!isKnown(chance)) return NONE;
  return chance < 0.01 ? "< 1 %" : chance > 0.99 ? "> 99 %" : `${Math.round(100 * chance)} %`;
}

/** The least and the greatest of those that are numbers; infinite if none is. */
export function extent(...lists) {
  let [least, most] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      if (!Number.isFinite(value)) continue;
      if (value < least) least = value;
      if (value > most) most = value;
    }
  }
  return [least, most];
}

export const rangeText = ([least, most]) =>
  least === most ? rounded(least) : `${rounded(least)} to ${rounded(most)}`;

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return sorted.length ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : null;
}

export const distinct = (values) => [...new Set(values)];
