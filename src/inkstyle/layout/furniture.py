"""Running heads, running feet and page numbers, as far as one page shows them.

They leave the flowing text, so what is in doubt stays in it.
"""

import re
from itertools import pairwise
from statistics import median

from inkstyle.document import Block, Furniture
from inkstyle.layout.blocks import make_block
from inkstyle.layout.geometry import Frame, Piece, Slab
from inkstyle.layout.headings import LARGER, BodyText, share
from inkstyle.layout.lists import marker_of
from inkstyle.layout.rows import LEADER, Row, column_rows, group_rows

_NUMBER = r"(?:(?:[A-Z]|\d{1,2}) ?[-–] ?)?(?:\d{1,3}|1[0-4]\d\d)|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
_PAGE = r"(?i:page|pg\.|p\.|seite|p[aá]gina|sida|side|strona|стр\.)"
_OF = r"(?: ?(?:/|of|de|di|von|sur|van) ?\d{1,4})"
PAGE_NUMBER = re.compile(rf"[-–—\[(| ]*(?:{_PAGE} ?|第 ?)?(?P<number>{_NUMBER}){_OF}?[-–—\])|页 ]*")
_NAMED_PAGE = re.compile(rf"\b{_PAGE} ?(?P<number>[1-9][0-9]{{0,3}})\b")
_NOTE = re.compile(r"[*†‡¹²³⁴⁵⁶⁷⁸⁹]|\d{1,3} ?[^\W\d].{20}|(?i:notes?|sources?|total|signed|fig(?:ure|\.)|table)\b")

_MARGIN, _WITH_NUMBER, _LONE_NUMBER = 0.075, 0.13, 0.2
"""How far into the page each may lie, as a share of its height."""
_SHORTEST_PAGE = 30
"""In ems. Anything shorter is a cutting, whose edges are not those of a page."""


def take_furniture(
    pieces: list[Piece], height: float, frame: Frame, body: BodyText
) -> tuple[list[Block], list[Piece], list[Block]]:
    """What stands above the text, the text with its tables and pictures, and what stands below it."""
    if height < _SHORTEST_PAGE * body.em:
        return [], pieces, []
    rows = group_rows(pieces)
    head = _outer_rows(rows, height, body, at_top=True)
    foot = _outer_rows(rows[len(head) :], height, body, at_top=False)
    taken = {piece for row in head + foot for piece in row}
    rest = [piece for piece in pieces if piece not in taken]
    return _blocks(head, "header", frame, body), rest, _blocks(foot[::-1], "footer", frame, body)


def _outer_rows(rows: list[Row], height: float, body: BodyText, at_top: bool) -> list[Row]:
    """Up to three rows from the page's edge inwards, which white space parts from the text."""
    inwards = rows if at_top else rows[::-1]
    spans = [(min(piece.top for piece in row), max(piece.bottom for piece in row)) for row in inwards]
    spans = spans if at_top else [(height - bottom, height - top) for top, bottom in spans]
    gaps = [inner[0] - outer[1] for outer, inner in pairwise(spans)]
    usual = median(gaps) if len(gaps) > 4 else 0.0
    text = [index for index, row in enumerate(inwards[:5]) if not all(isinstance(piece, Slab) for piece in row)][:3]
    for count in range(len(text), 0, -1):
        last = text[count - 1]
        outer = [[piece for piece in inwards[index] if not isinstance(piece, Slab)] for index in text[:count]]
        if last + 1 == len(inwards):
            continue
        reach = max(piece.baseline if at_top else height - piece.baseline for piece in outer[-1])
        gap = min(near for near, _ in spans[last + 1 :]) - reach - (0.2 if at_top else 0.75) * outer[-1][0].em
        numbered = [_is_numbered(row) for row in outer]
        if count == 1 and len(outer[0]) == 1 and PAGE_NUMBER.fullmatch(outer[0][0].text):
            limit, white = _WITH_NUMBER if at_top else _LONE_NUMBER, 0.5 * body.em
        elif numbered[-1]:
            limit, white = _WITH_NUMBER, max(0.7 * body.em, 1.3 * usual)
        else:
            limit, white = _MARGIN, max(body.em, 1.3 * usual)
        apart = reach < limit * height and gap > white and not _lines_up(outer[-1], inwards[last + 1])
        whole_page = any(numbered) or (len(rows) > 6 and spans[0][0] > body.em)
        if apart and whole_page and sum(numbered) < 2 and all(_is_slight(row, body, at_top) for row in outer):
            return outer
    return []


def _is_numbered(row: Row) -> bool:
    if any(PAGE_NUMBER.fullmatch(piece.text) or _NAMED_PAGE.search(piece.text) for piece in row):
        return len(row) <= 4 and sum(piece.text.isdigit() for piece in row) < 2
    return False


def _lines_up(row: Row, neighbour: Row) -> bool:
    """Whether a number in the row is the last of a column of figures, as in a bill or a table of contents."""
    return any(
        PAGE_NUMBER.fullmatch(piece.text)
        and other.text[-1:].isdigit()
        and abs(other.right - piece.right) < piece.em
        and abs(other.baseline - piece.baseline) < 4 * piece.em
        for piece in row
        for other in neighbour
    )


def _is_slight(row: Row, body: BodyText, at_top: bool) -> bool:
    """Not a title, a sentence, an item, a footnote or an amendment."""
    numbered = _is_numbered(row)
    for piece in row:
        if PAGE_NUMBER.fullmatch(piece.text) and piece.em < 1.6 * body.em:
            continue
        small = piece.em < 0.93 * body.em
        if piece.em > LARGER * body.em * (1.15 if numbered else 1) or share([piece], "strike") or marker_of(piece):
            return False
        if LEADER.search(piece.text) or piece.line.words[0].parts[0].style.script == "super":
            return False
        if not at_top and _NOTE.match(piece.text):
            return False
        prose = piece.text.endswith((".", ",", ":", ";", "?", "!", "。")) or len(piece.line.words) > 12
        titles = at_top and len(row) == 1 and share([piece], "bold") > 0.5
        if not numbered and (((prose or titles) and not small) or (piece.above and not small)):
            return False
    return True


def _blocks(rows: list[Row], kind: Furniture, frame: Frame, body: BodyText) -> list[Block]:
    cells = column_rows([piece for row in rows for piece in row])
    return [as_furniture(make_block([[piece] for piece in row], frame, body), kind) for row in cells]


def find_page_number(text: str) -> re.Match[str] | None:
    """In the text of a running head or foot: a page number in plain digits, as the group `number`."""
    match = PAGE_NUMBER.fullmatch(text) or _NAMED_PAGE.search(text)
    return match if match and re.fullmatch("[1-9][0-9]*", match["number"]) else None


def as_furniture(block: Block, kind: Furniture) -> Block:
    alone = len(block.lines) == 1 and PAGE_NUMBER.fullmatch(block.lines[0].text)
    return block.model_copy(update={"kind": "page_number" if alone else kind, "level": None, "marker": None})
