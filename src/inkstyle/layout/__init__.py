"""From styled lines in any order to blocks in reading order."""

import numpy as np
from numpy.typing import NDArray

from inkstyle.document import Block, Line, Page
from inkstyle.layout.blocks import make_block, spread_justification
from inkstyle.layout.columns import find_sections
from inkstyle.layout.geometry import extent, straighten, text_frame
from inkstyle.layout.headings import BodyText, rank_headings
from inkstyle.layout.lists import nest_items
from inkstyle.layout.paragraphs import group_paragraphs
from inkstyle.layout.rows import join_fragments, link_wrapped_lines
from inkstyle.layout.survey import Survey

__all__ = ["Survey", "arrange", "lay_out", "rank_headings"]


def lay_out(blank: Page, lines: list[Line], pixels: NDArray[np.uint8] | None) -> Page:
    """An upright page without blocks, filled with `lines`. `pixels` show it in RGB, at any resolution."""
    return blank.model_copy(update={"blocks": arrange(lines, blank.width, blank.height, blank.dpi)})


def arrange(lines: list[Line], width: int, height: int, dpi: float) -> list[Block]:
    """The blocks of a page of `width` by `height` pixels, in reading order. Every word appears exactly once."""
    straightened = straighten(lines, width, height, dpi)
    pieces = join_fragments([piece for piece in straightened if not piece.turned])
    blocks: list[Block] = []
    if pieces:
        link_wrapped_lines(pieces)
        body = BodyText.of(pieces)
        page_frame = text_frame(pieces, width)
        for section in find_sections(pieces):
            for index, column in enumerate(section):
                for part in column:
                    frame = extent(part) if len(section) > 1 else page_frame
                    groups = group_paragraphs(part, frame, body)
                    made = [make_block(group, frame, body, index, len(section)) for group in groups]
                    nest_items(made, [group[0][0] for group in groups])
                    blocks += made
        spread_justification(blocks)
        rank_headings(blocks)
    turned = sorted((piece for piece in straightened if piece.turned), key=lambda piece: (piece.left, piece.baseline))
    return blocks + [Block(lines=[piece.line]) for piece in turned]
