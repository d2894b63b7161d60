"""A page that shows no text of its own."""

from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from inkstyle.born_digital.views import Views
from inkstyle.document import Line, Page, Word
from inkstyle.pages.pdf import PDFIUM_LOCK
from inkstyle.pdf.looks import Looks
from inkstyle.pdf.text import read_hidden_text
from inkstyle.pdf.words import WordMaker

if TYPE_CHECKING:  # most pages need no network
    from inkstyle.engine import Engine


def read_scan(engine: Engine, pdf_page: pdfium.PdfPage, views: Views) -> Page:
    """Our OCR reads better than most hidden layers, so a layer gives its words only where ours cannot read them."""
    image = views.bare
    page = engine.read_page(image, None)
    if not page.problems:
        return page
    with PDFIUM_LOCK:
        hidden = read_hidden_text(pdf_page)
    lines = map(WordMaker(image.width, image.height, views.scale, Looks(), doubt=0).line, hidden)
    given = [Line(words=words) for line in lines if (words := _unstyled(line))]
    is_whole = sum(len(line.words) for line in given) > len(page.words) / 2
    return engine.read_page(image, given) if is_whole else page


def _unstyled(line: Line) -> list[Word]:
    on_page = [word for word in line.words if word.box[0] < word.box[2] and word.box[1] < word.box[3]]
    return [Word(text=word.text, box=word.box) for word in on_page if word.confidence["text"]]
