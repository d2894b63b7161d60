"""The straight rules on a page, whether drawn as strokes, thin shapes or thin images."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2.raw as pdfium_c

from inkstyle.pdf.calls import bind, each
from inkstyle.pdf.objects import Matrix, PageObject, Rect

# In points.
_MAX_THICKNESS = 4.0
_MAX_SLOPE = 0.5
_MAX_SEAM = 0.8

_MAX_SEGMENTS = 5000  # beyond this a path is a drawing

_Point = tuple[float, float, bool]
"""`x, y`, and whether a straight line leads to it."""


@dataclass(slots=True)
class Rule:
    """A horizontal or vertical rule, from `start` to `end` along its length and at `position` across it."""

    position: float
    start: float
    end: float
    thickness: float
    pieces: int = 1


def drawn_rects(objects: list[PageObject]) -> list[Rect]:
    """Where something is drawn that may be a rule."""
    rects: list[Rect] = []
    for drawn in objects:
        if drawn.kind == pdfium_c.FPDF_PAGEOBJ_PATH:
            rects += _path_rects(drawn)
        elif drawn.kind == pdfium_c.FPDF_PAGEOBJ_IMAGE:
            rects.append(drawn.bounds)
    return rects


def find_rules(rects: list[Rect]) -> tuple[list[Rule], list[Rule]]:
    """The horizontal rules and the vertical ones, each sorted by position and with touching pieces joined."""
    horizontal, vertical = [], []
    for x0, y0, x1, y1 in rects:
        width, height = x1 - x0, y1 - y0
        if height <= min(width, _MAX_THICKNESS):
            horizontal.append(Rule((y0 + y1) / 2, x0, x1, height))
        elif width <= min(height, _MAX_THICKNESS):
            vertical.append(Rule((x0 + x1) / 2, y0, y1, width))
    return _join(horizontal), _join(vertical)


def _path_rects(path: PageObject) -> Iterator[Rect]:
    fill, stroke, line_width = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
    bind("FPDFPath_GetDrawMode")(path.handle, ctypes.byref(fill), ctypes.byref(stroke))
    bind("FPDFPageObj_GetStrokeWidth")(path.handle, ctypes.byref(line_width))
    matrix = path.matrix
    half = line_width.value * math.sqrt(abs(matrix.a * matrix.d - matrix.b * matrix.c)) / 2 if stroke.value else 0.0
    for points in _subpaths(path.handle, matrix):
        xs, ys, _ = zip(*points, strict=True)
        if fill.value and min(max(xs) - min(xs), max(ys) - min(ys)) <= _MAX_THICKNESS:
            yield min(xs) - half, min(ys) - half, max(xs) + half, max(ys) + half
        elif stroke.value and 0 < max(ys) - min(ys) < 1 and len(points) > 2:  # too flat to show as a box
            yield min(xs), min(ys) - half, max(xs), max(ys) + half
        elif stroke.value and all(straight for _, _, straight in points[1:]):  # a rounded box has no rules
            for (x0, y0, _), (x1, y1, _) in pairwise(points):
                if abs(y1 - y0) <= min(_MAX_SLOPE, abs(x1 - x0)):
                    yield min(x0, x1), y0 - half, max(x0, x1), y0 + half
                elif abs(x1 - x0) <= _MAX_SLOPE:
                    yield x0 - half, min(y0, y1), x0 + half, max(y0, y1)


def _subpaths(path: int, matrix: Matrix) -> list[list[_Point]]:
    count = bind("FPDFPath_CountSegments")(path)
    if count > _MAX_SEGMENTS:
        return []
    x, y = ctypes.c_float(), ctypes.c_float()
    outputs, get_point = (ctypes.addressof(x), ctypes.addressof(y)), bind("FPDFPathSegment_GetPoint")
    segments = each("FPDFPath_GetPathSegment", range(count), of=path)
    subpaths: list[list[_Point]] = []
    for segment, kind in zip(segments, each("FPDFPathSegment_GetType", segments), strict=True):
        get_point(segment, *outputs)
        if kind == pdfium_c.FPDF_SEGMENT_MOVETO or not subpaths:
            subpaths.append([])
        subpaths[-1].append((*matrix.point(x.value, y.value), kind == pdfium_c.FPDF_SEGMENT_LINETO))
    return subpaths


def _join(pieces: list[Rule]) -> list[Rule]:
    tracks: list[list[Rule]] = []
    for piece in sorted(pieces, key=lambda piece: piece.position):
        if tracks and piece.position - tracks[-1][0].position < 0.3:
            tracks[-1].append(piece)
        else:
            tracks.append([piece])
    rules = []
    for track in tracks:
        track.sort(key=lambda piece: piece.start)
        rules.append(track[0])
        for piece in track[1:]:
            if piece.start - rules[-1].end <= _MAX_SEAM:
                rules[-1].end = max(rules[-1].end, piece.end)
                rules[-1].pieces += 1
            else:
                rules.append(piece)
    return sorted(rules, key=lambda rule: rule.position)
