// All that the page knows. Views read it, `update` alone changes it, and whatever read a changed
// value runs again.

/** What a job is made from. */
export const NO_SETUP = {
  files: [],
  layout: null, // the plate map's file
  edits: null, // of the map, as the server takes them
  references: [],
  reading: {}, // how to read the files, as typed
  operation: null, // until the user chooses one
  options: {}, // as typed
};

/** How a job is being looked at. The address holds some of this. */
export const NO_VIEW = {
  view: null,
  selected: [],
  cursor: null, // the well from which the arrow keys move
  anchor: null, // the well from which Shift extends the selection
  metric: null,
  mode: null, // "curves" or "heat"
  curveScale: "linear",
  heatScale: null,
  panel: null,
  isZoomed: false,
  isAdding: false, // whether a tap adds to the selection
  hasAllMetrics: false,
  mapField: "sample",
  responses: null, // the dose responses that are drawn
  standard: 0,
  contrast: "difference",
  tables: {}, // the order and page of each
};

export const NO_JOB = {
  jobId: null,
  job: null,
  ran: null, // the setup that made the job
  input: null, // its wells
  results: null,
  curves: new Map(), // the stored fits that have been fetched
  undo: [],
  isMapOlder: false, // than the data
  problem: null,
};

const values = {
  registry: null,
  isLocked: false, // the server wants a key, and the user has not given one
  isOffline: false,
  setup: NO_SETUP,
  preview: null,
  isReading: false,
  refusal: null, // of the files
  isSending: false,
  recent: null,
  ...NO_JOB,
  ...NO_VIEW,
};

const effects = new Set();
const changed = new Set();
let namesRead = null;

export const state = new Proxy(values, {
  get(_, name) {
    namesRead?.add(name);
    return values[name];
  },
  set: () => false,
});

export function update(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (values[name] === value) continue;
    values[name] = value;
    if (!changed.size) queueMicrotask(flush);
    changed.add(name);
  }
}

export const changeSetup = (changes) =>
  update({ setup: { ...values.setup, ...changes }, problem: null });

function tracking(names, action) {
  const outer = namesRead;
  namesRead = names;
  try {
    return action();
  } finally {
    namesRead = outer;
  }
}

export const untracked = (action) => tracking(null, action);

/** Runs `action` now, and again whenever what it read changes, while `owner` is on the page. */
export function effect(action, owner = document) {
  const run = () => tracking((entry.names = new Set()), action);
  const entry = { owner, run };
  effects.add(entry); // before any that it makes, which it may yet replace
  run();
  return run;
}

/** The same, but only when the value of `key` changes. */
export function whenChanged(key, action, owner) {
  let last;
  effect(() => {
    const now = signature(key());
    if (now !== last) untracked(action);
    last = now;
  }, owner);
}

/** Equal for equal values. A file is known by when it was chosen. */
export const signature = (value) =>
  JSON.stringify([value], (_, each) =>
    each instanceof File ? [each.name, each.size, each.lastModified] : each,
  );

function flush() {
  const names = [...changed];
  changed.clear();
  const focused = document.activeElement;
  for (const entry of [...effects]) {
    if (!entry.owner.isConnected) effects.delete(entry);
    else if (names.some((name) => entry.names.has(name))) attempt(entry.run);
  }
  if (!focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
}

/** One view's failure must not leave the others showing what is no longer so. */
function attempt(run) {
  try {
    run();
  } catch (error) {
    reportError(error);
  }
}
