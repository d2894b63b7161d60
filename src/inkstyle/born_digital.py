"""The way from a PDF page to its styled blocks: its own text where it has any, and pixels for the rest."""

import pypdfium2 as pdfium

from inkstyle.document import Page
from inkstyle.engine import Engine
from inkstyle.layout import lay_out
from inkstyle.pages.pdf import PDFIUM_LOCK, PdfRendering
from inkstyle.pdf import read_lines


def read_pdf_page(engine: Engine, pdf_page: pdfium.PdfPage, number: int, render: PdfRendering) -> Page:
    """Read a page for which no words are given."""
    with PDFIUM_LOCK:
        dpi = 72 * render.width / pdf_page.get_width()
        lines = read_lines(pdf_page, dpi)
    if not lines:
        return engine.read_page(render.image(), None)
    blank = Page(number=number, width=render.width, height=render.height, dpi=render.dpi or dpi, read_from="pdf")
    return lay_out(blank, lines, render.image(0.5).pixels)
