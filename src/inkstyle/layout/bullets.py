"""Bullets that the pixels show and the OCR passed over."""

from bisect import bisect_left
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2

from inkstyle.layout.canvas import Canvas
from inkstyle.layout.geometry import Piece
from inkstyle.layout.lists import RINGS, marker_of
from inkstyle.layout.rows import group_rows

_CONTRAST = 50
_REACH = 3.6
"""In ems, from a bullet to its text."""


class _Found(NamedTuple):
    piece: Piece
    left: float
    bullet: str
    plain: bool
    """Whether it is too large and regular to be a speck."""


def find_bullets(pieces: list[Piece], canvas: Canvas) -> None:
    """Set `bullet` on each piece before which a dot, a ring or a dash stands alone."""
    found = []
    for row in group_rows(pieces):
        for before, piece in zip([None, *row], row, strict=False):
            start = max(piece.left - _REACH * piece.em, before.right + 0.5 * piece.em if before else 0)
            if not before and _starts_with_ring(piece):
                piece.bullet = piece.line.words[0].text
            if not marker_of(piece) and any(map(str.isalpha, piece.text)) and (mark := _mark(piece, start, canvas)):
                found.append(mark)
    lefts = sorted([mark.left for mark in found] + [piece.left for piece in pieces if marker_of(piece)])
    for piece, left, bullet, plain in found:
        aligned = bisect_left(lefts, left + 0.4 * piece.em) - bisect_left(lefts, left - 0.4 * piece.em)
        if plain or aligned > 1:
            piece.bullet, piece.left = bullet, left


def _starts_with_ring(piece: Piece) -> bool:
    """As a word, such as in Portuguese, "o" has a space after it like any other."""
    if len(words := piece.line.words) < 2 or words[0].text not in list(RINGS):
        return False
    first, *others = (after.left - before.right for before, after in pairwise(piece.word_frames()))
    return first > max(0.45 * piece.em, 1.4 * median(others or [0.35 * piece.em]))


def _mark(piece: Piece, start: float, canvas: Canvas) -> _Found | None:
    em = piece.em * canvas.scale
    x0, x1 = round(start * canvas.scale), round(piece.left * canvas.scale - 0.15 * em)
    y0 = max(round(piece.baseline * canvas.scale - 0.85 * em), 0)
    window = canvas.grey[y0 : max(round(y0 + 1.05 * em), 0), x0 : max(x1, 0)]
    if min(window.shape) < 4:
        return None
    darkest, lightest, _, _ = cv2.minMaxLoc(window)
    if lightest - darkest < _CONTRAST:
        return None
    ink = cv2.threshold(window, (darkest + lightest) / 2, 1, cv2.THRESH_BINARY_INV)[1]
    if cv2.countNonZero(ink) > ink.size / 2:  # light on dark
        ink = 1 - ink
    x, y, width, height = cv2.boundingRect(ink)
    alone = x > 0 and y > 0 and x + width < ink.shape[1] and y + height < ink.shape[0]
    if not alone or not 0.3 * em < y + height / 2 < 0.75 * em or not 0.18 * em < width < 0.75 * em:
        return None
    left = (x0 + x) / canvas.scale
    if height <= 0.2 * em and width > 2 * height:
        return _Found(piece, left, "–", plain=False)
    if not 0.6 < width / height < 1.6:
        return None
    solid = bool(ink[y + height // 2, x + width // 2])
    return _Found(piece, left, "•" if solid else "◦", plain=solid and width > 0.28 * em)
