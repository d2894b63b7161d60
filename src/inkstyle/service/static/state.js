// The open document, and the events by which the parts of the page follow it.
//
// A sheet is a page of the result with its image. An item is one of its words, with its line and block.

const EMPTY = { fields: null, source: "", numbers: [], sheet: null, item: null, unsaved: false };

export const state = { ...EMPTY, sheets: [] };

const events = new EventTarget();

/** The events are `reset`, `added` (a sheet), `turned`, `chosen`, `corrected` (an item) and `panel`. */
export const on = (name, listener) => events.addEventListener(name, (event) => listener(event.detail));

export const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

export function reset() {
  for (const { image } of state.sheets) URL.revokeObjectURL(image);
  Object.assign(state, EMPTY, { sheets: [] });
  emit("reset");
}

/** As a blob, which a browser can keep on disk. */
function imageAddress(uri) {
  const text = atob(uri.slice(uri.indexOf(",") + 1));
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return URL.createObjectURL(new Blob([bytes], { type: "image/jpeg" }));
}

export function addSheet(page, image) {
  const sheet = { page, image: image && imageAddress(image), index: state.sheets.length, items: [] };
  for (const block of page.blocks) {
    for (const line of block.lines) {
      for (const word of line.words) sheet.items.push({ word, line, block, sheet, index: sheet.items.length });
    }
  }
  state.sheets.push(sheet);
  emit("added", sheet);
  if (!state.sheet) turnTo(sheet);
}

export function turnTo(sheet) {
  if (!sheet || sheet === state.sheet) return;
  choose(null);
  state.sheet = sheet;
  emit("turned");
}

export function choose(item) {
  if (item) turnTo(item.sheet);
  state.item = item;
  emit("panel", item ? "word" : "page");
  emit("chosen");
}
