// What stands above every view: a problem, a lost connection, progress, or results that are stale.

import { box, button, byId, element, live } from "../core/dom.js";
import { openKeyDialog } from "../core/key.js";
import { count } from "../core/numbers.js";
import { effect, state, update } from "../core/state.js";
import { isOpen } from "../job/follow.js";
import { analyse, cancel } from "../job/submit.js";
import { changesSinceJob } from "../setup/current.js";

const LIST = new Intl.ListFormat("en-GB");

const banner = (id, kind, role, text, ...buttons) =>
  element(
    "div",
    { id, className: `banner ${kind}` },
    element("p", { role }, text),
    box("push", buttons),
  );

function alert() {
  if (state.isLocked) {
    return banner(
      "locked",
      "question",
      "alert",
      "This server shows nothing without a key.",
      button("Enter a key", openKeyDialog, { id: "unlock", className: "primary" }),
    );
  }
  const dismiss = button("Dismiss", () => update({ problem: null }));
  return [
    state.isOffline &&
      banner(
        "offline",
        "notice",
        "alert",
        "The server cannot be reached. The page keeps trying, and a job goes on meanwhile.",
      ),
    state.problem && banner("problem", "fault", "alert", state.problem.message, dismiss),
  ];
}

export const alerts = () => live(alert);

const isWaiting = () =>
  state.isSending || Boolean(state.jobId && !state.results) || isOpen(state.job);

function progress() {
  const bar = element("progress", { "aria-label": "Progress" });
  // It never takes the focus by itself, where a second Enter would press it.
  const stop = button("Cancel", cancel);
  const text = element("span");
  effect(() => {
    const { job, isSending } = state;
    const { done, total } = job?.progress ?? {};
    const words = {
      queued: "Waiting for a worker…",
      running: job && `${count(done)} of ${count(total)} series`,
    };
    text.textContent = isSending ? "Sending…" : (words[job?.status] ?? "Fetching the results…");
    stop.hidden = !isSending && !isOpen(job);
    if (job?.status === "running" && !isSending) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
  }, bar);
  return banner("running", "question", "status", text, bar, stop);
}

function stale() {
  const changes = changesSinceJob();
  const restore = () => {
    update({ setup: state.ran, problem: null, undo: [], isMapOlder: false });
    byId("view").focus({ preventScroll: true });
  };
  return (
    changes.length > 0 &&
    banner(
      "stale",
      "notice",
      "status",
      [
        element("strong", {}, "The results are out of date. "),
        `You have changed ${LIST.format(changes)}.`,
      ],
      button("Analyse again", analyse, { className: "primary" }),
      button("Undo the changes", restore),
    )
  );
}

export const standing = () =>
  box(
    "standing",
    live(() => isWaiting() && progress(), isWaiting),
    live(stale, changesSinceJob),
  );
