// Taking files: from a dialog, by a drop anywhere on the page, or as the example.

import { go } from "../core/address.js";
import { blob, guarded, Refusal } from "../core/api.js";
import { changeSetup, NO_SETUP, state, update } from "../core/state.js";
import { replaceMap } from "../map/edits.js";

const EXAMPLE = { file: "example_plate.csv", layout: "example_map.csv" };

/** A copy, so that what is analysed is what was previewed, whatever happens on the disk. */
async function copy(file) {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Refusal(`“${file.name}” could not be opened. Choose a file, not a folder.`);
  });
  return new File([bytes], file.name);
}

function takeData(files) {
  const { setup, job } = state;
  const names = (list) => list.map((file) => file.name).join("/");
  const before = names(setup.files) || job?.provenance.source?.filename;
  const isOther = Boolean(before) && before !== names(files) && before !== files[0].name;
  // The example's map would silently subtract the wrong wells of a real plate.
  const hasExampleMap =
    before === EXAMPLE.file && (setup.layout?.name ?? EXAMPLE.layout) === EXAMPLE.layout;
  if (isOther && hasExampleMap) changeSetup({ layout: null, edits: null });
  changeSetup({ files, reading: isOther ? {} : setup.reading });
  update({ isMapOlder: isOther, undo: [] });
  go({ view: "data" });
}

/** `part` is "file", "layout" or "references". */
export const takeFiles = guarded(async (part, chosen) => {
  const files = await Promise.all([...chosen].map(copy));
  if (!files.length) return;
  if (part === "file") return takeData(files);
  if (part === "references") return changeSetup({ references: files });
  replaceMap({ layout: files[0], edits: null });
  go({ view: "map" });
});

export const loadExample = guarded(async () => {
  const fetched = async (name) => new File([await blob(`web/${name}`)], name);
  const [file, layout] = await Promise.all([EXAMPLE.file, EXAMPLE.layout].map(fetched));
  changeSetup({ ...NO_SETUP, files: [file], layout });
  go({ view: "data", isMapOlder: false, undo: [] });
});

/** A near miss would otherwise make the browser open the file in place of the page. */
export function takeDrops(whenReady) {
  const partUnder = ({ target }) => target.closest?.("[data-part]")?.dataset.part ?? "file";
  const highlight = (part) => {
    for (const zone of document.querySelectorAll("[data-part]")) {
      zone.classList.toggle("over", zone.dataset.part === part);
    }
  };
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragleave = () => highlight(null);
  document.ondragover = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(partUnder(event));
  };
  document.ondrop = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(null);
    const dropped = [partUnder(event), [...event.dataTransfer.files]];
    whenReady.then(() => takeFiles(...dropped));
  };
}
