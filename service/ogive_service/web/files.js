// Choosing the readings and the plate map: by dialog, by dropping, or as the example.

import { blob } from "./api.js";
import { byId, guarded } from "./dom.js";

const EXAMPLE = { file: "example_plate.csv", layout: "example_map.csv" };

export const chosen = (field) => byId(field).files[0];
export const allChosen = (field) => [...byId(field).files];

function choose(field, ...files) {
  const transfer = new DataTransfer();
  for (const file of byId(field).multiple ? files : files.slice(0, 1)) transfer.items.add(file);
  byId(field).files = transfer.files;
}

/** Calls `onChange` with "file" or "layout" whenever that has changed. */
export function watchFiles(onChange) {
  let exampleFiles = [];
  const changed = (field) => {
    // The example's map would silently subtract the wrong wells of a real plate.
    const [file, layout] = exampleFiles;
    if (field === "file" && chosen("layout") === layout && chosen("file") !== file)
      choose("layout");
    byId("remove-layout").hidden = !chosen("layout");
    return onChange(field);
  };
  const take = guarded((field, ...files) => {
    choose(field, ...files);
    return changed(field);
  });

  for (const field of Object.keys(EXAMPLE)) byId(field).onchange = guarded(() => changed(field));
  byId("remove-layout").onclick = () => take("layout");
  byId("example").onclick = guarded(async () => {
    for (const [field, name] of Object.entries(EXAMPLE)) {
      choose(field, new File([await blob(`web/${name}`)], name));
    }
    exampleFiles = Object.keys(EXAMPLE).map(chosen);
    await changed("file");
  });

  // The whole page takes a drop, or a near miss would make the browser open the file instead.
  const fieldUnder = (event) => (byId("layout-zone").contains(event.target) ? "layout" : "file");
  const highlight = (field) => {
    for (const each of Object.keys(EXAMPLE)) {
      byId(`${each}-zone`).classList.toggle("over", each === field);
    }
  };
  document.ondragleave = () => highlight(null);
  document.ondragover = (event) => {
    event.preventDefault();
    highlight(fieldUnder(event));
  };
  document.ondrop = (event) => {
    event.preventDefault();
    highlight(null);
    const { files } = event.dataTransfer;
    if (files.length && !byId("files").disabled) take(fieldUnder(event), ...files);
  };
}
