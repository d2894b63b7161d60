"""Lines that the OCR ran across a gutter."""

from bisect import bisect_left
from itertools import pairwise

from inkstyle.layout.geometry import Piece

_NEARBY = 6
"""In ems, up and down."""


def split_at_gutters(pieces: list[Piece]) -> list[Piece]:
    """Cut a line before a word that stands where the lines around it start, or go on after a gap."""
    inner = {piece: _inner_starts(piece) for piece in pieces if piece.width > 16 * piece.em}
    starts = [(piece.baseline, piece.left) for piece in pieces if piece.width > 7 * piece.em]
    starts = sorted(starts + [(piece.baseline, x) for piece, own in inner.items() for _, x, wide in own if wide])
    parts = []
    for piece in pieces:
        cuts = [0]
        if inner.get(piece):
            first, last = (bisect_left(starts, (piece.baseline + ems * piece.em,)) for ems in (-_NEARBY, _NEARBY))
            nearby = [(y, x) for y, x in starts[first:last] if piece.left + 6 * piece.em < x < piece.right]
            for index, x, wide in inner[piece] if len(nearby) > 3 else ():
                above = [y < piece.baseline for y, other in nearby if abs(other - x) < 0.3 * piece.em]
                if len(above) > 4 if wide else min(above.count(True), above.count(False)) > 1:
                    cuts.append(index)
        parts += [piece.part(range(*span)) for span in pairwise([*cuts, len(piece.line.words)])]
    return parts


def _inner_starts(piece: Piece) -> list[tuple[int, float, bool]]:
    """Of each word well inside the line: its index, where it starts, and whether a wide gap comes before it."""
    words, em = piece.line.words, piece.em
    shift = piece.right - words[-1].box[2]
    return [
        (index, word.box[0] + shift, word.box[0] - before.box[2] > 0.6 * em)
        for index, (before, word) in enumerate(pairwise(words), start=1)
        if piece.left + 7 * em < word.box[0] + shift < piece.right - 2 * em
    ]
