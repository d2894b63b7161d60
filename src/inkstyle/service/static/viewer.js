// Turning pages, zooming, and keeping the two panes side by side.
import { plainly } from "./api.js";
import { $, counted, html, percent } from "./dom.js";
import { draw, redraw } from "./drawing.js";
import { on, state, turnTo } from "./state.js";

const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4, 6];
const SOURCES = { pixels: "The picture", pdf: "The PDF's own text", both: "The PDF's text and its pictures" };
const scrollers = [$("scan").parentElement, $("result").parentElement];
let zoom = 1;

export const turnBy = (step) => turnTo(state.sheets[state.sheet.index + step]);

export const zoomBy = (step) => setZoom(ZOOMS[ZOOMS.indexOf(zoom) + step] ?? zoom);

function setZoom(value) {
  const [view] = scrollers;
  const grown = (start, size) => ((start + size / 2) * value) / zoom - size / 2;
  const middle = [grown(view.scrollLeft, view.clientWidth), view.scrollTop && grown(view.scrollTop, view.clientHeight)];
  zoom = value;
  $("workspace").style.setProperty("--zoom", zoom);
  $("zoom-fit").textContent = percent(zoom);
  for (const scroller of scrollers) scroller.scrollTo(...middle);
}

/** Not `disabled`, which would throw the keyboard's focus away at the last page. */
function showPosition() {
  const index = state.sheet?.index ?? 0;
  $("page").selectedIndex = index;
  $("previous").ariaDisabled = index === 0;
  $("next").ariaDisabled = index === state.sheets.length - 1;
}

function describe({ page, items }) {
  const fonts = Object.entries(Object.groupBy(items, ({ word }) => word.style.font ?? "Unknown"));
  const facts = {
    Text: counted(items.length, "word"),
    Fonts: fonts.sort((one, other) => other[1].length - one[1].length).slice(0, 6).map(([name]) => name).join("\n"),
    "Read from": SOURCES[page.read_from],
    Resolution: `${Math.round(page.dpi)} dpi${page.dpi_source === "estimated" ? ", estimated" : ""}`,
    Turned: page.rotation && `By ${page.rotation}°, to stand upright`,
  };
  const rows = Object.entries(facts).filter(([, value]) => value);
  $("page-facts").replaceChildren(...rows.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
  const problems = page.problems.length && `This page could not be read in full: ${page.problems.map(plainly).join(" ")}`;
  $("problems").textContent = problems || (items.length ? "" : "No text was found on this page.");
  $("problems").hidden = !$("problems").textContent;
}

on("reset", () => {
  $("page").replaceChildren();
  setZoom(1);
});
on("added", ({ page }) => {
  const total = state.numbers.at(-1) === state.numbers.length ? ` of ${state.numbers.length}` : "";
  $("page").append(html("option", {}, `${total ? "" : "Page "}${page.number}${total}${page.problems.length ? " ⚠" : ""}`));
  showPosition();
});
on("turned", () => {
  draw(state.sheet);
  describe(state.sheet);
  showPosition();
  for (const scroller of scrollers) scroller.scrollTop = 0;
});
on("corrected", (item) => {
  for (const each of [item.sheet.items[item.index - 1], item]) redraw(each); // a rule may join the two
  describe(state.sheet);
});

let echo = null;
for (const [leader, follower] of [scrollers, scrollers.toReversed()]) {
  leader.addEventListener("scroll", () => {
    if (echo === leader) return void (echo = null);
    const before = [follower.scrollLeft, follower.scrollTop];
    follower.scrollTo(leader.scrollLeft, leader.scrollTop);
    if (before[0] !== follower.scrollLeft || before[1] !== follower.scrollTop) echo = follower;
  });
}
$("previous").onclick = () => turnBy(-1);
$("next").onclick = () => turnBy(1);
$("page").onchange = () => turnTo(state.sheets[$("page").selectedIndex]);
$("zoom-out").onclick = () => zoomBy(-1);
$("zoom-in").onclick = () => zoomBy(1);
$("zoom-fit").onclick = () => setZoom(1);
