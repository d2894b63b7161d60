"""From a page to its glyphs, each with its style."""

from dataclasses import dataclass

import pypdfium2 as pdfium

from inkstyle.document import Style
from inkstyle.pdf.backdrop import Backdrop
from inkstyle.pdf.characters import Character, Rgb, read_characters
from inkstyle.pdf.decorations import mark_decorations, mark_waves
from inkstyle.pdf.families import class_of
from inkstyle.pdf.lines import find_lines
from inkstyle.pdf.objects import page_objects
from inkstyle.pdf.rules import read_rules
from inkstyle.pdf.scripts import mark_scripts, mark_small_caps


@dataclass(frozen=True, slots=True)
class Glyph:
    """One character as drawn. Coordinates are points from the top left of the page as a viewer shows it."""

    text: str
    box: tuple[float, float, float, float]
    """Tight around the ink."""
    baseline: float
    """That of the line's normal text, also for a raised or lowered glyph."""
    style: Style
    unknown: frozenset[str]
    """The fields of `style`, or `text`, that the PDF leaves in doubt."""


def read_glyphs(page: pdfium.PdfPage) -> list[list[list[Glyph]]]:
    """The visible upright text of a page as lines, words and glyphs; words and glyphs run from left to right."""
    objects = page_objects(page)
    characters = read_characters(page, objects)
    if not characters:
        return []
    backdrop = Backdrop(page, objects)
    visible = backdrop.keep_visible(characters)
    lines = find_lines([character for character in visible if not character.pen.face.wave])
    for line in lines:
        mark_scripts(line)
        mark_small_caps(line)
    mark_decorations(lines, *read_rules(page, objects), backdrop)
    mark_waves(lines, [character for character in visible if character.pen.face.wave])

    # Building a style costs more than reading a character, and a page has few.
    styles: dict[tuple[object, ...], tuple[Style, frozenset[str]]] = {}

    def glyph(c: Character, baseline: float) -> Glyph:
        pen = c.pen
        key = (id(pen.face), pen.color, pen.bold or c.overprinted, pen.italic, pen.unknown, c.unknown, c.size or c.em)
        full_key = (key, c.background, c.script, c.small_caps, c.underlines, c.strikes)
        if full_key not in styles:
            styles[full_key] = _describe(c)
        return Glyph(c.text, c.box, baseline, *styles[full_key])

    return [[[glyph(character, line.baseline) for character in word] for word in line.words] for line in lines]


def _describe(character: Character) -> tuple[Style, frozenset[str]]:
    pen, face = character.pen, character.pen.face
    style = Style(
        font=face.family,
        font_class=class_of(face.family) if face.family else None,
        size=round(character.size or character.em, 1),
        color=_hex(pen.color),
        background=_hex(character.background),
        bold=pen.bold or character.overprinted,
        italic=pen.italic,
        underline=character.underlines > 0,
        strike=character.strikes > 0,
        double_underline=character.underlines > 1,
        double_strike=character.strikes > 1,
        script=character.script,
        small_caps=face.small_caps or character.small_caps,
    )
    unknown = pen.unknown | character.unknown
    return style, unknown if style.font_class else unknown | {"font_class"}


def _hex(color: Rgb) -> str:
    return "#" + bytes(color).hex()
