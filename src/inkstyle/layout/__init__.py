"""From styled lines in any order to blocks in reading order."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from inkstyle.document import Block, Line, Page
from inkstyle.layout.blocks import column_blocks, spread_justification
from inkstyle.layout.columns import find_sections
from inkstyle.layout.continuation import link_columns
from inkstyle.layout.furniture import take_furniture
from inkstyle.layout.geometry import Frame, Piece, extent, text_frame
from inkstyle.layout.gutters import split_at_gutters
from inkstyle.layout.headings import BodyText, rank_headings
from inkstyle.layout.line_numbers import take_line_numbers
from inkstyle.layout.lists import unlist_initials
from inkstyle.layout.rows import join_fragments, link_wrapped_lines
from inkstyle.layout.skew import Skew, straighten
from inkstyle.layout.survey import Survey

__all__ = ["Survey", "lay_out", "rank_headings"]


def lay_out(blank: Page, lines: list[Line], pixels: NDArray[np.uint8] | None) -> Page:
    """An upright page without blocks, filled with `lines`. `pixels` show it in RGB, at any resolution.

    Every word appears exactly once.
    """
    skew = Skew(lines, blank.width, blank.height)
    straightened = straighten(lines, skew, blank.dpi)
    pieces = split_at_gutters(join_fragments([piece for piece in straightened if not piece.turned]))
    link_wrapped_lines(pieces)
    body = BodyText.of(pieces, blank.dpi)
    if pixels is not None:
        from inkstyle.layout.drawn import with_drawn

        pieces = with_drawn(pieces, [word for line in lines for word in line.words], pixels, skew, body)
    numbers, pieces = take_line_numbers(pieces)
    head: list[Block] = []
    text: list[Block] = []
    foot: list[Block] = []
    if pieces:
        link_wrapped_lines(pieces)
        body = BodyText.of(pieces, blank.dpi)
        head, pieces, foot = take_furniture(pieces, blank.height, text_frame(pieces, blank.width), body)
        text = _flowing(pieces, text_frame(pieces, blank.width), skew, body)
    turned = sorted((piece for piece in straightened if piece.turned), key=lambda piece: (piece.left, piece.baseline))
    aside = [Block(lines=[piece.line]) for piece in turned]
    if numbers:
        aside.append(Block(kind="line_number", lines=[piece.line for piece in numbers]))
    return blank.model_copy(update={"blocks": head + text + aside + foot})


def _flowing(pieces: list[Piece], page_frame: Frame, skew: Skew, body: BodyText) -> list[Block]:
    blocks: list[Block] = []
    for section in find_sections(pieces):
        columns = [
            [
                block
                for part in column
                for block in column_blocks(part, extent(part) if section[1:] else page_frame, skew, body)
            ]
            for column in section
        ]
        for index, column in enumerate(columns):
            for block in column:
                block.column, block.column_count = index, len(columns)
            blocks += column
        for before, after in pairwise(columns):
            link_columns(before, after)
    unlist_initials(blocks)
    spread_justification(blocks)
    rank_headings(blocks)
    return blocks
