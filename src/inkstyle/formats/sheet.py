"""A page as a word processor sets it: margins, columns, indents and spacing, all in points."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from inkstyle.document import Block
from inkstyle.formats.flow import FlowingPage, Passage
from inkstyle.formats.placing import Placed, Setting, place_blocks, set_column, slack
from inkstyle.layout.geometry import Frame, extent, text_frame

_INCH = 72.0
_SPARE = 0.75 * _INCH
"""Room below the text, so that a substituted font that takes a few lines more does not spill onto a page of its own."""
_LEAST_MARGIN = 12.0


@dataclass(frozen=True)
class Column:
    frame: Frame
    items: list[Setting]


@dataclass(frozen=True)
class Section:
    """A stretch of the page's height with one number of columns."""

    columns: list[Column]
    continues: bool = False
    """Whether it starts in the middle of a paragraph, which is set whole where it began."""
    flows: bool = False
    """Whether no break may part the columns: a paragraph runs across, or they are full and one could overflow."""


class Running(NamedTuple):
    """A running head or foot, and how far it is from the page's edge."""

    items: list[Setting]
    distance: float = 0.0


@dataclass(frozen=True)
class Sheet:
    width: float
    height: float
    frame: Frame
    top_margin: float
    bottom_margin: float
    sections: list[Section]
    header: Running
    footer: Running

    @property
    def passages(self) -> Iterator[Passage]:
        columns = (column.items for section in self.sections for column in section.columns)
        return (item.passage for items in (self.header.items, *columns, self.footer.items) for item in items)


def set_page(flowing: FlowingPage) -> Sheet:
    page = flowing.page
    width, height = page.width * _INCH / page.dpi, page.height * _INCH / page.dpi
    placed = [each for each in place_blocks(flowing) if each.block.kind != "line_number"]
    body = [each for each in placed if not each.block.is_furniture]
    level = [each for each in placed if not each.pieces[0].turned] or placed
    margin = min(_INCH, width / 8, height / 8)
    text = text_frame([piece for each in level for piece in each.pieces], width) if level else None
    frame = Frame(max(text.left, 0), min(text.right + slack(text), width)) if text else Frame(margin, width - margin)

    furniture = sorted((each for each in placed if each.block.is_furniture), key=lambda each: each.top)
    header, header_top, header_end = _running([each for each in furniture if each.top < height / 2], frame)
    footer, footer_top, footer_end = _running([each for each in furniture if each.top >= height / 2], frame)
    top = max(min((each.top for each in level if not each.block.is_furniture), default=margin), 0)
    top = max(top if top < height / 4 else min(_INCH, height / 4), header_end)

    sections, cursor = [], top
    for columns in _sections(body):
        frames = _column_frames(columns, frame)
        items, bottoms = zip(*(set_column(*each, cursor) for each in zip(columns, frames, strict=True)), strict=True)
        continued = [any(each.block.continues for each in column) for column in columns]
        widths = [each.width for each in frames]
        full = min(bottoms[:-1], default=0) > 0.85 * height and min(widths) > 0.9 * max(widths)
        sections.append(
            Section(list(map(Column, frames, items, strict=False)), continued[0], any(continued[1:]) or full)
        )
        cursor = max(bottoms)
    spare = 0.7 * _SPARE if sections and sections[-1].flows else _SPARE  # each of its columns gains the room
    bottom = min(max(height - cursor - spare, 0), top, _INCH)
    distance = max(min(height - footer_end, max(bottom - (footer_end - footer_top), _LEAST_MARGIN)), 0)
    sections = sections or [Section([Column(frame, [])])]
    return Sheet(width, height, frame, top, bottom, sections, Running(header, header_top), Running(footer, distance))


def _running(blocks: list[Placed], frame: Frame) -> tuple[list[Setting], float, float]:
    top = max(blocks[0].top, 0) if blocks else 0.0
    items, bottom = set_column(blocks, frame, top)
    return items, top, bottom


def _sections(blocks: list[Placed]) -> list[list[list[Placed]]]:
    sections: list[list[list[Placed]]] = []
    previous = (0, 0)
    for (count, index), column in groupby(blocks, key=lambda each: _column_of(each.block)):
        if not sections or count != previous[0] or index < previous[1]:
            sections.append([])
        sections[-1].append(list(column))
        previous = count, index
    return sections


def _column_of(block: Block) -> tuple[int, int]:
    return block.column_count, block.column


def _column_frames(columns: list[list[Placed]], page: Frame) -> list[Frame]:
    """Frames that fill the page's frame from edge to edge, with the gutters that the text shows."""
    extents = [extent([piece for each in column for piece in each.pieces]) for column in columns]
    lefts = [page.left, *(text.left for text in extents[1:])]
    rights = [*(min(text.right + slack(text), after.left) for text, after in pairwise(extents)), page.right]
    return [Frame(left, max(right, left + 1)) for left, right in zip(lefts, rights, strict=True)]
