"""A page as a word processor sets it: margins, columns, indents and spacing, all in points."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from inkstyle.document import Block, Page
from inkstyle.formats.flow import Flow, Passage
from inkstyle.layout.geometry import Frame, Piece, extent, straighten, text_frame

_ABOVE_BASELINE = 0.8
"""The share of a line of fixed height that word processors put above the baseline."""
_INCH = 72.0


class Stop(NamedTuple):
    """Where a cell of a row is set, from its column's left edge."""

    left: float
    right: float
    flush_right: bool


@dataclass(frozen=True)
class Paragraph:
    passage: Passage
    left: float
    right: float
    first_line: float
    """From `left`; negative where the first line hangs."""
    marker_width: float
    """From the start of a list item's marker to the start of its text."""
    space_before: float
    leading: float
    stops: list[Stop]


@dataclass(frozen=True)
class Column:
    frame: Frame
    paragraphs: list[Paragraph]


@dataclass(frozen=True)
class Sheet:
    width: float
    height: float
    frame: Frame
    top_margin: float
    bottom_margin: float
    sections: list[list[Column]]

    @property
    def passages(self) -> list[Passage]:
        return [each.passage for section in self.sections for column in section for each in column.paragraphs]


class _Placed(NamedTuple):
    block: Block
    pieces: list[Piece]


def set_page(page: Page, flow: Flow) -> Sheet:
    points = _INCH / page.dpi
    width, height = page.width * points, page.height * points
    pieces = straighten(page.lines, page.width, page.height, page.dpi)
    for piece in pieces:
        piece.left, piece.right = piece.left * points, piece.right * points
        piece.baseline, piece.em = piece.baseline * points, piece.em * points
    level = [piece for piece in pieces if not piece.turned] or pieces
    if not level:
        margin = min(_INCH, width / 8, height / 8)
        return Sheet(width, height, Frame(margin, width - margin), margin, margin, [[Column(Frame(0, width), [])]])

    text = text_frame(level, width)
    frame = Frame(max(text.left, 0), min(text.right + _slack(text), width))
    remaining = iter(pieces)
    placed = [_Placed(block, [next(remaining) for _ in block.lines]) for block in page.blocks]
    top = max(min(piece.baseline - piece.em for piece in level), 0)
    top = top if top < height / 4 else min(_INCH, height / 4)

    sections, cursor = [], top
    for columns in _sections(placed):
        frames = _column_frames(columns, frame)
        set_columns = [_set_column(*column, cursor, flow, points) for column in zip(columns, frames, strict=True)]
        sections.append([column for column, _ in set_columns])
        cursor = max(bottom for _, bottom in set_columns)
    # Spare room, so that a substituted font that takes a few lines more does not spill onto a page of its own.
    bottom = min(max(height - cursor - _INCH * 0.75, 0), top, _INCH)
    return Sheet(width, height, frame, top, bottom, sections)


def _slack(frame: Frame) -> float:
    """Ink is narrower than the room that its letters need, and a line set to the ink's width would wrap."""
    return 1 + 0.005 * frame.width


def _sections(blocks: list[_Placed]) -> list[list[list[_Placed]]]:
    sections: list[list[list[_Placed]]] = []
    previous = (0, 0)
    for (count, index), column in groupby(blocks, key=lambda each: (each.block.column_count, each.block.column)):
        if count != previous[0] or index < previous[1]:
            sections.append([])
        sections[-1].append(list(column))
        previous = count, index
    return sections


def _column_frames(columns: list[list[_Placed]], page: Frame) -> list[Frame]:
    """Frames that fill the page's frame from edge to edge, with the gutters that the text shows."""
    extents = [extent([piece for each in column for piece in each.pieces]) for column in columns]
    lefts = [page.left, *(text.left for text in extents[1:])]
    rights = [*(min(text.right + _slack(text), after.left) for text, after in pairwise(extents)), page.right]
    return [Frame(left, max(right, left + 1)) for left, right in zip(lefts, rights, strict=True)]


def _set_column(blocks: list[_Placed], frame: Frame, cursor: float, flow: Flow, points: float) -> tuple[Column, float]:
    """The column, and the height at which it ends if it starts at `cursor`."""
    paragraphs = []
    for block, pieces in blocks:
        cells = [list(cell) for _, cell in groupby(pieces, key=lambda piece: piece.line.cell)]
        tallest = max(cells, key=len)
        em = max(piece.em for piece in pieces)
        if len(tallest) > 1:
            leading = max((tallest[-1].baseline - tallest[0].baseline) / (len(tallest) - 1), 0.9 * em)
        else:
            leading = min(max((tallest[0].baseline - cursor) / _ABOVE_BASELINE, em), 1.2 * em)
        space = 0.0 if pieces[0].turned else max(tallest[0].baseline - _ABOVE_BASELINE * leading - cursor, 0)
        cursor += space + leading * len(tallest)
        if passage := flow.passage(block):
            marker_width = _marker_width(pieces[0], block.marker, points) if block.marker else 0.0
            indents = (0.0, 0.0, 0.0) if pieces[0].turned else _indents(block, cells[0], frame, marker_width)
            stops = [_stop(cell, frame) for cell in cells]
            paragraphs.append(Paragraph(passage, *indents, marker_width, space, leading, stops))
    return Column(frame, paragraphs), cursor


def _indents(block: Block, lines: list[Piece], frame: Frame, marker_width: float) -> tuple[float, float, float]:
    """The left and right indents, and that of the first line. Those too small to be meant are left out."""
    text, em = extent(lines), lines[0].em

    def meant(indent: float) -> float:
        return indent if abs(indent) > 0.3 * em else 0.0

    before, after = max(text.left - frame.left, 0), max(frame.right - text.right - _slack(text), 0)
    wraps = len(lines) > 1 and block.kind != "row"
    if block.align == "center":
        spare = max(min(before, after) - 2 * em, 0) if wraps else 0.0
        offset = meant(2 * (text.center - frame.center))
        return spare + max(offset, 0), spare + max(-offset, 0), 0.0
    if block.align == "right":
        return (meant(max(before - em, 0)) if wraps else 0.0), meant(after), 0.0
    body = min(line.left for line in lines[1:]) if wraps else lines[0].left + marker_width
    if not wraps or (block.align == "left" and after < 4 * em):  # a ragged edge falls short by itself
        after = 0.0
    elif block.align == "left":
        after -= em
    return meant(max(body - frame.left, 0)), meant(after), meant(lines[0].left - body)


def _marker_width(line: Piece, marker: str, points: float) -> float:
    words = line.line.words
    return (words[1].box[0] - words[0].box[0]) * points if len(words) > 1 and words[0].text == marker else line.em


def _stop(cell: list[Piece], frame: Frame) -> Stop:
    """Figures, and short text at the right edge, are set from the right, so that a wider font does not wrap them."""
    text = extent(cell)
    figure = not any(letter.isalpha() for letter in cell[0].text)
    at_edge = frame.right - text.right < cell[0].em and text.width < frame.width / 2
    return Stop(text.left - frame.left, text.right - frame.left, len(cell) == 1 and (figure or at_edge))
