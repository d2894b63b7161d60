"""Pictures: what is left of the page once words, rules and flat shading are taken away."""

from base64 import b64encode
from collections.abc import Iterator

import cv2
import numpy as np

from inkstyle.document import Block, Picture
from inkstyle.layout.canvas import Canvas, Plane, kernel
from inkstyle.layout.geometry import Area, Piece, Slab
from inkstyle.layout.grid import Rules
from inkstyle.layout.rows import group_rows
from inkstyle.layout.skew import Skew

_CONTRAST = 36
"""Grey levels across an edge. Shadows, stains and the print on the other side are softer."""
_SMALLEST = 2.2
"""In ems, each way."""
_LONGEST_IMAGE = 1600
_JPEG_QUALITY = 82
_MOST_PICTURES = 60
_Rectangle = tuple[int, int, int, int]


def take_pictures(
    rules: Rules, tables: list[Slab], pieces: list[Piece], canvas: Canvas
) -> tuple[list[Slab], list[Piece]]:
    """The pictures, and the text that is not in one."""
    marks = _Marks(canvas, rules, tables)
    areas: list[Area] = []
    # The later searches part a picture from a frame that it touches, and from one that it shares with text.
    for mask, reach in ((marks.outlines, 0.8), (marks.edges, 0), (marks.details, 0.8)):
        for area in marks.shapes(mask, reach):
            if len(areas) < _MOST_PICTURES and not any(area.overlap(table.area) > 0.5 for table in tables):
                areas = _add(area, areas, pieces, canvas.skew)
    slabs = []
    for area in areas:
        inside = {piece for piece in pieces if _holds(area, piece)}
        pieces = [piece for piece in pieces if piece not in inside]
        lines = [piece.line for row in group_rows(list(inside)) for piece in row]
        slabs.append(Slab(Block(kind="picture", picture=_picture(area, canvas), lines=lines), area, canvas.em))
    return slabs, pieces


