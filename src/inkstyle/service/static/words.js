// What can be said of a word.

export const FLAGS = {
  bold: "Bold",
  italic: "Italic",
  underline: "Underlined",
  strike: "Struck",
  small_caps: "Small caps",
  handwritten: "Handwritten",
};
export const SURE = 0.8;
const CHECKED = ["text", "bold", "italic", "underline", "strike"]; // look-alike fonts would make every word doubtful

export const partsOf = (word) => word.runs ?? [word];

export const has = (word, flag) => partsOf(word).some((part) => part.style[flag]);

export const isDoubtful = (word) => CHECKED.some((name) => word.confidence[name] < SURE);

export function flagsOf(word) {
  const scripts = partsOf(word).map((part) => ({ super: "raised", sub: "lowered" })[part.style.script]);
  const flags = Object.keys(FLAGS).map((flag) => has(word, flag) && FLAGS[flag].toLowerCase());
  return [...new Set([...flags, ...scripts])].filter(Boolean);
}

export const fontOf = ({ style }) => [style.font ?? "Unknown font", style.size && `${style.size} pt`].filter(Boolean).join(", ");
