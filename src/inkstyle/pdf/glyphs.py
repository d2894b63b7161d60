"""From a page to its glyphs, each with its style."""

from dataclasses import dataclass

import pypdfium2 as pdfium

from inkstyle.document import Style
from inkstyle.pdf.looks import Looks
from inkstyle.pdf.text import read_text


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
    looks = Looks()
    return [
        [
            [
                Glyph(character.text, character.box, line.baseline, look.style, look.unknown)
                for character, look in zip(word, looks.of(word), strict=True)
            ]
            for word in line.words
        ]
        for line in read_text(page).lines
        if not line.angle
    ]
