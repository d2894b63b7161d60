"""What the readers of OCR results give: pieces of text with places, in the result's own coordinates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from inkstyle.errors import InputError

type Point = tuple[float, float]
type Rect = tuple[float, float, float, float]

NOWHERE: Rect = (0, 0, 0, 0)
"""The box of a piece for which the result gives none."""
MAX_COORDINATE = 1e9


class Label(NamedTuple):
    """A word without its place."""

    text: str
    id: str | None
    confidence: float | None


class Piece(NamedTuple):
    """A word, or a line or region whose words are still to be found. It may have no text."""

    text: str
    box: Rect
    level: Literal["word", "line", "region"] = "word"
    id: str | None = None
    confidence: float | None = None
    outline: Sequence[Point] = ()
    members: Sequence[Label] = ()
    """Of a line that has words, but no usable boxes for them."""

    @property
    def labels(self) -> Sequence[Label]:
        if self.members:
            return self.members
        texts = self.text.split()
        if self.level == "word" and len(texts) == 1:
            return [Label(texts[0], self.id, self.confidence)]
        return [Label(text, part_id(self.id, number), self.confidence) for number, text in enumerate(texts, 1)]


@dataclass(frozen=True)
class GivenPage:
    """One page of another engine's result."""

    lines: list[list[Piece]]
    size: Point | None = None
    """Width and height, if the result states them."""
    relative: bool = False
    """Whether coordinates are fractions of the page, so that `size` says nothing of its shape."""
    units_per_inch: float | None = None
    """None for pixels."""
    from_bottom: bool = False
    """Whether y counts upwards."""
    number: int | None = None
    """If the result says which page of the input this is."""


def part_id(id: str | None, number: int) -> str | None:
    """The id of a word that was found inside the piece `id`."""
    return id and f"{id}/{number}"


def page_size(width: float | None, height: float | None) -> Point | None:
    return (width, height) if width and height and min(width, height) > 1 / MAX_COORDINATE else None


def bounds(points: Iterable[Sequence[float]]) -> Rect:
    if not (listed := list(points)):
        return NOWHERE
    xs, ys = zip(*listed, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def hull(boxes: Iterable[Rect]) -> Rect:
    return bounds(corner for box in boxes if box != NOWHERE for corner in (box[:2], box[2:]))


def in_pairs(numbers: Sequence[float]) -> list[Point]:
    if len(numbers) % 2:
        raise InputError("a polygon has an odd number of coordinates")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def to_numbers(text: str) -> list[float]:
    """The numbers of a list that spaces or commas part."""
    try:
        numbers = list(map(float, text.replace(",", " ").split()))
        if sum(map(abs, numbers)) <= MAX_COORDINATE:  # false for NaN too
            return numbers
    except ValueError:
        pass
    raise InputError(f"{text[:40]!r} stands where coordinates or other numbers should")


def line_of(line: Piece, words: list[Piece]) -> list[Piece]:
    """The pieces of a line: its words if their boxes are of use, and otherwise the line as a whole."""
    texts = [word for word in words if word.text.strip()]
    if not texts:
        is_rule = any(word.text for word in words)  # Tesseract writes one as a word of white space
        return [] if is_rule or (line.box == NOWHERE and not line.text.strip()) else [_placed(line)]
    if all(word.box != NOWHERE for word in texts) and not _are_interpolated(texts, line.box):
        return texts
    labels = [label for word in texts for label in word.labels]
    return [_placed(line._replace(text=" ".join(label.text for label in labels), members=labels))]


def _placed(piece: Piece) -> Piece:
    if piece.box == NOWHERE:
        raise InputError(f"the text {piece.text[:40]!r} has no box")
    return piece


def _are_interpolated(words: list[Piece], line: Rect) -> bool:
    """Transkribus guesses word boxes from letter counts. They are as high as the line, and overlap or stick out."""
    _, top, _, bottom = words[0].box
    if line == NOWHERE or any(word.box[1] != top or word.box[3] != bottom for word in words):
        return False
    slack = 0.15 * (bottom - top)
    left, _, right, _ = hull(word.box for word in words)
    overlaps = sum(min(a.box[2], b.box[2]) - max(a.box[0], b.box[0]) > slack for a, b in pairwise(words))
    return max(line[0] - left, right - line[2]) > slack or 2 * overlaps >= len(words)
