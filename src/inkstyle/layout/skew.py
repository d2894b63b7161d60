"""Taking out a page's skew."""

import math
import re
from collections.abc import Sequence
from statistics import median

from inkstyle.document import Box, Line, Word
from inkstyle.layout.geometry import ASCENT, DESCENT, Area, Piece, weighted_median

MAX_SKEW = math.radians(25)
_DESCENDER = re.compile(r"[gjpqyQ,;()\[\]{}/|@_]")


class Skew:
    """The turn about a page's centre that makes most of its text level."""

    def __init__(self, lines: list[Line], width: int, height: int) -> None:
        level = [(angle, length) for angle, length in map(_direction, lines) if length and abs(angle) < MAX_SKEW]
        angle = weighted_median(level) if level else 0.0
        self.cos, self.sin = math.cos(angle), math.sin(angle)
        self.width, self.height = width, height

    def level(self, x: float, y: float) -> tuple[float, float]:
        """Where a point of the page lies on the straightened page."""
        return self._turn(x, y, self.sin)

    def on_page(self, x: float, y: float) -> tuple[float, float]:
        return self._turn(x, y, -self.sin)

    def box(self, area: Area) -> Box:
        """The box of the page that holds `area`."""
        xs, ys = zip(*(self.on_page(x, y) for x in area[::2] for y in area[1::2]), strict=True)
        x0, x1 = (min(max(round(x), 0), self.width) for x in (min(xs), max(xs)))
        y0, y1 = (min(max(round(y), 0), self.height) for y in (min(ys), max(ys)))
        return x0, y0, x1, y1

    def area(self, box: Box, width: float, height: float) -> Area:
        """The rectangle of `width` by `height` that `box` holds."""
        x, y = self.level((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)
        return Area(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    def _turn(self, x: float, y: float, sin: float) -> tuple[float, float]:
        x, y = x - self.width / 2, y - self.height / 2
        return self.width / 2 + x * self.cos + y * sin, self.height / 2 - x * sin + y * self.cos


def straighten(lines: list[Line], skew: Skew, dpi: float) -> list[Piece]:
    """One piece for each line."""
    tilt = abs(skew.sin)
    pieces = []
    for line in lines:
        em = _em(line.words, dpi, tilt)
        first = min(word.box for word in line.words)
        last = max((word.box for word in line.words), key=lambda box: box[2])
        left, _ = skew.level(first[0], (first[1] + first[3]) / 2)
        right, _ = skew.level(last[2], (last[1] + last[3]) / 2)
        feet: Sequence[tuple[float, float]] = line.baseline or [_foot(word, em, tilt) for word in line.words]
        baseline = median(skew.level(x, y)[1] for x, y in feet)
        pieces.append(Piece(line, line.text, left, right, baseline, em, turned=abs(_direction(line)[0]) >= MAX_SKEW))
    return pieces


def _direction(line: Line) -> tuple[float, float]:
    """The angle at which a line runs, and the length over which that was measured."""
    if len(line.baseline) > 1:
        (x0, y0), (x1, y1) = line.baseline[0], line.baseline[-1]
        return math.atan2(y1 - y0, x1 - x0) if x1 >= x0 else math.atan2(y0 - y1, x0 - x1), math.hypot(x1 - x0, y1 - y0)
    standing = [word.box for word in line.words if word.text.isalnum() and not _DESCENDER.search(word.text)]
    if len(standing) < 2:
        return 0.0, 0.0
    first, last = min(standing), max(standing)
    run, rise = (last[0] + last[2] - first[0] - first[2]) / 2, last[3] - first[3]
    return math.atan2(rise, run), math.hypot(run, rise)


def _em(words: list[Word], dpi: float, tilt: float) -> float:
    sizes = [(word.style.size * dpi / 72, len(word.text)) for word in words if word.style.size]
    if sizes:
        return weighted_median(sizes)
    heights = (
        (word.box[3] - word.box[1] - tilt * (word.box[2] - word.box[0]))
        / (ASCENT + DESCENT if _DESCENDER.search(word.text) else ASCENT)
        for word in words
    )
    return max(median(heights), 1.0)


def _foot(word: Word, em: float, tilt: float) -> tuple[float, float]:
    """The middle of a word's baseline, judged from its box."""
    x0, _, x1, y1 = word.box
    return (x0 + x1) / 2, y1 - tilt * (x1 - x0) / 2 - (DESCENT * em if _DESCENDER.search(word.text) else 0)
