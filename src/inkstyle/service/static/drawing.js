// Drawing a sheet in both panes. All is in the page's own coordinates, inside a group that turns it upright.
import { $, area, svg } from "./dom.js";
import { bullet, letter } from "./lettering.js";
import { flagsOf } from "./words.js";

const drawn = new Map();

/** A word's frames in the scan and in the result, if its sheet is showing. */
export const framesOf = (item) => drawn.get(item)?.frames ?? [];

/** The group in which the scan's coordinates hold. */
export const scanLayer = () => $("scan").firstChild;

function show(root, { width, height, rotation }, children) {
  const shift = { 0: [0, 0], 90: [height, 0], 180: [width, height], 270: [0, width] }[rotation];
  root.setAttribute("viewBox", rotation % 180 ? `0 0 ${height} ${width}` : `0 0 ${width} ${height}`);
  const layer = svg("g", { transform: `translate(${shift}) rotate(${rotation})` });
  for (const child of children) layer.append(child);
  root.replaceChildren(layer);
}

function frame({ word, index, sheet }) {
  const margin = sheet.page.dpi / 72;
  const box = word.box.map((side, position) => side + (position < 2 ? -margin : margin));
  return svg("rect", { ...area(box), rx: margin, class: "word", "data-index": index });
}

function* furnishings(block, page) {
  for (const cell of block.table?.cells ?? []) {
    const [x0, y0, x1, y1] = cell.box;
    const rows = page.rotation % 180 ? `M${x0} ${y0}V${y1}M${x1} ${y0}V${y1}` : `M${x0} ${y0}H${x1}M${x0} ${y1}H${x1}`;
    if (cell.shading) yield svg("rect", { ...area(cell.box), fill: cell.shading });
    if (block.table.rules === "all") yield svg("rect", { ...area(cell.box), class: "rule" });
    if (block.table.rules === "rows") yield svg("path", { d: rows, class: "rule" });
  }
  if (block.picture) {
    const { box, width, height, uri } = block.picture;
    const transform = `translate(${(box[0] + box[2]) / 2} ${(box[1] + box[3]) / 2}) rotate(${-page.rotation})`;
    yield svg("image", { href: uri, x: -width / 2, y: -height / 2, width, height, transform });
  }
  if (block.marker && !block.lines[0].words[0].text.startsWith(block.marker)) yield bullet(block, page);
}

export function draw({ page, image, items }) {
  drawn.clear();
  const print = svg("g", { "aria-hidden": true }, ...page.blocks.flatMap((block) => [...furnishings(block, page)]));
  for (const item of items) {
    const frames = [frame(item), frame(item)];
    frames[1].id = `word-${item.index}`;
    frames[1].setAttribute("role", "option");
    drawn.set(item, { frames, lettering: print.appendChild(svg("g")) });
    redraw(item);
  }
  const size = { width: page.width, height: page.height, preserveAspectRatio: "none" };
  show($("scan"), page, [svg("image", image ? { href: image, ...size } : {}), ...items.map((item) => framesOf(item)[0])]);
  show($("result"), page, [print, ...items.map((item) => framesOf(item)[1])]);
}

export function redraw(item) {
  if (!drawn.has(item)) return;
  const { word, line, block, sheet } = item;
  const { frames, lettering } = drawn.get(item);
  lettering.replaceChildren(letter(word, line, sheet.page, Boolean(block.picture)));
  frames[1].setAttribute("aria-label", [word.text, ...flagsOf(word)].join(", "));
  for (const each of frames) each.classList.toggle("corrected", Boolean(item.isCorrected));
}
