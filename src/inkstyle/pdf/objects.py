"""The objects drawn on a page, and the way from their coordinates to the viewer's."""

import ctypes
import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from numpy.typing import NDArray

from inkstyle.pdf.calls import address, bind, each

Rect = tuple[float, float, float, float]
"""`x0, y0, x1, y1` in points from the top left of the page as a viewer shows it."""

Floats = NDArray[np.float64]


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

    def then(self, outer: Matrix) -> Matrix:
        a, b, c, d, _, _ = outer
        axes = a * self.a + c * self.b, b * self.a + d * self.b, a * self.c + c * self.d, b * self.c + d * self.d
        return Matrix(*axes, *outer.point(self.e, self.f))


def turning(degrees: float) -> Matrix:
    """The clockwise turn about the top left corner."""
    cos, sin = round(math.cos(math.radians(degrees)), 12), round(math.sin(math.radians(degrees)), 12)
    return Matrix(cos, sin, -sin, cos, 0, 0)


def turn_points(x: Floats, y: Floats, degrees: Floats) -> tuple[Floats, Floats]:
    """`turning` for many points, each by its own angle."""
    if not degrees.any():
        return x, y
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return cos * x - sin * y, sin * x + cos * y


def turn_rects(rects: Floats, degrees: Floats) -> Floats:
    """The upright rectangles around the turned ones. A rectangle may be given by any two opposite corners."""
    x, y = turn_points(rects.T[[0, 2, 0, 2]], rects.T[[1, 1, 3, 3]], degrees)
    return np.stack([x.min(0), y.min(0), x.max(0), y.max(0)], axis=1)


class PageObject(NamedTuple):
    """A piece of text, a path or an image."""

    handle: int
    kind: int
    to_view: Matrix
    """From the page or form that holds the object."""

    @property
    def bounds(self) -> Rect:
        sides = [ctypes.c_float() for _ in range(4)]
        bind("FPDFPageObj_GetBounds")(self.handle, *map(ctypes.byref, sides))
        return self.to_view.rect(*(side.value for side in sides))

    @property
    def matrix(self) -> Matrix:
        """From the object's own coordinates to the viewer's."""
        numbers = (ctypes.c_float * 6)()
        bind("FPDFPageObj_GetMatrix")(self.handle, numbers)
        return Matrix(*numbers[:]).then(self.to_view)


def view_matrix(page: pdfium.PdfPage) -> Matrix:
    """From the page's coordinates to the viewer's, with the crop box and rotation applied."""
    left, bottom, right, top = page.get_bbox()
    return {
        0: Matrix(1, 0, 0, -1, -left, top),
        90: Matrix(0, 1, 1, 0, -bottom, -left),
        180: Matrix(-1, 0, 0, 1, right, -bottom),
        270: Matrix(0, -1, -1, 0, top, right),
    }[page.get_rotation()]


def page_objects(page: pdfium.PdfPage, first: int = 0) -> list[PageObject]:
    """Everything on the page in drawing order, from its `first` object on, with forms opened."""
    indices = range(pdfium_c.FPDFPage_CountObjects(page.raw))[first:]
    return list(_flatten(each("FPDFPage_GetObject", indices, of=address(page.raw)), view_matrix(page)))


def text_handles(objects: list[PageObject]) -> list[int]:
    return [drawn.handle for drawn in objects if drawn.kind == pdfium_c.FPDF_PAGEOBJ_TEXT]


@contextmanager
def left_out(handles: list[int]) -> Iterator[None]:
    """Until the block ends, the page is rendered without these objects."""
    set_active = bind("FPDFPageObj_SetIsActive")
    try:
        list(map(set_active, handles, repeat(False)))
        yield
    finally:
        list(map(set_active, handles, repeat(True)))


def _flatten(handles: list[int], to_view: Matrix) -> Iterator[PageObject]:
    for drawn in map(PageObject, handles, each("FPDFPageObj_GetType", handles), repeat(to_view)):
        if drawn.kind == pdfium_c.FPDF_PAGEOBJ_FORM:
            indices = range(bind("FPDFFormObj_CountObjects")(drawn.handle))
            yield from _flatten(each("FPDFFormObj_GetObject", indices, of=drawn.handle), drawn.matrix)
        else:
            yield drawn
