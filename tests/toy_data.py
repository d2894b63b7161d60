"""Tiny training data: font families made from the one that Pillow bundles, word lists, handwriting and pools."""

import json
from io import BytesIO

import numpy as np
import pyarrow
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont
from pyarrow import parquet

from inkstyle.lines.strips import BASELINE, EM, HEIGHT
from inkstyle.style.attributes import FLAGS
from inkstyle.training.labels import CHARACTER, LINE
from inkstyle.training.pool import PoolPage
from inkstyle.training.synth.faces import index_fonts
from inkstyle.training.synth.text import WORDS

VOCABULARY = "the of and to in a court may order party notice before after each written payment shall office"
RARE_WIDTHS = {"Ash": 0.5, "Birch": 0.62, "Cedar": 0.78, "Elm": 1.3, "Fir": 1.6}
PITCH = 12


def write_font(path, family, style="Regular", width=1.0, height=1.0):
    """Aileron under another name, stretched both ways, and thickened or slanted if `style` says so."""
    font = TTFont(BytesIO(ImageFont.load_default(10).font_bytes))
    shapes, em = font.getGlyphSet(), font["head"].unitsPerEm
    shifts = (0, round(0.06 * em)) if "Bold" in style else (0,)
    drawn = {}
    for name in font.getGlyphOrder():
        outline, pen = DecomposingRecordingPen(shapes), TTGlyphPen(None)
        shapes[name].draw(outline)
        for shift in shifts:
            outline.replay(TransformPen(pen, (width, 0, 0.2 * ("Italic" in style), height, shift, 0)))
        drawn[name] = pen.glyph()
    for name, glyph in drawn.items():
        glyph.recalcBounds(None)
        font["glyf"][name] = glyph
        font["hmtx"][name] = round(font["hmtx"][name][0] * width) + shifts[-1], glyph.xMin
    font["name"].names = []
    font["name"].setName(family, 1, 3, 1, 0x409)
    font["name"].setName(style, 2, 3, 1, 0x409)
    font["OS/2"].usWeightClass = 400
    path.parent.mkdir(parents=True, exist_ok=True)
    font.save(path)


def write_fonts(folder):
    """What `inkstyle train fonts` leaves: a common family in three styles, five rare ones, the index and words."""
    for style in ("Regular", "Bold", "Italic"):
        write_font(folder / f"common-{style}.ttf", "Liberation Sans", style)
    for family, width in RARE_WIDTHS.items():
        write_font(folder / f"{family}.ttf", family, width=width)
    (folder / WORDS).write_text(json.dumps({"en": VOCABULARY.split()}), encoding="utf-8")
    index_fonts(folder, held_out=["Elm"])
    return folder


def write_handwriting(path):
    """One scribble for each split. Its text is the split's name."""
    image, data = Image.new("L", (90, 30), 255), BytesIO()
    ImageDraw.Draw(image).line([(x, 28 if x % 20 else 2) for x in range(0, 91, 10)], 0, 3)
    image.save(data, "PNG")
    splits = ["test", "train", "validation"]
    parquet.write_table(pyarrow.table({"image": [data.getvalue()] * 3, "text": splits, "split": splits}), path)
    return path


def text_image(*lines):
    image = Image.new("L", (480, 60 + 50 * len(lines)), 255)
    for index, line in enumerate(lines):
        ImageDraw.Draw(image).text((30, 30 + 50 * index), line, 0, ImageFont.load_default(28))
    return image


def characters(text, **flagged):
    """Rows for `text`: character `i` is 8 pixels wide from `16 + PITCH * i`. `bold="ab"` flags those letters."""
    places = np.array([index for index, letter in enumerate(text) if letter != " "])
    rows = np.zeros(len(places), CHARACTER)
    rows["code"] = [ord(text[index]) for index in places]
    rows["box"] = [(16 + PITCH * index, 8, 24 + PITCH * index, BASELINE) for index in places]
    rows["starts_word"] = [f" {text}"[index] == " " for index in places]
    rows["baseline"], rows["em"], rows["size"], rows["background"] = BASELINE, EM, 10, 255
    for flag, letters in flagged.items():
        rows["flags"][:, FLAGS.index(flag)] = [text[index] in letters for index in places]
    return rows


def block_page(*lines, fonts=("Arial",)):
    """A pool's page on which each character of each line is a black block. Lines are 256 pixels wide."""
    tape = np.full((len(lines), 256, HEIGHT, 1), 255, np.uint8)
    for strip, rows in zip(tape, lines, strict=True):
        for x0, y0, x1, y1 in rows["box"].astype(int):
            strip[x0:x1, y0:y1] = 0
    table = np.array([(0, 256, len(rows), 255, 255, 1, (0, 0)) for rows in lines], LINE)
    return PoolPage(np.concatenate(tape), table, np.concatenate(lines), list(fonts))
