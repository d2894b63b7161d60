"""A small, straightened, grey copy of the page, in which to look for what is not text."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstyle.document import Word
from inkstyle.layout.geometry import Area
from inkstyle.layout.skew import Skew

Plane = NDArray[np.uint8]

_EM = 13
"""Pixels of the copy to an em of the text: enough to tell a rule from the words that it passes."""
_SHORTEST, _LONGEST = 900, 2400
"""Bounds on the longer side of the copy."""


class Canvas:
    """Its methods take and give pixels of the straightened page. `grey` has `scale` pixels to each of those."""

    def __init__(self, pixels: Plane, skew: Skew, em: float, words: list[Word]) -> None:
        self.skew, self.em, self._pixels = skew, em, pixels
        self._density = pixels.shape[1] / skew.width
        side = max(pixels.shape[:2])
        step = max(min(round(em * self._density / _EM), side // _SHORTEST), math.ceil(side / _LONGEST))
        step = min(step, *pixels.shape[:2])
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[: len(pixels) // step * step, : pixels.shape[1] // step * step]
        small = cv2.resize(grey, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
        self.scale = self._density / step
        self.grey = self._straightened(small, self.scale, (0, 0), (small.shape[1], small.shape[0]))
        self._words = self._word_areas(words)

    def length(self, ems: float) -> int:
        """In pixels of `grey`, and odd, so that a kernel of this length has a centre."""
        return min(max(round(ems * self.em * self.scale), 1), 201) | 1

    def without_words(self, across: float, down: float) -> Plane:
        """A mask that is 0 on each word grown by so many pixels of `grey`, and 255 elsewhere."""
        mask = np.full_like(self.grey, 255)
        for x0, y0, x1, y1 in (
            (self._words + np.array([-across, -down, across, down])).round().clip(0).astype(int).tolist()
        ):
            mask[y0:y1, x0:x1] = 0
        return mask

    def cut(self, area: Area, longest: int) -> Plane:
        """The area in colour, with at most `longest` pixels along its longer side."""
        x0, y0, x1, y1 = (round(edge * self._density) for edge in self.skew.box(area))
        shrink = min(longest / (max(area.width, area.height) * self._density), 1)
        scale = self._density * shrink
        around = self._pixels[y0:y1, x0:x1]
        if shrink < 1:
            size = max(round((x1 - x0) * shrink), 1), max(round((y1 - y0) * shrink), 1)
            around = np.asarray(cv2.resize(around, size, interpolation=cv2.INTER_AREA), np.uint8)
        size = max(round(area.width * scale), 1), max(round(area.height * scale), 1)
        return self._straightened(around, scale, area[:2], size, (x0 * shrink, y0 * shrink))

    def colors(self, areas: list[Area]) -> NDArray[np.float64]:
        """The RGB colour of most of each area."""
        left, top, right, bottom = np.array(areas).T[:, :, None]
        across, down = np.mgrid[0.1:0.9:5j, 0.2:0.8:4j].reshape(2, -1)
        xs, ys = self.skew.on_page(left + across * (right - left), top + down * (bottom - top))
        height, width = self._pixels.shape[:2]
        rows, columns = (ys * self._density).clip(0, height - 1), (xs * self._density).clip(0, width - 1)
        return np.asarray(np.median(self._pixels[rows.astype(int), columns.astype(int)], axis=1))

    def _straightened(
        self,
        image: cv2.typing.MatLike,
        scale: float,
        corner: tuple[float, float],
        size: tuple[int, int],
        offset: tuple[float, float] = (0, 0),
    ) -> Plane:
        """From `corner` of the straightened page. `image` shows the page at `scale`, from its own pixel `offset`."""
        x, y = self.skew.on_page(*corner)
        cos, sin = self.skew.cos, self.skew.sin
        matrix = np.array([[cos, -sin, x * scale - offset[0]], [sin, cos, y * scale - offset[1]]])
        if not sin:
            matrix = matrix.round()  # whole pixels stay sharp
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.uint8)

    def _word_areas(self, words: list[Word]) -> NDArray[np.float64]:
        x0, y0, x1, y1 = np.array([word.box for word in words], float).reshape(-1, 4).T
        x, y = self.skew.level((x0 + x1) / 2, (y0 + y1) / 2)
        across, down = (x1 - x0) / 2, np.maximum(y1 - y0 - abs(self.skew.sin) * (x1 - x0), (y1 - y0) / 2) / 2
        return np.asarray(np.array([x - across, y - down, x + across, y + down]).T * self.scale, np.float64)


def kernel(width: int, height: int) -> Plane:
    return np.ones((height, width), np.uint8)
