"""A simulated nine-pin printer. Each mode gives a page's pixels, and its lines of true words."""

from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkstyle.document import Line, Style, Word
from inkstyle.pdf import read_lines

DPI, ROW, STEP = 360, 5, 3  # pixels between the pins, 72 to the inch, and between the head's steps, 120
COLUMNS, LINES = 80, 62
CELL_STEPS, CELL_ROWS = 12, 12  # ten characters and six lines to the inch
DOT = np.float32([[0.7, 1, 0.7], [1, 1, 1], [0.7, 1, 0.7]])


def strike_pins(pins, rng):
    """The pins strike unevenly, and the ribbon has faded."""
    force = np.resize(rng.uniform(0.6, 1, CELL_ROWS), len(pins))[:, None] * rng.uniform(0.75, 1, pins.shape)
    ink = np.zeros(np.multiply(pins.shape, (ROW, STEP)), np.float32)
    ink[ROW // 2 :: ROW, STEP // 2 :: STEP] = pins * force
    return (255 - 255 * cv2.filter2D(ink, -1, DOT)).astype(np.uint8)


def graphics(page, rng):
    """The page as a picture, in its own fonts. Strokes that are thinner than a pin are lost."""
    grey = page.render(scale=DPI / 72, grayscale=True).to_numpy().squeeze()
    lines = read_lines(page, DPI)
    for word in (word for line in lines for word in line.words):
        unknown = {field: None for field in ("font", "size") if not word.confidence.get(field, 1)}
        word.style, word.runs = word.style.model_copy(update=unknown), None
    return strike_pins(cv2.blur(grey, (STEP, ROW))[ROW // 2 :: ROW, STEP // 2 :: STEP] < 160, rng), lines


@cache
def glyph(letter, bold, italic):
    """Six dots wide. Italics move the upper rows on by a step or two, and bold strikes each dot again a step later."""
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSansMono.ttf"), 10)
    image = Image.new("1", (CELL_STEPS // 2, CELL_ROWS))
    ImageDraw.Draw(image).text((0, 9), letter, 1, font, "ls")
    pins = np.zeros((CELL_ROWS, CELL_STEPS + 5), bool)
    for row, dot in zip(*np.nonzero(np.asarray(image)), strict=True):
        step = 2 * dot + italic * (CELL_ROWS - 1 - row) // 3
        pins[row, step : step + 1 + bold] = True
    return pins


def type_word(pins, text, style, column, line, spaced):
    top, left = (line + 2) * CELL_ROWS, (column + 2) * CELL_STEPS
    advance = CELL_STEPS * 3 // 2 if spaced else CELL_STEPS
    area = pins[top : top + CELL_ROWS, left : left + len(text) * advance + 5]
    for index, letter in enumerate(text):
        area[:, index * advance :][:, : CELL_STEPS + 5] |= glyph(letter, style.bold, style.italic)
    rows, steps = np.nonzero(area)
    area[10, :-5:2] |= style.underline
    area[6, :-5:2] |= style.strike
    x0, y0, x1, y1 = left + steps.min(), top + rows.min(), left + steps.max() + 1, top + rows.max() + 1
    flags = {name: getattr(style, name) for name in ("bold", "italic", "underline", "strike")}
    box = int(x0 * STEP), int(y0 * ROW), int(x1 * STEP), int(y1 * ROW)
    word = Word(text=text, box=box, style=Style(font="Draft", size=12, **flags), attributes={"spaced": spaced})
    return word, -(-len(text) * advance // CELL_STEPS)


def draft(page, rng, spaced=0.04):
    """The page's words in the printer's own letters, with their emphasis. Some are letter-spaced besides."""
    pins, lines, column = np.zeros(((LINES + 4) * CELL_ROWS, (COLUMNS + 5) * CELL_STEPS), bool), [[]], 0
    for word in (word for line in read_lines(page, DPI) for word in line.words):
        if not (word.text.isprintable() and max(word.text) <= "ÿ" and len(word.text) <= 30):
            continue
        is_spaced = bool(len(word.text) > 2 and rng.random() < spaced)
        if column + len(word.text) * (1.5 if is_spaced else 1) > COLUMNS:
            if len(lines) == LINES:
                break
            lines, column = [*lines, []], 0
        typed, width = type_word(pins, word.text, word.style, column, len(lines) - 1, is_spaced)
        lines[-1].append(typed)
        column += width + 1
    return strike_pins(pins, rng), [Line(words=words) for words in lines if words]
