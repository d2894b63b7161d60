"""Where lines sit once the page's skew is taken out."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from inkstyle.document import Line, Word

ASCENT, DESCENT = 0.75, 0.2
"""How far ink usually reaches above and below the baseline, in ems."""
MAX_SKEW = math.radians(25)
_DESCENDER = re.compile(r"[gjpqyQ,;()\[\]{}/|@_]")


class Frame(NamedTuple):
    """The edges between which text is set."""

    left: float
    right: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def center(self) -> float:
        return (self.left + self.right) / 2


@dataclass(slots=True, eq=False)
class Piece:
    """A line, measured in pixels of the straightened page."""

    line: Line
    text: str
    left: float
    right: float
    baseline: float
    em: float
    turned: bool = False
    """Whether it runs in another direction than the page, as a stamp up the margin does."""
    above: "Piece | None" = None
    """The line of running text that it seems to continue."""

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def center(self) -> float:
        return (self.left + self.right) / 2

    @property
    def top(self) -> float:
        return self.baseline - ASCENT * self.em

    @property
    def bottom(self) -> float:
        return self.baseline + DESCENT * self.em


def straighten(lines: list[Line], width: int, height: int, dpi: float) -> list[Piece]:
    """One piece for each line, with the page turned about its centre until most of its text is level."""
    directions = [_direction(line) for line in lines]
    level = [(angle, length) for angle, length in directions if length and abs(angle) < MAX_SKEW]
    skew = weighted_median(level) if level else 0.0
    cos, sin = math.cos(skew), math.sin(skew)

    def upright_x(x: float, y: float) -> float:
        return width / 2 + (x - width / 2) * cos + (y - height / 2) * sin

    def upright_y(x: float, y: float) -> float:
        return height / 2 - (x - width / 2) * sin + (y - height / 2) * cos

    pieces = []
    for line, (angle, _) in zip(lines, directions, strict=True):
        em = _em(line.words, dpi, abs(sin))
        first = min(word.box for word in line.words)
        last = max((word.box for word in line.words), key=lambda box: box[2])
        left = upright_x(first[0], (first[1] + first[3]) / 2)
        right = upright_x(last[2], (last[1] + last[3]) / 2)
        feet: Sequence[tuple[float, float]] = line.baseline or [_foot(word, em, abs(sin)) for word in line.words]
        baseline = median(upright_y(x, y) for x, y in feet)
        pieces.append(Piece(line, line.text, left, right, baseline, em, turned=abs(angle) >= MAX_SKEW))
    return pieces


def extent(pieces: list[Piece]) -> Frame:
    return Frame(min(piece.left for piece in pieces), max(piece.right for piece in pieces))


def even(edges: list[float], em: float) -> bool:
    """Whether the edges of several lines line up."""
    return max(edges) - min(edges) < 0.5 * em


def text_frame(pieces: list[Piece], page_width: float) -> Frame:
    """The page's side margins. Text too sparse to show them, such as a title page's, gets equal ones."""
    text = extent(pieces)
    if text.width > 0.55 * page_width:
        return text
    margin = min(text.left, page_width - text.right, page_width / 6)
    return Frame(margin, page_width - margin)


def typical_em(pieces: list[Piece]) -> float:
    return weighted_median((piece.em, len(piece.text)) for piece in pieces)


def weighted_median(weighted: Iterable[tuple[float, float]]) -> float:
    """The median of `(value, weight)` pairs."""
    ordered = sorted(weighted)
    remaining = sum(weight for _, weight in ordered) / 2
    for value, weight in ordered[:-1]:
        remaining -= weight
        if remaining < 0:
            return value
    return ordered[-1][0]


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