class _Marks:
    """The edges outside words and tables, at half of the canvas's resolution.

    `outlines` include faint ones, which show how far a picture reaches. `details` are those that are no rules.
    """

    def __init__(self, canvas: Canvas, rules: Rules, tables: list[Slab]) -> None:
        self._scale, self._em = canvas.scale / 2, canvas.em * canvas.scale / 2
        margin = canvas.length(0.15) + 2
        self._blank = canvas.without_words(margin, margin)[::2, ::2].copy()
        self._grey = cv2.resize(canvas.grey, self._blank.shape[::-1])
        contrast = cv2.morphologyEx(self._grey, cv2.MORPH_GRADIENT, kernel(3, 3))
        contrast = cv2.bitwise_and(contrast, self._blank)
        for table in tables:
            self._erase(contrast, table.area, 3)
        faint = min(max(_CONTRAST / 2, 3 * float(np.median(contrast[::4, ::4]))), _CONTRAST)
        self.outlines, self.edges = (
            np.asarray(cv2.threshold(contrast, least, 255, cv2.THRESH_BINARY)[1], np.uint8)
            for least in (faint, _CONTRAST)
        )
        self.details = self.edges.copy()
        for at, start, end, spread, _ in rules.level:
            if end - start > 4 * canvas.em:
                self._erase(self.details, Area(start, at - spread, end, at + spread), 2)
        for at, start, end, spread, _ in rules.upright:
            if end - start > 2 * canvas.em:
                self._erase(self.details, Area(at - spread, start, at + spread, end), 2)

    def shapes(self, mask: Plane, ems: float) -> Iterator[Area]:
        """The clusters of `mask`, with gaps of `ems` closed, that look like pictures, the largest first."""
        reach = round(ems * self._em) | 1
        clusters = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, kernel(reach, reach), borderValue=0)
        contours = cv2.findContours(clusters, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        boxed = [(cv2.boundingRect(contour), contour) for contour in contours]
        for (x, y, width, height), contour in sorted(boxed, key=lambda each: -each[0][2] * each[0][3]):
            if min(width, height) >= _SMALLEST * self._em:
                filled = cv2.contourArea(contour) / (width * height)
                if self._is_picture((x, y, width, height), filled):
                    yield Area(*(edge / self._scale for edge in (x, y, x + width, y + height)))

    def _is_picture(self, rectangle: _Rectangle, filled: float) -> bool:
        x, y, width, height = rectangle
        page_height, page_width = self._grey.shape
        window = np.s_[y : y + height, x : x + width]
        core = np.s_[y + height // 4 : y + height - height // 4, x + width // 4 : x + width - width // 4]
        wordy = 1 - cv2.countNonZero(self._blank[window]) / (width * height)
        marked = cv2.countNonZero(self.details[window])
        detail = marked / (width * height)
        tones = cv2.meanStdDev(self._grey[core], mask=self._blank[core])[1].item()
        shaded = wordy < 0.08 and filled > 0.85 and tones > 8  # as a soft photograph is
        drawn = detail > max(0.02, 0.3 * wordy) and marked > 4 * (width + height)  # more than a panel's round corner
        if wordy > 0.35 or not (shaded or drawn or self._dense_share(window) > 0.03):
            return False
        margin = min(x, y, page_width - x - width, page_height - y - height) / min(page_width, page_height)
        if margin < 0.012:  # the scanner's lid, the desk or the next page, unless it is a whole photograph
            return filled > 0.85 and min(width / page_width, height / page_height) > 0.2 and detail > 0.15
        hole = margin < 0.09 and max(width, height) < 1.4 * min(width, height) and width < 0.07 * page_width
        return not (hole and tones < 12)

    def _dense_share(self, window: tuple[slice, slice]) -> float:
        """How much of the window is thick with edges, as lines and frames are not."""
        side = max(round(1.2 * self._em), 9)
        return float((cv2.blur(self.edges[window], (side, side), borderType=cv2.BORDER_CONSTANT) > 150).mean())

    def _erase(self, mask: cv2.typing.MatLike, area: Area, margin: int) -> None:
        x0, y0, x1, y1 = (round(edge * self._scale) for edge in area)
        mask[max(y0 - margin, 0) : max(y1 + margin, 0), max(x0 - margin, 0) : max(x1 + margin, 0)] = 0


def _add(area: Area, areas: list[Area], pieces: list[Piece], skew: Skew) -> list[Area]:
    """Pictures that overlap become one. None may take in running text, or be a photograph of the text itself."""
    touched = [other for other in areas if area.overlap(other) > 0.05]
    if any(other.width >= area.width and area.overlap(other) > 0.9 for other in touched):
        return areas
    lefts, tops, rights, bottoms = zip(area, *touched, strict=True)
    joined = Area(min(lefts), min(tops), max(rights), max(bottoms))
    inside = [piece for piece in pieces if _holds(joined, piece)]
    running = sum(len(piece.line.words) for piece in inside if piece.above and len(piece.line.words) > 4)
    whole_page = joined.width * joined.height > 0.4 * skew.width * skew.height
    if running > 8 or (whole_page and len(inside) > len(pieces) / 2):
        return areas
    return [*(other for other in areas if other not in touched), joined]


def _holds(area: Area, piece: Piece) -> bool:
    shared = min(area.right, piece.right) - max(area.left, piece.left)
    return area.top < piece.middle < area.bottom and shared > 0.8 * piece.width


def _picture(area: Area, canvas: Canvas) -> Picture:
    image = cv2.cvtColor(canvas.cut(area, _LONGEST_IMAGE), cv2.COLOR_RGB2BGR)
    encoded = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1].tobytes()
    uri = f"data:image/jpeg;base64,{b64encode(encoded).decode()}"
    return Picture(
        box=canvas.skew.box(area), width=max(round(area.width), 1), height=max(round(area.height), 1), uri=uri
    )
