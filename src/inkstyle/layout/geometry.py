"""Where lines sit once the page's skew is taken out."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from inkstyle.document import Block, Box, Line, Word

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


class Area(NamedTuple):
    """A rectangle on the straightened page."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def overlap(self, other: "Area") -> float:
        """The share of the smaller of the two that the other covers."""
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(width, 0) * max(height, 0) / max(min(self.width * self.height, other.width * other.height), 1)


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
    bullet: str | None = None
    """One that the pixels show before the text, and that `left` includes."""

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

    @property
    def middle(self) -> float:
        """The height of the middle of its small letters."""
        return self.baseline - 0.3 * self.em

    def word_frames(self) -> list[Frame]:
        shift = self.right - max(word.box[2] for word in self.line.words)
        return [Frame(word.box[0] + shift, word.box[2] + shift) for word in self.line.words]

    def part(self, indices: Sequence[int]) -> "Piece":
        """The piece that some of its words make."""
        if len(indices) == len(self.line.words):
            return self
        frames, words = self.word_frames(), [self.line.words[index] for index in indices]
        left, right = min(frames[index].left for index in indices), max(frames[index].right for index in indices)
        line = Line(words=words, baseline=_baseline_under(words, self.line.baseline))
        return Piece(line, line.text, left, right, self.baseline, self.em)


class Slab(Piece):
    """A table or a picture. To the search for columns, it is one wordless line at its top."""

    __slots__ = ("area", "block")

    def __init__(self, block: Block, area: Area, em: float) -> None:
        super().__init__(Line.model_construct(words=[]), "", area.left, area.right, area.top + ASCENT * em, em)
        self.block, self.area = block, area

    @property
    def bottom(self) -> float:
        return self.area.bottom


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


def extent(pieces: Sequence[Piece]) -> Frame:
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


def _baseline_under(words: list[Word], baseline: list[tuple[int, int]]) -> list[tuple[int, int]]:
    if len(baseline) < 2:
        return []
    ends = [min(word.box[0] for word in words), max(word.box[2] for word in words)]
    heights = np.interp(ends, *np.array(sorted(baseline)).T)
    points = [(x, round(y)) for x, y in zip(ends, heights.tolist(), strict=True)]
    return points if baseline[0] <= baseline[-1] else points[::-1]
