// A picture that follows the state and its own width, and can be downloaded.

import { guarded } from "../core/api.js";
import { box, button, element, svg } from "../core/dom.js";
import { save } from "../core/download.js";
import { effect } from "../core/state.js";
import { picture, shortened, text } from "./draw.js";

const [MARGIN, TITLE] = [12, 26];
const PNG_SCALE = 3;
const MOST_PIXELS = 16_000; // along a side of a canvas

// So that a picture that is made anew has its size at once, and the page does not jump.
const widths = new Map();

function standalone(drawn, title) {
  const [width, height] = ["width", "height"].map((side) => Number(drawn.getAttribute(side)));
  const size = { width: width + 2 * MARGIN, height: height + 2 * MARGIN + TITLE };
  const whole = picture(
    size.width,
    size.height,
    svg("rect", { ...size, fill: "white" }),
    text(MARGIN, MARGIN + 12, shortened(title, 0.9 * width, 14), { size: 14, "font-weight": 600 }),
    svg("g", { transform: `translate(${MARGIN} ${MARGIN + TITLE})` }, drawn.cloneNode(true)),
  );
  // XML has no place for control characters, which a name from a file may hold.
  const markup = new XMLSerializer().serializeToString(whole).replace(/\p{Cc}/gu, " ");
  return new Blob([markup], { type: "image/svg+xml" });
}

async function rasterised(vector) {
  const image = element("img", { src: URL.createObjectURL(vector) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const factor = Math.min(PNG_SCALE, MOST_PIXELS / Math.max(image.width, image.height));
  const canvas = element("canvas", { width: factor * image.width, height: factor * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/**
 * `draw(width)` gives an SVG element. `name` never changes, but `title()` may. `surround` puts
 * the picture's holder in its place.
 */
export function figure(
  name,
  draw,
  { title = () => name, surround = (holder) => holder, tools } = {},
) {
  const [holder, ruler, caption] = [box("picture"), box("ruler"), element("h3")];
  const redraw = effect(() => {
    holder.replaceChildren(); // lest a failure leave another well's picture under this title
    caption.textContent = title();
    holder.append(draw(widths.get(name) ?? 560));
    holder.firstChild.setAttribute("role", "img");
    holder.firstChild.setAttribute("aria-label", title());
  }, holder);
  const observer = new ResizeObserver(() => {
    if (!ruler.isConnected) return observer.disconnect();
    const width = Math.floor(ruler.getBoundingClientRect().width);
    if (!width || width === widths.get(name)) return;
    widths.set(name, width);
    redraw();
  });
  observer.observe(ruler);

  const download = (format) => {
    const action = guarded(async () => {
      const vector = standalone(holder.firstChild, title());
      save(format === "PNG" ? await rasterised(vector) : vector, title(), format.toLowerCase());
    });
    return button(format, action, {
      className: "quiet",
      "aria-label": `Download ${name} as ${format}`,
    });
  };
  const heading = box(
    "heading",
    caption,
    tools && box("tools", tools),
    box("push", download("PNG"), download("SVG")),
  );
  return element("figure", { "data-name": name }, heading, ruler, surround(holder));
}
