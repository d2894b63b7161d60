// Cutting a piece out of the scan, and showing the fonts that it may be in.
import { Refusal, explain, post } from "./api.js";
import { $, area, bar, html, percent, say, svg } from "./dom.js";
import { scanLayer } from "./drawing.js";
import { choose, emit, on, state } from "./state.js";

const SHORTEST_DRAG = 5;
const NAME = "selection.png";
const band = svg("rect", { class: "band" });
let latest = null;

function setTool(isOn) {
  $("font-tool").ariaPressed = isOn;
  $("scan").classList.toggle("cutting", isOn);
}

function showBand(box) {
  for (const pair of Object.entries(area(box))) band.setAttribute(...pair);
  scanLayer().append(band);
}

function showMessage(text, isBad = false) {
  $("matches").replaceChildren();
  say($("font-verdict"), text, isBad);
}

/** Upright, and in the image's own pixels, of which a large page has fewer than its boxes count. */
async function cut({ page, image }, box) {
  if (!image) throw new Refusal("This page has no picture to look at.");
  const bitmap = Object.assign(new Image(), { src: image });
  await bitmap.decode();
  const { x, y, width, height } = area(box.map((side) => Math.round((side * bitmap.width) / page.width)));
  if (!width || !height) throw new Refusal("Drag a box round some text.");
  const canvas = html("canvas", page.rotation % 180 ? { width: height, height: width } : { width, height });
  const pen = canvas.getContext("2d");
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.rotate((page.rotation * Math.PI) / 180);
  pen.drawImage(bitmap, x, y, width, height, -width / 2, -height / 2, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function whereFrom(source) {
  if (!/^https:\/\//i.test(source) || !URL.canParse(source)) return source;
  return html("a", { href: source, target: "_blank", rel: "noopener noreferrer" }, `Get it at ${new URL(source).hostname}`);
}

function entry({ family, style, score, licence, source, stand_ins }) {
  return html(
    "li",
    {},
    html("p", {}, html("span", {}, html("strong", {}, family), ` ${style}`), html("span", {}, score < 0.005 ? "<1%" : percent(score))),
    bar(score),
    html("p", { class: "quiet" }, whereFrom(source), source && licence ? " · " : "", licence),
    ...(stand_ins.length ? [html("p", { class: "quiet" }, `Looks the same: ${stand_ins.slice(0, 3).join(", ")}`)] : []),
  );
}

async function identify(wanted) {
  const { sheet } = state;
  const box = wanted.map((side, index) => Math.min(Math.max(side, 0), index % 2 ? sheet.page.height : sheet.page.width));
  emit("panel", "font");
  const request = (latest = {});
  showBand(box);
  showMessage("Comparing it with the catalogue…");
  try {
    const cutting = await cut(sheet, box);
    URL.revokeObjectURL($("cutting").src);
    Object.assign($("cutting"), { src: URL.createObjectURL(cutting), hidden: false });
    const found = await (await post("font", { file: new File([cutting], NAME) })).json();
    if (request !== latest) return;
    showMessage(found.known ? "The likeliest fonts:" : "It is probably in no font of the catalogue. These come nearest:");
    $("matches").append(...found.matches.map(entry));
  } catch (error) {
    if (request === latest) showMessage(explain(error).replace(`${NAME}: `, "That did not work: "), true);
  }
}

/** The chosen word and its neighbours in the same font, as more letters give a surer answer. */
function boxOfPhrase({ word, line, sheet }) {
  const isAlike = (other) => other && ["font", "size", "bold", "italic"].every((name) => other.style[name] === word.style[name]);
  let [first, last] = Array(2).fill(line.words.indexOf(word));
  while (isAlike(line.words[first - 1])) first--;
  while (isAlike(line.words[last + 1])) last++;
  const margin = (0.2 * (word.style.size ?? 10) * sheet.page.dpi) / 72;
  const sides = (index) => line.words.slice(first, last + 1).map(({ box }) => box[index]);
  return [0, 1, 2, 3].map((index) => (index < 2 ? Math.min(...sides(index)) - margin : Math.max(...sides(index)) + margin));
}

/** A mouse may always drag. A finger needs the tool, as it would otherwise scroll. */
function drag(down) {
  if (down.button || (down.pointerType === "touch" && $("font-tool").ariaPressed !== "true")) return;
  const onPage = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(scanLayer().getScreenCTM().inverse());
  const start = onPage(down);
  const listening = new AbortController();
  const listen = (name, listener) => addEventListener(name, listener, { signal: listening.signal });
  let box = null;
  listen("pointermove", (event) => {
    if (!box && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < SHORTEST_DRAG) return;
    const { x, y } = onPage(event);
    setTool(true);
    showBand((box = [Math.min(start.x, x), Math.min(start.y, y), Math.max(start.x, x), Math.max(start.y, y)]));
  });
  listen("pointercancel", () => listening.abort());
  listen("pointerup", () => {
    listening.abort();
    if (box) identify(box);
  });
}

$("scan").addEventListener("pointerdown", drag);
$("scan").addEventListener("dragstart", (event) => event.preventDefault());
$("font-tool").onclick = () => {
  const wasOn = $("font-tool").ariaPressed === "true";
  choose(null);
  if (wasOn) return;
  setTool(true);
  emit("panel", "font");
  showMessage("Drag a box round some text in the scan. Or choose a word in the result, and ask “Which font is this?”");
};
$("word-font").onclick = () => {
  identify(boxOfPhrase(state.item));
  $("about-font").focus();
};
on("panel", (subject) => {
  $("cutting").hidden = true;
  if (subject === "font") return;
  latest = null;
  band.remove();
  setTool(false);
});
