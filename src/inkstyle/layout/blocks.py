"""What a group of lines is, and how it is aligned."""

from typing import Literal

from inkstyle.document import Block
from inkstyle.layout.geometry import Frame, Piece, even, extent
from inkstyle.layout.headings import BodyText, is_heading
from inkstyle.layout.lists import is_bullet, leading_marker
from inkstyle.layout.paragraphs import Group


def make_block(cells: Group, frame: Frame, body: BodyText, column: int, column_count: int) -> Block:
    lines = [
        piece.line if piece.line.cell == index else piece.line.model_copy(update={"cell": index})
        for index, cell in enumerate(cells)
        for piece in cell
    ]
    block = Block(lines=lines, column=column, column_count=column_count)
    if len(cells) > 1:
        block.kind = "row"
        return block
    pieces = cells[0]
    block.align = _alignment(pieces, frame)
    marker = leading_marker(pieces[0].text)
    if not (marker and is_bullet(marker)) and is_heading(pieces, body, centered=block.align == "center"):
        block.kind = "heading"
    elif marker and marker != pieces[0].text:
        block.kind, block.marker = "list_item", marker
        block.align = "justify" if block.align == "justify" else "left"
    return block


def spread_justification(blocks: list[Block]) -> None:
    """Two lines cannot show that they are justified, so they follow the longer paragraphs of their page."""
    longer = [block.align for block in blocks if block.kind != "row" and len(block.lines) > 2]
    if longer.count("justify") > len(longer) / 2:
        for block in blocks:
            if block.kind in ("paragraph", "list_item") and block.align == "left" and len(block.lines) == 2:
                block.align = "justify"


def _alignment(pieces: list[Piece], frame: Frame) -> Literal["left", "center", "right", "justify"]:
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
