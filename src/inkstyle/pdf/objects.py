"""The objects drawn on a page, and the way from their coordinates to the viewer's."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

Rect = tuple[float, float, float, float]
"""`x0, y0, x1, y1` in points from the top left of the page as a viewer shows it."""

Handle = Any
"""A pointer into PDFium, whose bindings are untyped."""


class Matrix(NamedTuple):
    """An affine map, in the PDF's notation."""

    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    def point(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, e, f = self
        return a * x + c * y + e, b * x + d * y + f

    def rect(self, x0: float, y0: float, x1: float, y1: float) -> Rect:
        """The image of a rectangle under a map that keeps it parallel to the axes."""
        a, b, c, d, e, f = self
        x0, y0, x1, y1 = a * x0 + c * y0 + e, b * x0 + d * y0 + f, a * x1 + c * y1 + e, b * x1 + d * y1 + f
        if x0 > x1:
            x0, x1 = x1, x0
        return (x0, y0, x1, y1) if y0 < y1 else (x0, y1, x1, y0)

    def then(self, outer: "Matrix") -> "Matrix":
        linear = outer._replace(e=0, f=0)
        return Matrix(*linear.point(self.a, self.b), *linear.point(self.c, self.d), *outer.point(self.e, self.f))


@dataclass(frozen=True, slots=True)
class PageObject:
    """A piece of text, a path or an image."""

    handle: Handle
    kind: int
    to_view: Matrix
    """From the page or form that holds the object."""

    @property
    def bounds(self) -> Rect:
        sides = [ctypes.c_float() for _ in range(4)]
        pdfium_c.FPDFPageObj_GetBounds(self.handle, *sides)
        return self.to_view.rect(*(side.value for side in sides))

    @property
    def matrix(self) -> Matrix:
        """From the object's own coordinates to the viewer's."""
        matrix = pdfium_c.FS_MATRIX()
        pdfium_c.FPDFPageObj_GetMatrix(self.handle, matrix)
        return Matrix(matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f).then(self.to_view)


def address(handle: Handle) -> int:
    """Identifies a PDFium object: every call wraps the same pointer anew."""
    return ctypes.addressof(handle.contents) if handle else 0


def view_matrix(page: pdfium.PdfPage) -> Matrix:
    """From the page's coordinates to the viewer's, with the crop box and rotation applied."""
    left, bottom, right, top = page.get_bbox()
    return {
        0: Matrix(1, 0, 0, -1, -left, top),
        90: Matrix(0, 1, 1, 0, -bottom, -left),
        180: Matrix(-1, 0, 0, 1, right, -bottom),
        270: Matrix(0, -1, -1, 0, top, right),
    }[page.get_rotation()]


def page_objects(page: pdfium.PdfPage) -> list[PageObject]:
    """Everything on the page in drawing order, with forms opened."""
    count = pdfium_c.FPDFPage_CountObjects(page.raw)
    return list(_flatten([pdfium_c.FPDFPage_GetObject(page.raw, i) for i in range(count)], view_matrix(page)))


def _flatten(handles: list[Handle], to_view: Matrix) -> Iterator[PageObject]:
    for handle in handles:
        drawn = PageObject(handle, pdfium_c.FPDFPageObj_GetType(handle), to_view)
        if drawn.kind == pdfium_c.FPDF_PAGEOBJ_FORM:
            count = pdfium_c.FPDFFormObj_CountObjects(handle)
            yield from _flatten([pdfium_c.FPDFFormObj_GetObject(handle, i) for i in range(count)], drawn.matrix)
        else:
            yield drawn
