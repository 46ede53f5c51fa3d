// The tabs, and the view that is open.

import { go } from "../core/address.js";
import { box, button, byId, element, live } from "../core/dom.js";
import { effect, state, whenChanged } from "../core/state.js";
import { mapView } from "../map/view.js";
import { changesSinceJob } from "../setup/current.js";
import { standing } from "./banners.js";
import { hasConclusions } from "./comparisons.js";
import { dataView } from "./data.js";
import { dosesView, hasDoses } from "./doses.js";
import { forecastsView, hasForecasts } from "./forecasts.js";
import { groupsView, hasGroups } from "./groups.js";
import { resultsView } from "./plate.js";
import { recentView } from "./recent.js";
import { hasStandards, standardsView } from "./standards.js";

// Those with `isThere` show a job's results.
const VIEWS = {
  results: { title: "Results", render: resultsView, isThere: () => true },
  groups: { title: "Groups", render: groupsView, isThere: () => hasGroups() || hasConclusions() },
  doses: { title: "Dose responses", render: dosesView, isThere: hasDoses },
  standards: { title: "Standard curves", render: standardsView, isThere: hasStandards },
  forecasts: { title: "Forecasts", render: forecastsView, isThere: hasForecasts },
  map: { title: "Plate map", render: mapView },
  data: { title: "Data", render: dataView },
  recent: { title: "Recent jobs", render: recentView },
};

function available() {
  const isThere = ([name, view]) =>
    !view.isThere || (state.results ? view.isThere() : name === "results" && state.jobId);
  return Object.entries(VIEWS)
    .filter(isThere)
    .map(([name]) => name);
}

const current = () =>
  available().includes(state.view) ? state.view : state.jobId ? "results" : "data";

function tabs() {
  const tab = (name) =>
    button(VIEWS[name].title, () => go({ view: name }), {
      id: `tab-${name}`,
      "aria-current": name === current() ? "page" : undefined,
    });
  return available().map(tab);
}

/** The user who pressed Analyse is taken to the answer, unless they have gone on to other things. */
function announce() {
  const focused = document.activeElement;
  if (
    !state.results ||
    !(
      focused === document.body ||
      focused.id === "run" ||
      !focused.checkVisibility() ||
      !focused.isConnected
    )
  )
    return;
  byId("answer-title")?.focus({ preventScroll: true });
}

export function frame() {
  const showsResults = () => Boolean(VIEWS[current()].isThere);
  const shown = () => [current(), showsResults() && state.results?.job.id];
  const content = live(
    () => (!showsResults() || state.results) && VIEWS[current()].render(),
    shown,
  );
  const view = element("div", { id: "view", tabIndex: -1 }, content);
  effect(
    () => view.classList.toggle("stale", showsResults() && changesSinceJob().length > 0),
    view,
  );
  whenChanged(() => state.results?.job.id, announce, view);
  whenChanged(
    () => [current(), state.jobId],
    () => scrollTo(0, 0),
    view,
  );
  const nav = element(
    "nav",
    { "aria-label": "Views" },
    live(tabs, () => [available(), current()]),
  );
  return box("work", nav, standing(), view);
}
