// Lighting up all words of one style or font. The counts are those of the whole document.
import { $, html } from "./dom.js";
import { framesOf } from "./drawing.js";
import { choose, on, state } from "./state.js";
import { FLAGS, has, isDoubtful, partsOf } from "./words.js";

const FILTERS = ["bold", "italic", "underline", "strike", "doubtful"];
const FONT = "font:";
const buttons = new Map();
const counts = new Map();
let active = null;

function marksOf(word) {
  const fonts = partsOf(word).filter(({ style }) => style.font).map(({ style }) => FONT + style.font);
  return new Set([...FILTERS.filter((name) => (name === "doubtful" ? isDoubtful(word) : has(word, name))), ...fonts]);
}

function recount(item) {
  for (const mark of item.marks ?? []) counts.set(mark, counts.get(mark) - 1);
  item.marks = marksOf(item.word);
  for (const mark of item.marks) counts.set(mark, (counts.get(mark) ?? 0) + 1);
}

function showCounts() {
  for (const [name, button] of buttons) button.lastChild.textContent = counts.get(name) ?? 0;
  const fonts = [...counts].filter(([mark, count]) => mark.startsWith(FONT) && (count || mark === active));
  fonts.sort((one, other) => other[1] - one[1]);
  const options = fonts.map(([mark, count]) => new Option(`${mark.slice(FONT.length)} (${count})`, mark, false, mark === active));
  $("font-filter").replaceChildren(new Option("Font", ""), ...options);
  $("known-fonts").replaceChildren(...fonts.map(([mark]) => new Option(mark.slice(FONT.length))));
}

function light() {
  for (const item of state.sheet?.items ?? []) {
    for (const frame of framesOf(item)) frame.classList.toggle("lit", item.marks.has(active));
  }
}

function activate(mark) {
  active = mark;
  for (const [name, button] of buttons) button.ariaPressed = name === mark;
  if (!$("font-filter").classList.toggle("on", Boolean(mark?.startsWith(FONT)))) $("font-filter").value = "";
  $("next-match").hidden = !mark;
  light();
}

function chooseNextMatch() {
  const matches = state.sheets.flatMap((sheet) => sheet.items.filter((item) => item.marks.has(active)));
  const isLater = ({ sheet, index }) => (sheet.index - state.sheet.index || index - (state.item?.index ?? -1)) > 0;
  if (matches.length) choose(matches.find(isLater) ?? matches[0]);
}

for (const name of FILTERS) {
  const button = html("button", { "aria-pressed": false }, `${FLAGS[name] ?? "Doubtful"} `, html("span"));
  button.onclick = () => activate(active === name ? null : name);
  buttons.set(name, button);
  $("font-filter").before(button);
}
$("font-filter").onchange = () => activate($("font-filter").value || null);
$("next-match").onclick = chooseNextMatch;
on("reset", () => {
  counts.clear();
  activate(null);
});
on("added", (sheet) => {
  sheet.items.forEach(recount);
  showCounts();
});
on("turned", light);
on("corrected", (item) => {
  recount(item);
  showCounts();
  light();
});
