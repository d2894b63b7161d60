"""The renderings of a page. Each is made once, and only if it is needed."""

from functools import cached_property

import numpy as np
import pypdfium2 as pdfium

from inkstyle.born_digital.boxes import shares
from inkstyle.document import Box, Line
from inkstyle.pages import PageImage
from inkstyle.pages.pdf import PDFIUM_LOCK, PdfRendering
from inkstyle.pdf.backdrop import paint_over
from inkstyle.pdf.lettering import Pixels, find_figures
from inkstyle.pdf.objects import left_out
from inkstyle.pdf.text import PageText

_PICTURE_DPI = 150


class Views:
    """Make it while holding PDFium's lock, and use it without."""

    def __init__(self, page: pdfium.PdfPage, text: PageText, render: PdfRendering) -> None:
        self._text, self._render = text, render
        self.scale = render.width / page.get_width(), render.height / page.get_height()
        """The result's pixels a point, across and down."""
        self.dpi = render.dpi or 72 * self.scale[0]

    @property
    def is_blank(self) -> bool:
        """Whether a page without text of its own has no picture, and shows nothing else either."""
        has_image = any(drawn.kind == pdfium.raw.FPDF_PAGEOBJ_IMAGE for drawn in self._text.objects)
        return not has_image and bool(self.bare.pixels.min() == self.bare.pixels.max())

    @cached_property
    def shown(self) -> PageImage:
        return self._render.image()

    @cached_property
    def bare(self) -> PageImage:
        """Without the text that the PDF lists, so that what is read from it is not read twice."""
        if not self._text.backdrop:
            return self.shown
        with PDFIUM_LOCK, left_out(self._text.backdrop.texts):
            image = self._render.image()
        paint_over(image.pixels, self._text.annotated, np.array(self.scale))
        return image

    @cached_property
    def figures(self) -> list[Box]:
        """Where there are pictures, drawings or outlines."""
        if not self._text.backdrop:
            return []
        coarse = self._text.backdrop.pixels
        size = np.tile((self._render.width, self._render.height), 2)
        boxes = np.reshape(find_figures(coarse), (-1, 4)) * size / np.tile(coarse.shape[1::-1], 2)
        return [(x0, y0, x1, y1) for x0, y0, x1, y1 in np.minimum(boxes, size).astype(int).tolist()]

    def for_layout(self, own: list[Line]) -> Pixels | None:
        """The cheapest pixels that show the rules, and that show any pictures well and with their labels."""
        if self.figures:
            if shares([line.box for line in own], self.figures).max(initial=0) <= 0.5:
                return self.bare.pixels
            return self._render.image(min(_PICTURE_DPI / self.dpi, 1)).pixels
        coarse = self._text.backdrop.pixels if self._text.backdrop else None
        return None if coarse is None or coarse.min() == coarse.max() else coarse
