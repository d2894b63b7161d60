// Pointing at words and choosing them, with a mouse, a finger or the keyboard.
import { $, html, percent } from "./dom.js";
import { framesOf } from "./drawing.js";
import { choose, on, state } from "./state.js";
import { turnBy, zoomBy } from "./viewer.js";
import { flagsOf, fontOf } from "./words.js";

const marked = {};

function mark(name, item) {
  for (const frame of framesOf(marked[name])) frame.classList.remove(name);
  for (const frame of framesOf((marked[name] = item))) frame.classList.add(name);
}

const itemAt = (event) => state.sheet?.items[event.target.dataset.index] ?? null;

const swatch = (color) => html("span", { class: "swatch", style: { background: color } });

function point(item, frame) {
  const tip = $("tip");
  mark("pointed", item);
  tip.hidden = !item;
  if (!item) return;
  const { text, style, confidence } = item.word;
  const known = ["text", "font"].filter((name) => name in confidence);
  tip.replaceChildren(
    html("strong", { dir: "auto" }, text),
    html("p", {}, [fontOf(item.word), ...flagsOf(item.word)].join(", ")),
    html("p", {}, swatch(style.color), `${style.color} on `, swatch(style.background), style.background),
    html("p", { class: "quiet" }, known.length ? `Confidence: ${known.map((name) => `${name} ${percent(confidence[name])}`).join(", ")}` : ""),
  );
  const { left, top, bottom } = frame.getBoundingClientRect();
  tip.style.left = `${Math.max(8, Math.min(left, innerWidth - 290))}px`;
  tip.style.top = `${bottom + tip.offsetHeight + 16 < innerHeight ? bottom + 8 : top - tip.offsetHeight - 8}px`;
}

/** The nearest word of the next line in reading order, or of the one before. */
function inLine(step) {
  const { items } = state.sheet;
  const onward = step > 0 ? items.slice(state.item.index) : items.slice(0, state.item.index).reverse();
  const line = onward.find((item) => item.line !== state.item.line)?.line;
  const middle = (item) => {
    const { left, right } = framesOf(item)[1].getBoundingClientRect();
    return (left + right) / 2;
  };
  const distance = (item) => Math.abs(middle(item) - middle(state.item));
  return onward.filter((item) => item.line === line).sort((one, other) => distance(one) - distance(other))[0];
}

const move = (find) => () => choose((state.item ? find(state.sheet.items) : state.sheet.items[0]) ?? state.item);

const KEYS = {
  ArrowLeft: move((items) => items[state.item.index - 1]),
  ArrowRight: move((items) => items[state.item.index + 1]),
  ArrowUp: move(() => inLine(-1)),
  ArrowDown: move(() => inLine(1)),
  Home: () => choose(state.sheet.items[0] ?? null),
  End: () => choose(state.sheet.items.at(-1) ?? null),
  Enter() {
    move(() => state.item)();
    const { text } = $("about-word").elements;
    text.focus();
    text.select();
  },
  Escape: () => choose(null),
  PageUp: () => turnBy(-1),
  PageDown: () => turnBy(1),
  "+": () => zoomBy(1),
  "=": () => zoomBy(1),
  "-": () => zoomBy(-1),
};

$("result").onkeydown = (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
};
for (const pane of [$("scan"), $("result")]) {
  pane.addEventListener("pointerover", (event) => event.pointerType !== "touch" && point(itemAt(event), event.target));
  pane.addEventListener("pointerleave", () => point(null));
  pane.addEventListener("click", (event) => {
    if (pane.classList.contains("cutting")) return;
    choose(itemAt(event));
    $("result").focus({ preventScroll: true });
  });
}
on("chosen", () => {
  point(null);
  framesOf(marked.chosen)[1]?.removeAttribute("aria-selected");
  mark("chosen", state.item);
  const frame = framesOf(state.item)[1];
  if (!frame) return $("result").removeAttribute("aria-activedescendant");
  frame.setAttribute("aria-selected", true);
  $("result").setAttribute("aria-activedescendant", frame.id);
  const [word, view] = [frame, $("result").parentElement].map((each) => each.getBoundingClientRect());
  if (word.top < view.top || word.bottom > view.bottom || word.left < view.left || word.right > view.right) {
    frame.scrollIntoView({ block: "center", inline: "center" });
  }
});
