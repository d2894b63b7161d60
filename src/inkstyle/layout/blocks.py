"""What a group of lines is, and how it is aligned."""

from bisect import bisect_right
from itertools import pairwise

from inkstyle.document import Align, Block
from inkstyle.layout.geometry import Frame, Piece, Slab, even, extent
from inkstyle.layout.headings import BodyText, is_caption, is_heading, share
from inkstyle.layout.lists import is_bullet, marker_of, nest_items
from inkstyle.layout.paragraphs import Group, group_paragraphs
from inkstyle.layout.rows import group_rows
from inkstyle.layout.skew import Skew
from inkstyle.layout.unruled import unruled_table

_PROSE = ("paragraph", "list_item")


def column_blocks(pieces: list[Piece], frame: Frame, skew: Skew, body: BodyText) -> list[Block]:
    """The blocks of one column, from top to bottom."""
    slabs: list[Piece] = [piece for piece in pieces if isinstance(piece, Slab)]
    groups: list[Group] = []
    for stretch in _stretches(
        group_paragraphs([piece for piece in pieces if not isinstance(piece, Slab)], frame, body), body
    ):
        if len(stretch[0]) > 1 and (table := unruled_table(stretch, skew, body)):
            slabs.append(table)
        else:
            groups += stretch
    blocks = [make_block(group, frame, body) for group in groups]
    nest_items(blocks, [group[0][0] for group in groups])
    _find_quiet_headings(blocks, [group[0] for group in groups])
    tops = [group[0][0].baseline for group in groups]
    for slab in (piece for row in group_rows(slabs) for piece in row if isinstance(piece, Slab)):
        slab.block.align = alignment([slab], frame)
        place = bisect_right(tops, slab.baseline)
        tops.insert(place, slab.baseline)
        blocks.insert(place, slab.block)
    return blocks


def _stretches(groups: list[Group], body: BodyText) -> list[list[Group]]:
    """Rows that follow each other closely, and every other group by itself."""
    stretches: list[list[Group]] = []
    for above, group in zip([None, *groups], groups, strict=False):
        rows = above and len(above) > 1 and len(group) > 1
        if above and rows and group[0][0].baseline - max(cell[-1].baseline for cell in above) < 3.5 * body.em:
            stretches[-1].append(group)
        else:
            stretches.append([group])
    return stretches


def _find_quiet_headings(blocks: list[Block], lines: list[list[Piece]]) -> None:
    """A short line in italics or underlined is a heading if it stands closer to a paragraph below than to one above."""
    for index, (block, following) in enumerate(pairwise(blocks)):
        line, below = lines[index][0], lines[index + 1]
        if block.kind != "paragraph" or len(block.lines) > 1 or following.kind != "paragraph" or len(below) < 2:
            continue
        leads = (
            not index
            or line.baseline - lines[index - 1][-1].baseline > below[0].baseline - line.baseline + 0.2 * line.em
        )
        titled = line.text[0].isupper() and line.text[-1].isalnum() and len(line.line.words) <= 8
        stands_out = any(share([line], flag) > 0.9 and share(below, flag) < 0.4 for flag in ("italic", "underline"))
        if (
            leads
            and titled
            and stands_out
            and below[0].baseline - line.baseline < 2.6 * line.em
            and not is_caption(line.text)
        ):
            block.kind = "heading"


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
