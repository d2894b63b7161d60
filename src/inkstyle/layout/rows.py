"""Lines beside and below each other: visual rows, broken lines, and wrapped text."""

import re
from bisect import bisect_left
from itertools import pairwise

from inkstyle.document import Line, is_right_to_left
from inkstyle.layout.geometry import Piece, typical_em
from inkstyle.layout.lists import leading_marker, marker_of

Row = list[Piece]
"""Pieces on one baseline, from left to right."""

MAX_LEADING = 2.5
"""In ems, from baseline to baseline: a little over double spacing."""
LEADER = re.compile(r"(?:[.·…] ?){4,}$")
"""The dots that lead from an entry to its page number."""
_PAGE_NUMBER = re.compile(r"\d+|[ivxlc]+")


def group_rows(pieces: list[Piece]) -> list[Row]:
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda piece: (piece.baseline, piece.left)):
        is_level = rows and piece.baseline - rows[-1][0].baseline < 0.55 * min(piece.em, rows[-1][0].em)
        if is_level and not any(_are_stacked(piece, other) for other in rows[-1]):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _are_stacked(one: Piece, other: Piece) -> bool:
    """On a curved page, a line can bend away under a word that is level with the rest of it."""
    if min(one.right, other.right) - max(one.left, other.left) < one.em:
        return False
    pairs = [(a.box, b.box) for a in one.line.words for b in other.line.words]
    gaps = [max(a[1] - b[3], b[1] - a[3]) for a, b in pairs if a[0] < b[2] and b[0] < a[2]]
    return min(gaps, default=0) > 0.3 * one.em


def join_fragments(pieces: list[Piece]) -> list[Piece]:
    """Put back together what only a word space parts, and give each lone list marker its text."""

    def belong_together(left: Piece, right: Piece) -> bool:
        reach = 4 if leading_marker(left.text) == left.text and any(map(str.isalpha, right.text)) else 0.5
        return right.left - left.right < reach * min(left.em, right.em)

    rows = group_rows(pieces)
    return [piece for row in rows for piece in _join(row, [belong_together(*pair) for pair in pairwise(row)])]


def column_rows(pieces: list[Piece]) -> list[Row]:
    """The rows of one column, each piece a cell.

    A modest gap parts cells only if it goes on in the row above or below; otherwise it is a loose word space.
    """
    rows = group_rows(pieces)
    gaps = [[(left.right, right.left) for left, right in pairwise(row)] for row in rows]
    joined = []
    for index, row in enumerate(rows):
        neighbours = gaps[max(index - 1, 0) : index] + gaps[index + 1 : index + 2]
        below = rows[index + 1] if index + 1 < len(rows) else []
        stretched = len(below) == 1 and row[-1].text.endswith("-") and reads_on(row[-1], below[0])
        loose = [
            gap[1] - gap[0] < (6 if stretched else 2.5) * piece.em
            and not any(_meets(gap, others) for others in neighbours)
            for piece, gap in zip(row, gaps[index], strict=False)
        ]
        *cells, last = _join(row, loose)
        joined.append([*cells, *_split_at_leader(last)])
    return joined


def link_wrapped_lines(pieces: list[Piece]) -> None:
    """Set `above` on each piece that reads like the next line of running text."""
    long_lines = sorted(
        (piece for piece in pieces if piece.text and piece.width > 7 * piece.em), key=lambda piece: piece.baseline
    )
    baselines = [piece.baseline for piece in long_lines]
    for piece in pieces:
        start = bisect_left(baselines, piece.baseline - MAX_LEADING * piece.em)
        stop = bisect_left(baselines, piece.baseline - 0.6 * piece.em)
        above = next((other for other in reversed(long_lines[start:stop]) if overlap(other, piece)), None)
        piece.above = above if above and piece.text and (reads_on(above, piece) or _justified(above, piece)) else None


def reads_on(above: Piece, below: Piece) -> bool:
    """Whether the wording alone suggests one sentence. A script without capitals gives no sign against it."""
    first = below.text[:1]
    if first.isalpha() and not first.isupper() and not marker_of(below):
        return " " in above.text or not above.text.isascii()
    return above.text.endswith(("-", ",", "\u00ad")) and above.text[-2:-1].isalpha() and not marker_of(below)


def overlap(one: Piece, other: Piece) -> bool:
    return one.left < other.right and other.left < one.right


def _justified(above: Piece, below: Piece) -> bool:
    edges = max(abs(above.left - below.left), abs(above.right - below.right))
    wordy = below.width > 12 * below.em and sum(word.text.isalpha() for word in below.line.words) >= 4
    return edges < 0.2 * below.em and wordy and above.line.words[0].text != below.line.words[0].text


def _meets(gap: tuple[float, float], others: list[tuple[float, float]]) -> bool:
    before = bisect_left(others, (gap[1],))
    return before > 0 and others[before - 1][1] > gap[0]


def _join(row: Row, closed: list[bool]) -> Row:
    """The row with one piece for each stretch whose gaps are `closed`."""
    stretches = [[row[0]]]
    for piece, joins in zip(row[1:], closed, strict=True):
        if joins:
            stretches[-1].append(piece)
        else:
            stretches.append([piece])
    return [merge(stretch) if len(stretch) > 1 else stretch[0] for stretch in stretches]


def merge(pieces: list[Piece]) -> Piece:
    main = max(pieces, key=lambda piece: len(piece.text))
    in_order = pieces[::-1] if is_right_to_left("".join(piece.text for piece in pieces)) else pieces
    line = Line(
        words=[word for piece in in_order for word in piece.line.words],
        baseline=[point for piece in pieces for point in piece.line.baseline],
    )
    right = max(piece.right for piece in pieces)
    first, em = pieces[0], typical_em(pieces)
    return Piece(line, line.text, first.left, right, main.baseline, em, above=first.above, bullet=first.bullet)


def _split_at_leader(piece: Piece) -> Row:
    """Make a cell of a page number that dots lead to."""
    *entry, number = piece.line.words
    if not (_PAGE_NUMBER.fullmatch(number.text) and LEADER.search(piece.text[: -len(number.text)][-12:])):
        return [piece]
    return [piece.part(range(len(entry))), piece.part([len(entry)])]
