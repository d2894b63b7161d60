"""Lines, tables and pictures, as they sit on the straightened page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkstyle.document import Block, Line, Word

ASCENT, DESCENT = 0.75, 0.2
"""How far ink usually reaches above and below the baseline, in ems."""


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

    def overlap(self, other: Area) -> float:
        """The share of the smaller of the two that the other covers."""
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(width, 0) * max(height, 0) / max(min(self.width * self.height, other.width * other.height), 1)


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
    above: Piece | None = None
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

    def part(self, indices: Sequence[int]) -> Piece:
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


def _baseline_under(words: list[Word], baseline: list[tuple[int, int]]) -> list[tuple[int, int]]:
    if len(baseline) < 2:
        return []
    ends = [min(word.box[0] for word in words), max(word.box[2] for word in words)]
    heights = np.interp(ends, *np.array(sorted(baseline)).T)
    points = [(x, round(y)) for x, y in zip(ends, heights.tolist(), strict=True)]
    return points if baseline[0] <= baseline[-1] else points[::-1]
