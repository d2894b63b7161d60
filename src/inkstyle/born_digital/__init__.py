"""The way from a PDF page to its styled blocks: its own text where it has any, and pixels for the rest."""

import re
from collections import Counter
from typing import TYPE_CHECKING, cast

import pypdfium2 as pdfium

from inkstyle.born_digital.figures import read_figures
from inkstyle.born_digital.mending import mend_styles, mend_text
from inkstyle.born_digital.scans import read_scan
from inkstyle.born_digital.views import Views
from inkstyle.clones import known_name
from inkstyle.document import Line, Page, Rotation
from inkstyle.errors import InputError
from inkstyle.layout import lay_out
from inkstyle.pages.pdf import PDFIUM_LOCK, PdfRendering
from inkstyle.pdf.lettering import Pixels
from inkstyle.pdf.lines import TextLine
from inkstyle.pdf.looks import Looks, guess_classes
from inkstyle.pdf.text import read_text
from inkstyle.pdf.words import WordMaker
from inkstyle.turning import turn, turn_page, turn_pixels

if TYPE_CHECKING:  # most pages need no network
    from inkstyle.engine import Engine

_DOUBT = 0.5
# What PDF writers put in place of the font that the author chose, and the short names of the standard PDF fonts.
_STAND_IN = re.compile(r"Nimbus|TeX Gyre|URW|Liberation|Free[SM]|(?:Carlito|Caladea|P052|C059|Times|Courier)$")


def read_pdf_page(engine: Engine, pdf_page: pdfium.PdfPage, number: int, render: PdfRendering) -> Page:
    """Read a page for which no words are given."""
    with PDFIUM_LOCK:
        try:
            text = read_text(pdf_page, number)
        except pdfium.PdfiumError as error:
            raise InputError(f"the page's text is corrupt ({error})") from error
        views = Views(pdf_page, text, render)
    page = Page(number=number, width=render.width, height=render.height, dpi=views.dpi, read_from="pdf")
    if not text.lines:
        return page if views.is_blank else read_scan(engine, pdf_page, views)

    characters = [character for line in text.lines for character in line.characters]
    looks = Looks(guess_classes(characters), _reported_name)
    lines = list(map(WordMaker(page.width, page.height, views.scale, looks, _DOUBT).line, text.lines))
    page.rotation = _rotation(text.lines)
    lines = mend_styles(engine, page, views, text.lines, lines)
    lines = mend_text(engine, page, views, text.lines, lines)
    pictured = read_figures(engine, page, views, lines)
    return _lay_out_upright(page, lines + pictured, views.for_layout(lines))


def _reported_name(family: str) -> str:
    """A stand-in goes by the name of its original, as it does in a scan. Any other font keeps its own."""
    return known_name(family) if _STAND_IN.match(family) else family


def _rotation(lines: list[TextLine]) -> Rotation:
    """The turn that sets most of the text upright."""
    lengths: Counter[int] = Counter()
    for line in lines:
        lengths[round(-line.angle / 90) % 4] += len(line.characters)
    return cast(Rotation, 90 * lengths.most_common(1)[0][0])


def _lay_out_upright(page: Page, lines: list[Line], pixels: Pixels | None) -> Page:
    degrees = page.rotation
    if degrees and pixels is not None:
        pixels = turn_pixels(pixels, degrees)
    lines = [turn(line, degrees, page.width, page.height) for line in lines]
    return turn_page(lay_out(turn_page(page, degrees), lines, pixels), -degrees)
