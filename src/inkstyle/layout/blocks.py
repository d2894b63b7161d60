"""What a group of lines is, and how it is aligned."""

from bisect import bisect_right

from inkstyle.document import Align, Block
from inkstyle.layout.geometry import Frame, Piece, Slab, even, extent
from inkstyle.layout.headings import BodyText, is_heading
from inkstyle.layout.lists import is_bullet, marker_of, nest_items
from inkstyle.layout.paragraphs import Group, group_paragraphs
from inkstyle.layout.rows import group_rows

_PROSE = ("paragraph", "list_item")


def column_blocks(pieces: list[Piece], frame: Frame, body: BodyText) -> list[Block]:
    """The blocks of one column, from top to bottom."""
    groups = group_paragraphs([piece for piece in pieces if not isinstance(piece, Slab)], frame, body)
    blocks = [make_block(group, frame, body) for group in groups]
    nest_items(blocks, [group[0][0] for group in groups])
    tops = [group[0][0].baseline for group in groups]
    for slab in (piece for row in group_rows(pieces) for piece in row if isinstance(piece, Slab)):
        slab.block.align = alignment([slab], frame)
        place = bisect_right(tops, slab.baseline)
        tops.insert(place, slab.baseline)
        blocks.insert(place, slab.block)
    return blocks


def make_block(cells: Group, frame: Frame, body: BodyText) -> Block:
    lines = [
        piece.line if piece.line.cell == index else piece.line.model_copy(update={"cell": index})
        for index, cell in enumerate(cells)
        for piece in cell
    ]
    block = Block(lines=lines)
    if len(cells) > 1:
        block.kind = "row"
        return block
    pieces = cells[0]
    block.align = alignment(pieces, frame)
    marker = marker_of(pieces[0])
    if not (marker and is_bullet(marker)) and is_heading(pieces, body, centered=block.align == "center"):
        block.kind = "heading"
    elif marker and marker != pieces[0].text:
        block.kind, block.marker = "list_item", marker
        block.align = "justify" if block.align == "justify" else "left"
    return block


def spread_justification(blocks: list[Block]) -> None:
    """Two lines cannot show that they are justified, so they follow the longer paragraphs of their page."""
    longer = [block.align for block in blocks if block.kind in _PROSE and len(block.lines) > 2]
    if longer.count("justify") > len(longer) / 2:
        for block in blocks:
            if block.kind in _PROSE and block.align == "left" and len(block.lines) == 2:
                block.align = "justify"


def alignment(pieces: list[Piece], frame: Frame) -> Align:
    em = pieces[0].em
    text = extent(pieces)
    before, after = text.left - frame.left, frame.right - text.right
    lefts, rights = [piece.left for piece in pieces], [piece.right for piece in pieces]
    if len(pieces) > 2 and even(lefts[1:], em) and even(rights[:-1], em):
        return "justify"
    if len(pieces) > 1 and not even(lefts, em):
        if even([piece.center for piece in pieces], em):
            return "center"
        if even(rights, em) and (len(pieces) > 2 or before > 4 * em):
            return "right"
    if len(pieces) > 1 and not even(rights, em):
        return "left"
    if before > 2 * em and after > em and abs(before - after) < max(2 * em, 0.05 * frame.width):
        return "center"
    return "right" if after < em and before > 0.3 * frame.width else "left"
