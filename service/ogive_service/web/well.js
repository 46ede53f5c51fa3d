// One series: its picture, its reason, its warnings and its numbers.

import { blob, download, json } from "./api.js";
import {
  byId,
  element,
  guarded,
  image,
  interval,
  intervalTitle,
  latest,
  rounded,
  table,
  titled,
  warnings,
  words,
} from "./dom.js";

// A held arrow key passes many wells, and each picture takes the server a while.
const PAUSE_MILLISECONDS = 120;

const nextSignal = latest();

export function clearWell() {
  nextSignal();
  byId("well").replaceChildren();
}

export async function showWell(job, url, id) {
  const signal = nextSignal();
  byId("well").ariaBusy = "true";
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  const query = `?series=${encodeURIComponent(id)}`;
  const failure = (error) => warnings([{ message: `${id}: ${error.message}` }]);
  const parts = await Promise.all(
    [
      blob(`${url}/plot.svg${query}`, { signal }).then((svg) => image(svg, `Plot of ${id}`)),
      json(`${url}/results${query}`, { signal }).then((page) => details(job, page.results[0])),
    ].map((part) => part.catch(failure)),
  );
  signal.throwIfAborted();
  const save = guarded(() => download(`${url}/plot.png${query}`, `${id}.png`));
  const button = element("button", { type: "button", onclick: save }, "Download this plot");
  byId("well").replaceChildren(...parts, element("p", {}, button));
  byId("well").ariaBusy = "false";
}

function details(job, result) {
  if (!result) throw new Error("The job was canceled before this series was analysed.");
  const verdict = words(result.category ?? result.call ?? result.fit?.model ?? result.status);
  const rows = (estimates, title) =>
    Object.entries(estimates ?? {})
      .filter(([, { value, low, high }]) => (value ?? low ?? high) !== null)
      .map(([name, estimate]) => [title(name), rounded(estimate.value), interval(estimate)]);
  const numbers = [
    ...rows({ ...result.metrics, ...result.fit?.metrics, ...(result.quantity && { quantity: result.quantity }) }, (name) => titled(job, name)),
    ...rows(result.distribution?.quantiles, (name) => `quantile ${name}`),
    ...rows(result.fit?.parameters, (name) => `parameter ${name}`),
    ...(result.forecast?.x ?? []).map((x, step) => {
      const { y, low, high } = result.forecast;
      return [
        `at x = ${rounded(x, 6)}`,
        rounded(y[step]),
        interval({ low: low[step], high: high[step] }),
      ];
    }),
  ];
  const reason = result.reason ?? result.error?.message ?? "";
  return element(
    "div",
    {},
    element("p", { id: "verdict" }, element("strong", {}, `${result.id}: ${verdict}. `), reason),
    warnings(result.warnings),
    numbers.length
      ? table(`Estimates of ${result.id}`, ["Estimate", "Value", intervalTitle(job)], numbers)
      : "",
  );
}
