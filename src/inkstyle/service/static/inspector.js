// The panel that shows the chosen word and corrects it.
import { correct, undo } from "./corrections.js";
import { $, bar, html, percent } from "./dom.js";
import { choose, on, state } from "./state.js";
import { FLAGS, SURE, has, partsOf } from "./words.js";

const form = $("about-word");
const RATED = { text: "Text", font: "Font", size: "Size", color: "Colour", ...FLAGS };
const ALWAYS_RATED = ["text", "font", "size"];
const PARSE = {
  text: (value) => value.trim(),
  font: (value) => value.trim() || null,
  size: (value) => Number(value) || null,
  script: String,
  color: String,
  background: String,
};

const isAll = (word, flag) => partsOf(word).every((part) => part.style[flag]);

function showStyle() {
  const { word, changes, isCorrected } = state.item;
  for (const button of $("flags").children) {
    button.ariaPressed = isAll(word, button.dataset.flag) || (has(word, button.dataset.flag) && "mixed");
  }
  const matters = (name) => ALWAYS_RATED.includes(name) || word.confidence[name] < SURE || (name in FLAGS && has(word, name));
  const rows = Object.keys(RATED).filter((name) => name in word.confidence && matters(name)).flatMap((name) => {
    const share = word.confidence[name];
    return [html("dt", {}, RATED[name]), html("dd", {}, bar(share, share < SURE), html("span", {}, percent(share)))];
  });
  $("confidence").replaceChildren(...(rows.length ? rows : [html("dt", {}, "Not stated")]));
  $("corrected").hidden = !isCorrected;
  $("undo").disabled = !Object.keys(changes ?? {}).length;
}

function showWord() {
  if (!state.item) return;
  const { text, style } = state.item.word;
  for (const name of Object.keys(PARSE)) form.elements[name].value = { text, ...style }[name] ?? "";
  showStyle();
}

function leave() {
  $("result").focus({ preventScroll: true });
}

for (const [flag, name] of Object.entries(FLAGS)) {
  const button = $("flags").appendChild(html("button", { type: "button", "data-flag": flag }, name));
  button.onclick = () => correct(state.item, { [flag]: !isAll(state.item.word, flag) });
}
form.oninput = ({ target }) => target.validity.valid && correct(state.item, { [target.name]: PARSE[target.name](target.value) });
form.onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("input:not([type=color])")) return;
  event.preventDefault();
  if (event.target.reportValidity()) leave();
};
$("panel").addEventListener("keydown", (event) => event.key === "Escape" && leave());
$("undo").onclick = () => {
  undo(state.item);
  showWord();
  leave();
};
$("close-panel").onclick = () => {
  choose(null);
  leave();
};
on("panel", (subject) => ($("panel").dataset.shows = subject));
on("chosen", showWord);
on("corrected", showStyle);
