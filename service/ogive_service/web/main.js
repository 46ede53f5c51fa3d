// Puts the page together. core/state.js holds all that it knows.

import { followAddress, go } from "./core/address.js";
import { guarded, json } from "./core/api.js";
import { byId } from "./core/dom.js";
import { effect, NO_JOB, NO_SETUP, NO_VIEW, state, update } from "./core/state.js";
import { keepDrafts, leaveJob, openJob } from "./job/follow.js";
import { stopSending } from "./job/submit.js";
import { takePastes } from "./map/view.js";
import { takeDrops } from "./setup/files.js";
import { setupPanel } from "./setup/panel.js";
import { followSetup } from "./setup/preview.js";
import { alerts } from "./views/banners.js";
import { frame } from "./views/frame.js";

function startAnew() {
  stopSending();
  leaveJob();
  go({ ...NO_JOB, ...NO_VIEW, setup: NO_SETUP });
  byId("setup").open = true;
  byId("file").focus();
}

const start = guarded(async () => {
  byId("alerts").append(alerts());
  effect(() => (byId("main").hidden = byId("new").hidden = state.isLocked));
  effect(() => {
    const name = state.job?.provenance.source?.filename;
    document.title = name ? `${name} · Ogive` : "Ogive";
  });
  takePastes();
  update({ registry: await json("v1/models") });
  followSetup();
  followAddress((id, looks) => {
    stopSending();
    openJob(id, looks);
  });
  keepDrafts();
  byId("main").append(setupPanel(), frame());
  byId("new").onclick = startAnew;
  byId("skip").onclick = () => byId("view").focus();
});

takeDrops(start());
