"""What annotations add to a page: underlines and strikes, and the text of form fields, notes and stamps."""

import ctypes
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from inkstyle.pdf.characters import Character
from inkstyle.pdf.objects import Matrix, Rect, turning, view_matrix

_MAX_WOBBLE = 6.0  # points
_NOT_SHOWN = pdfium_c.FPDF_ANNOT_FLAG_HIDDEN | pdfium_c.FPDF_ANNOT_FLAG_NOVIEW
_UNDERLINES = (pdfium_c.FPDF_ANNOT_UNDERLINE, pdfium_c.FPDF_ANNOT_SQUIGGLY)
_WITH_TEXT = (
    pdfium_c.FPDF_ANNOT_WIDGET,
    pdfium_c.FPDF_ANNOT_FREETEXT,
    pdfium_c.FPDF_ANNOT_STAMP,
    pdfium_c.FPDF_ANNOT_WATERMARK,
)


@dataclass
class Annotations:
    underlined: list[Rect] = field(default_factory=list)
    struck: list[Rect] = field(default_factory=list)
    strokes: list[Rect] = field(default_factory=list)
    """Around each line that was drawn with a ruler or by hand."""
    may_have_text: bool = False

    def mark(self, characters: list[Character]) -> None:
        """Underline and strike the characters that were selected for it."""
        for character in characters if self.underlined or self.struck else []:
            x, y = character.middle, character.y - 0.3 * character.em
            x, y = turning(character.pen.angle).point(x, y) if character.pen.angle else (x, y)
            if any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in self.underlined):
                character.underlines = character.underlines or 1
                character.unknown -= {"underline"}
            if any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in self.struck):
                character.strikes = character.strikes or 1
                character.unknown -= {"strike"}


def read_annotations(page: pdfium.PdfPage) -> Annotations:
    found, to_view = Annotations(), view_matrix(page)
    for annotation in _each_annotation(page):
        if pdfium_c.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
            continue
        kind = pdfium_c.FPDFAnnot_GetSubtype(annotation)
        if kind in _UNDERLINES:
            found.underlined += _selections(annotation, to_view)
        elif kind == pdfium_c.FPDF_ANNOT_STRIKEOUT:
            found.struck += _selections(annotation, to_view)
        elif kind in (pdfium_c.FPDF_ANNOT_LINE, pdfium_c.FPDF_ANNOT_INK):
            found.strokes += _strokes(annotation, to_view)
        found.may_have_text |= kind in _WITH_TEXT
    return found


@contextmanager
def flattened(page: pdfium.PdfPage, number: int) -> Iterator[pdfium.PdfPage | None]:
    """A copy of a page whose last object draws its annotations: PDFium lists no other text than a page's own."""
    with closing(pdfium.PdfDocument.new()) as copy:
        copy.import_pages(page.pdf, [number - 1])
        with closing(copy[0]) as plain:
            for annotation in _each_annotation(plain):  # flattening knows only one of the two flags
                if pdfium_c.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
                    pdfium_c.FPDFAnnot_SetFlags(annotation, pdfium_c.FPDF_ANNOT_FLAG_HIDDEN)
            plain.set_cropbox(*page.get_bbox())
            outcome = pdfium_c.FPDFPage_Flatten(plain, pdfium_c.FLAT_NORMALDISPLAY)
        with closing(copy[0]) as flat:
            yield flat if outcome == pdfium_c.FLATTEN_SUCCESS else None


def _each_annotation(page: pdfium.PdfPage) -> Iterator[Any]:
    for index in range(pdfium_c.FPDFPage_GetAnnotCount(page.raw)):
        if annotation := pdfium_c.FPDFPage_GetAnnot(page.raw, index):
            try:
                yield annotation
            finally:
                pdfium_c.FPDFPage_CloseAnnot(annotation)


def _selections(annotation: Any, to_view: Matrix) -> Iterator[Rect]:
    quad, whole = pdfium_c.FS_QUADPOINTSF(), pdfium_c.FS_RECTF()
    count = pdfium_c.FPDFAnnot_CountAttachmentPoints(annotation)
    for part in range(count):
        pdfium_c.FPDFAnnot_GetAttachmentPoints(annotation, part, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield to_view.rect(min(xs), min(ys), max(xs), max(ys))
    if not count and pdfium_c.FPDFAnnot_GetRect(annotation, whole):
        yield to_view.rect(whole.left, whole.bottom, whole.right, whole.top)


def _strokes(annotation: Any, to_view: Matrix) -> Iterator[Rect]:
    """A stroke that is nearly level or plumb, as a rule of one point along its middle."""
    ends = (pdfium_c.FS_POINTF * 2)()
    paths = [ends] if pdfium_c.FPDFAnnot_GetLine(annotation, ctypes.byref(ends[0]), ctypes.byref(ends[1])) else []
    for index in range(pdfium_c.FPDFAnnot_GetInkListCount(annotation)):
        points = (pdfium_c.FS_POINTF * pdfium_c.FPDFAnnot_GetInkListPath(annotation, index, None, 0))()
        pdfium_c.FPDFAnnot_GetInkListPath(annotation, index, points, len(points))
        paths.append(points)
    for path in filter(len, paths):
        xs, ys = zip(*(to_view.point(point.x, point.y) for point in path), strict=True)
        x, y = sum(xs) / len(xs), sum(ys) / len(ys)
        if max(ys) - min(ys) < _MAX_WOBBLE:
            yield min(xs), y - 0.5, max(xs), y + 0.5
        elif max(xs) - min(xs) < _MAX_WOBBLE:
            yield x - 0.5, min(ys), x + 0.5, max(ys)
