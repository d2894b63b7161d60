// Setting one word where the scan has it, along its baseline, in its own style.
import { svg } from "./dom.js";
import { partsOf } from "./words.js";

const GENERIC = { serif: "serif", sans: "sans-serif", mono: "monospace", script: "cursive", display: "sans-serif" };
const RISE = { normal: 0, super: 0.35, sub: -0.15 };
const SCRIPT_SIZE = 0.65;
const MOST_STRETCH = 1.15;
const RULES = { underline: 0.13, strike: -0.28 };
const WHITE = "#ffffff";
const ruler = document.createElement("canvas").getContext("2d");

/** The point of the baseline under the middle of the word, and the direction in which it runs. */
function place(box, line, page) {
  const [x, y] = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  const pairs = line.baseline.slice(1).map((end, index) => [line.baseline[index], end]);
  const distance = ([start, end]) => Math.hypot((start[0] + end[0]) / 2 - x, (start[1] + end[1]) / 2 - y);
  const [start, end] = pairs.sort((one, other) => distance(one) - distance(other))[0] ?? [];
  const angle = start ? Math.atan2(end[1] - start[1], end[0] - start[0]) : (-page.rotation * Math.PI) / 180;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const sides = [box[2] - box[0], box[3] - box[1]];
  const [length, height] = Math.abs(cos) > Math.abs(sin) ? sides : sides.reverse();
  const drop = start ? (start[1] - y) * cos - (start[0] - x) * sin : 0.4 * height;
  return { x: x - drop * sin, y: y + drop * cos, degrees: (angle * 180) / Math.PI, length, height };
}

function fontOf(style, em) {
  const family = [style.font && JSON.stringify(style.font), GENERIC[style.font_class ?? "serif"]].filter(Boolean);
  const words = [style.italic && "italic", style.small_caps && "small-caps", style.bold && "bold"].filter(Boolean);
  return [...words, `${em * (style.script === "normal" ? 1 : SCRIPT_SIZE)}px`, family.join()].join(" ");
}

function measure(word, page, height) {
  let x = 0;
  return partsOf(word).map(({ text, style }) => {
    const em = style.size ? (style.size * page.dpi) / 72 : height;
    const font = (ruler.font = fontOf(style, em));
    const { width } = ruler.measureText(text);
    return { text, style, em, font, width, x: (x += width) - width };
  });
}

/** Highlights and rules reach across the space to a next word that shares them. */
export function letter(word, line, page, isOnPicture = false) {
  const { x, y, degrees, length, height } = place(word.box, line, page);
  const parts = measure(word, page, height);
  const width = parts.at(-1).x + parts.at(-1).width;
  if (!width) return svg("g");
  const stretch = Math.min((length + 0.02 * parts[0].em) / width, MOST_STRETCH);
  const next = line.words[line.words.indexOf(word) + 1];
  const following = next && place(next.box, line, page);
  const gap = next ? Math.hypot(following.x - x, following.y - y) - following.length / 2 - (width * stretch) / 2 : 0;
  const transform = `translate(${x} ${y}) rotate(${degrees}) scale(${stretch} 1) translate(${-width / 2})`;
  const group = svg("g", { transform });
  for (const part of parts) {
    const { style, em } = part;
    const stripe = (name, top, thickness, fill) => {
      const goesOn = next && part === parts.at(-1) && gap < em && ![false, WHITE].includes(partsOf(next)[0].style[name]);
      const reach = part.width + (goesOn ? Math.max(gap, 0) / stretch : 0);
      group.append(svg("rect", { x: part.x, y: top * em, width: reach, height: thickness * em, fill }));
    };
    if (style.background !== WHITE || isOnPicture) stripe("background", -0.88, 1.14, style.background);
    const position = { x: part.x, y: -RISE[style.script] * em };
    group.append(svg("text", { ...position, fill: style.color, style: { font: part.font } }, part.text));
    for (const [flag, top] of Object.entries(RULES).filter(([flag]) => style[flag])) {
      for (const shift of style[`double_${flag}`] ? [-0.05, 0.06] : [0]) stripe(flag, top + shift, 0.055, style.color);
    }
  }
  return group;
}

/** A bullet that only the pixels showed, and that no word holds. */
export function bullet(block, page) {
  const [line] = block.lines;
  const { box, style } = line.words[0];
  const { x, y, degrees, length, height } = place(box, line, page);
  const [{ em, font }] = measure({ text: block.marker, style }, page, height);
  const transform = `translate(${x} ${y}) rotate(${degrees}) translate(${-length / 2 - 0.8 * em})`;
  return svg("text", { transform, fill: style.color, "text-anchor": "end", style: { font } }, block.marker);
}
