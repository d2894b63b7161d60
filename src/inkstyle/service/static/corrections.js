// Changing a word so that every format shows the change.
import { emit, state } from "./state.js";
import { partsOf } from "./words.js";

const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Each change is made to the word as it was read, so typing and deleting a letter loses nothing. */
export function correct(item, changes) {
  item.original ??= { word: structuredClone(item.word), marker: item.block.marker };
  item.changes = { ...item.changes, ...changes };
  rebuild(item);
}

export function undo(item) {
  item.changes = {};
  rebuild(item);
}

function rebuild(item) {
  const { text = item.original.word.text, ...style } = item.changes;
  const word = structuredClone(item.original.word);
  if (text !== word.text) retext(word, text);
  restyle(word, style);
  item.isCorrected = !isSame(word, item.original.word);
  for (const name of Object.keys(item.changes)) word.confidence[name] = 1;
  if (word.id && Object.keys(style).length) word.restyled = true; // over what the user's own OCR file says
  delete item.word.runs;
  delete item.word.restyled;
  Object.assign(item.word, word);
  followMarker(item);
  state.unsaved = true;
  emit("corrected", item);
}

/** The letters that stay keep their style, so that mending "H20" leaves its 2 lowered. */
function retext(word, text) {
  const before = partsOf(word).flatMap((run) => [...run.text].map((letter) => ({ letter, run })));
  const after = [...text];
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head].letter === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail).letter === after.at(-1 - tail)) tail++;
  const replaced = before.slice(head, before.length - tail).map(({ run }) => run);
  const owners = new Set(replaced.length ? replaced : [before[Math.max(head - 1, 0)]?.run]);
  const runs = after.map((letter, index) => {
    let run = owners.size === 1 ? [...owners][0] : undefined;
    if (index < head || (before.length === after.length && head + tail)) run = before[index].run;
    else if (index >= after.length - tail) run = before.at(index - after.length).run;
    const { box, style } = run ?? word;
    return { text: letter, box, style: { ...style } };
  });
  word.text = text;
  setRuns(word, runs);
}

function restyle(word, changes) {
  for (const { style } of [word, ...(word.runs ?? [])]) {
    Object.assign(style, changes);
    style.double_underline &&= style.underline;
    style.double_strike &&= style.strike;
  }
  if (word.runs) setRuns(word, word.runs);
}

function setRuns(word, pieces) {
  const runs = [];
  for (const piece of pieces) {
    const last = runs.at(-1);
    if (!last || !isSame(last.style, piece.style)) runs.push({ ...piece });
    else {
      last.text += piece.text;
      last.box = last.box.map((side, index) => (index < 2 ? Math.min : Math.max)(side, piece.box[index]));
    }
  }
  if (runs.length && !runs.some((run) => isSame(run.style, word.style))) word.style = { ...runs[0].style };
  if (runs.length > 1) word.runs = runs;
  else delete word.runs;
}

/** A list item repeats its number, and the old one would be written in front of the new. */
function followMarker({ block, word, original }) {
  if (!original.marker || word !== block.lines[0].words[0] || !original.word.text.startsWith(original.marker)) return;
  const rest = original.word.text.slice(original.marker.length);
  if (word.text.endsWith(rest)) block.marker = word.text.slice(0, word.text.length - rest.length) || null;
  else block.marker = word.text.startsWith(original.marker) ? original.marker : null;
}
