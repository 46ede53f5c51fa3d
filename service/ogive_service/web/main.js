// The course of the page: files, preview, options, a job, its results.

import { json } from "./api.js";
import { byId, count, guarded, words } from "./dom.js";
import { chosen, watchFiles } from "./files.js";
import { askOrThrow, readFiles, shownChannel, upload, watchPreview } from "./preview.js";
import { hideResults, showResults } from "./results.js";

const POLL = { headers: { Prefer: "wait=1" } };

/** Options that do not apply are disabled too, which keeps them out of the request. */
function showOptions() {
  const show = (fieldset, applies) => (fieldset.hidden = fieldset.disabled = !applies);
  for (const fieldset of document.querySelectorAll("[data-operations]")) {
    show(fieldset, fieldset.dataset.operations.split(" ").includes(byId("operation").value));
  }
  show(byId("formula"), byId("model").value === "formula");
  show(
    byId("dose-metric"),
    shownChannel()?.series.some((each) => each.concentration !== null),
  );
}

/** Not before a file has been read, since the server may want a key first. */
async function fillMenus() {
  if (byId("model").length > 1) return;
  const { models, assays } = await json("v1/models");
  for (const [menu, entries] of Object.entries({ model: models, assay: assays })) {
    const items = entries.map(({ name, description }) =>
      Object.assign(new Option(words(name), name), { title: description }),
    );
    byId(menu).replaceChildren(byId(menu).options[0], ...items);
  }
}

function options() {
  const form = byId("analysis");
  const given = [...new FormData(form)].filter(([, value]) => value !== "");
  const typed = (name, value) => (form.elements[name].type === "number" ? Number(value) : value);
  return Object.fromEntries(given.map(([name, value]) => [name, typed(name, value)]));
}

function setRunning(running) {
  for (const id of ["files", "reading", "answer-fields", "operation", "settings"]) {
    byId(id).disabled = running;
  }
  byId("running").hidden = !running;
  byId("cancel").disabled = true;
  byId("progress").removeAttribute("value");
  byId("progress-text").textContent = "Sending…";
}

async function watch(job) {
  const url = `v1/jobs/${job.id}`;
  byId("cancel").onclick = guarded(() => json(`${url}/cancel`, { method: "POST" }));
  byId("cancel").disabled = false;
  byId("cancel").focus();
  while (["queued", "running"].includes(job.status)) {
    const { done, total } = job.progress;
    Object.assign(byId("progress"), { max: total, value: done });
    byId("progress-text").textContent =
      job.status === "queued"
        ? "Waiting for a worker…"
        : `${count(done)} of ${count(total)} series`;
    job = await json(url, POLL);
  }
  return job;
}

async function analyse(event) {
  event.preventDefault();
  const body = upload();
  body.append("options", JSON.stringify(options()));
  hideResults();
  setRunning(true);
  const submission = { method: "POST", body, headers: { Prefer: "respond-async" } };
  const job = await json(`v1/${byId("operation").value}/file`, submission)
    .then(watch)
    .finally(() => setRunning(false))
    .catch(askOrThrow); // an operation may need to know more than the preview did
  if (!job) return;
  byId("preview").open = false;
  await showResults(
    job,
    shownChannel().series.map((each) => each.id),
    chosen("file").name,
  );
}

watchPreview(() => {
  hideResults();
  showOptions();
  byId("settings").disabled = !shownChannel();
  if (shownChannel()) guarded(fillMenus)();
});
watchFiles((field) => {
  if (field === "file") byId("answers").reset();
  return readFiles();
});
byId("analysis").onchange = showOptions;
byId("analysis").onsubmit = guarded(analyse);
showOptions();
