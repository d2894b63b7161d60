"""Glyphs as the lines and words of a document."""

import math
from collections import Counter
from itertools import groupby

import pypdfium2 as pdfium

from inkstyle.document import Box, Line, Run, Style, Word, is_right_to_left
from inkstyle.pdf.glyphs import Glyph, read_glyphs

_FIELDS = ("text", *Style.model_fields)


def read_lines(page: pdfium.PdfPage, dpi: float) -> list[Line]:
    """The lines of a page, in pixels at `dpi`. A confidence is 1 where the PDF is clear and 0 where it is not."""
    scale = dpi / 72
    width, height = (math.ceil(side * scale) for side in page.get_size())

    def box(glyphs: list[Glyph]) -> Box:
        x0, y0, x1, y1 = zip(*(glyph.box for glyph in glyphs), strict=True)
        return (
            max(math.floor(min(x0) * scale), 0),
            max(math.floor(min(y0) * scale), 0),
            min(math.ceil(max(x1) * scale), width),
            min(math.ceil(max(y1) * scale), height),
        )

    def word(glyphs: list[Glyph]) -> Word:
        glyphs = _in_reading_order(glyphs)
        stretches = [(style, list(members)) for style, members in groupby(glyphs, lambda glyph: glyph.style)]
        runs = [Run(text=_text(members), box=box(members), style=style) for style, members in stretches]
        style, unknown = _prevailing_style(glyphs)
        confidence = {field: float(field not in unknown) for field in _FIELDS}
        return Word(
            text=_text(glyphs), box=box(glyphs), style=style, confidence=confidence, runs=runs if runs[1:] else None
        )

    lines = []
    for glyph_words in read_glyphs(page):
        glyphs = [glyph for glyph_word in glyph_words for glyph in glyph_word]
        x0, _, x1, _ = box(glyphs)
        y = round(glyphs[0].baseline * scale)
        step = -1 if is_right_to_left(_text(glyphs)) else 1
        lines.append(Line(words=[word(w) for w in glyph_words[::step]], baseline=[(x0, y), (x1, y)][::step]))
    return lines


def _text(glyphs: list[Glyph]) -> str:
    return "".join(glyph.text for glyph in glyphs)


def _prevailing_style(glyphs: list[Glyph]) -> tuple[Style, set[str]]:
    """The style of most of a word's letters, and what is in doubt about it. A footnote mark does not outvote them."""
    on_baseline = [glyph for glyph in glyphs if glyph.style.script == "normal" and glyph.text.isalnum()]
    voters = on_baseline or [glyph for glyph in glyphs if glyph.text.isalnum()] or glyphs
    style = Counter(glyph.style for glyph in voters).most_common(1)[0][0]
    doubts = Counter(field for glyph in voters for field in glyph.unknown)
    unknown = {field for field, count in doubts.items() if 2 * count >= len(voters)}
    return style, unknown | {"text"} if any("text" in glyph.unknown for glyph in glyphs) else unknown


def _in_reading_order(glyphs: list[Glyph]) -> list[Glyph]:
    """Hebrew and Arabic run from the right, but the numbers in them from the left."""
    if not is_right_to_left(_text(glyphs)):
        return glyphs
    stretches = [(digits, list(members)) for digits, members in groupby(glyphs, lambda glyph: glyph.text.isdigit())]
    return [glyph for digits, members in stretches[::-1] for glyph in (members if digits else members[::-1])]
