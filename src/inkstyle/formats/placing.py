"""Where each paragraph, table and picture stands in its column, in points."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import NamedTuple

from inkstyle.document import Block, Picture, Table
from inkstyle.formats.flow import FlowingPage, Passage
from inkstyle.layout.geometry import Area, Frame, Piece, Slab, extent
from inkstyle.layout.skew import Skew, straighten

_ABOVE_BASELINE = 0.8
"""The share of a line of fixed height that word processors put above the baseline."""
_BULLET_WIDTH = 1.3
"""In ems, for a bullet that is not among the words."""


class Placed(NamedTuple):
    block: Block
    passage: Passage | None
    pieces: list[Piece]
    """Of a table or a picture: its slab, and then its lines."""
    points: float
    """To a pixel."""

    @property
    def top(self) -> float:
        first = self.pieces[0]
        return first.area.top if isinstance(first, Slab) else min(piece.baseline - piece.em for piece in self.pieces)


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


class SetCell(NamedTuple):
    leading: float
    vertical_align: str


@dataclass(frozen=True)
class SetTable:
    passage: Passage
    table: Table
    left: float
    space_before: float
    widths: list[float]
    heights: list[float]
    cells: list[SetCell]


@dataclass(frozen=True)
class SetPicture:
    passage: Passage
    picture: Picture
    left: float
    space_before: float
    width: float
    height: float
    floats: bool
    """Whether something stands beside it. It then takes no height of its own."""


Setting = Paragraph | SetTable | SetPicture


def place_blocks(flowing: FlowingPage) -> Iterator[Placed]:
    page = flowing.page
    points, skew = 72 / page.dpi, Skew(page.lines, page.width, page.height)
    for block, passage in zip(page.blocks, flowing.passages, strict=True):
        pieces = straighten(block.lines, skew, page.dpi)
        for piece in pieces:
            piece.left, piece.right = piece.left * points, piece.right * points
            piece.baseline, piece.em = piece.baseline * points, piece.em * points
        area = None
        if block.table:
            area = skew.area(block.table.box, sum(block.table.widths), sum(block.table.heights))
        elif block.picture:
            area = skew.area(block.picture.box, block.picture.width, block.picture.height)
        slab = [Slab(block, Area(*(edge * points for edge in area)), em=10)] if area else []
        yield Placed(block, passage, [*slab, *pieces], points)


def slack(frame: Frame) -> float:
    """Ink is narrower than the room that its letters need, and a line set to the ink's width would wrap."""
    return 1 + 0.005 * frame.width


def set_column(blocks: list[Placed], frame: Frame, cursor: float) -> tuple[list[Setting], float]:
    """The column's contents, and the height at which it ends if it starts at `cursor`."""
    items: list[Setting | None] = []
    lowest = cursor
    for index, (block, passage, pieces, points) in enumerate(blocks):
        if not isinstance(slab := pieces[0], Slab):
            paragraph, cursor = _set_paragraph(blocks[index], frame, cursor)
            items.append(paragraph)
            continue
        area = slab.area
        left, space = max(area.left - frame.left, 0), area.top - cursor
        beside = space < -5 or any(after.top < area.bottom - 5 for after in blocks[index + 1 : index + 2])
        if passage and block.table:
            widths, heights = ([size * points for size in sizes] for sizes in (block.table.widths, block.table.heights))
            cells = _set_cells(block.table, pieces[1:], list(accumulate(heights, initial=area.top)))
            items.append(SetTable(passage, block.table, left, max(space, 0), widths, heights, cells))
        elif passage and block.picture:
            space = space if beside else max(space, 0)
            items.append(SetPicture(passage, block.picture, left, space, area.width, area.height, beside))
        lowest = max(lowest, area.bottom)
        if block.table or not beside:
            cursor += max(space, 0) + area.height
    return [item for item in items if item], max(cursor, lowest)


def _set_cells(table: Table, pieces: list[Piece], ys: list[float]) -> list[SetCell]:
    contents = {index: list(lines) for index, lines in groupby(pieces, key=lambda piece: piece.line.cell)}
    cells = []
    for index, cell in enumerate(table.cells):
        top, bottom = ys[cell.row], ys[cell.row + cell.row_span]
        if lines := contents.get(index):
            em = max(line.em for line in lines)
            leading = _leading(lines, em) if len(lines) > 1 else max(min(1.2 * em, bottom - top - 1), em)
            above, below = lines[0].top - top, bottom - lines[-1].bottom
            align = "center" if abs(above - below) < em else "top" if above < below else "bottom"
            cells.append(SetCell(min(leading, 1.5 * em), align))
        else:
            cells.append(SetCell(max(min(bottom - top - 1, 12), 1), "top"))
    return cells


def _leading(lines: list[Piece], em: float) -> float:
    return max((lines[-1].baseline - lines[0].baseline) / (len(lines) - 1), 0.9 * em)


def _set_paragraph(placed: Placed, frame: Frame, cursor: float) -> tuple[Paragraph | None, float]:
    block, passage, pieces, points = placed
    cells = [list(cell) for _, cell in groupby(pieces, key=lambda piece: piece.line.cell)]
    tallest = max(cells, key=len)
    em = max(piece.em for piece in pieces)
    if len(tallest) > 1:
        leading = _leading(tallest, em)
    else:
        leading = min(max((tallest[0].baseline - cursor) / _ABOVE_BASELINE, em), 1.2 * em)
    space = 0.0 if pieces[0].turned else max(tallest[0].baseline - _ABOVE_BASELINE * leading - cursor, 0)
    cursor += space + leading * len(tallest)
    if not passage:
        return None, cursor
    marker_width = _marker_width(pieces[0], block.marker, points) if block.marker else 0.0
    if block.marker and not pieces[0].text.startswith(block.marker):
        marker_width = _BULLET_WIDTH * em
        pieces[0].left -= marker_width
    indents = (0.0, 0.0, 0.0) if pieces[0].turned else _indents(block, cells[0], frame, marker_width)
    return Paragraph(passage, *indents, marker_width, space, leading, [_stop(cell, frame) for cell in cells]), cursor


def _indents(block: Block, lines: list[Piece], frame: Frame, marker_width: float) -> tuple[float, float, float]:
    """The left and right indents, and that of the first line. Those too small to be meant are left out."""
    text, em = extent(lines), lines[0].em

    def meant(indent: float) -> float:
        return indent if abs(indent) > 0.3 * em else 0.0

    before, after = max(text.left - frame.left, 0), max(frame.right - text.right - slack(text), 0)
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
