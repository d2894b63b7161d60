"""Finding where each of the user's words lies inside its line or region."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from inkstyle.document import is_right_to_left
from inkstyle.formats.pieces import Piece, Rect, hull
from inkstyle.given.gaps import split_line, split_rows, width_of
from inkstyle.given.rows import is_vertical, transposed
from inkstyle.given.sighting import Rows, likeness
from inkstyle.lines.strips import Pixels

_LEAST_LIKENESS = 0.5


class Place(NamedTuple):
    row: int
    box: Rect


class _Sighted(NamedTuple):
    text: str
    box: Rect


def locate(piece: Piece, seen: Rows, pixels: Pixels) -> list[Place]:
    """A place for each word of `piece`. `seen` is what our OCR read there."""
    rows = [[_Sighted(word.text, word.box) for word in row] for row in seen]
    is_legible = likeness(piece.text, seen) >= _LEAST_LIKENESS
    if not is_vertical(piece):
        return _locate(piece, rows, is_legible, pixels)
    level = piece._replace(box=transposed(piece.box), outline=[(y, x) for x, y in piece.outline])
    rows = [[_Sighted(text, transposed(box)) for text, box in row] for row in rows]
    return [Place(row, transposed(box)) for row, box in _locate(level, rows, is_legible, pixels.swapaxes(0, 1))]


def _locate(piece: Piece, rows: list[list[_Sighted]], is_legible: bool, pixels: Pixels) -> list[Place]:
    texts = piece.text.split()
    backwards = is_right_to_left(piece.text)
    if is_legible:
        backwards = rows[0][-1].box[0] < rows[0][0].box[0] if len(rows[0]) > 1 else backwards
        places = _aligned(texts, rows, backwards)
        if any(places):
            return _snapped(_filled(places, texts, piece.box, backwards, pixels), texts, backwards, pixels)
    boxes = [piece.box] if piece.level != "region" else _rows_of(piece, rows, pixels)
    return [
        Place(row, box)
        for row, (words, area) in enumerate(zip(_dealt(piece.text, boxes), boxes, strict=True))
        for box in _split(words, piece._replace(box=area), backwards, pixels)
    ]


def _split(texts: Sequence[str], area: Piece, backwards: bool, pixels: Pixels) -> list[Rect]:
    step = -1 if backwards else 1
    return split_line(texts[::step], area.box, area.outline, pixels)[::step] if texts else []


def _aligned(texts: list[str], rows: list[list[_Sighted]], backwards: bool) -> list[Place | None]:
    """Each word takes the place of those of our letters with which its own line up."""
    ours: list[tuple[str, Place | None]] = []
    for number, row in enumerate(rows):
        for text, (x0, y0, x1, y1) in row:
            shares = np.cumsum([0, *map(width_of, text)])
            edges = np.interp(shares, (0, shares[-1]), (x1, x0) if backwards else (x0, x1)).tolist()
            for letter, ends in zip(text, pairwise(edges), strict=True):
                ours.append((letter, Place(number, (min(ends), y0, max(ends), y1))))
            ours.append((" ", None))
    theirs = " ".join(texts) + " "
    partners: list[Place | None] = [None] * len(theirs)
    for step in Levenshtein.opcodes([each.lower() for each in theirs], [letter.lower() for letter, _ in ours]):
        if step.tag in ("equal", "replace"):
            partners[step.src_start : step.src_end] = [place for _, place in ours[step.dest_start : step.dest_end]]
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    return [_place_of(partners[start : stop - 1]) for start, stop in pairwise(starts)]


def _place_of(letters: list[Place | None]) -> Place | None:
    placed = [letter for letter in letters if letter]
    if 2 * len(placed) < len(letters):
        return None
    row = Counter(letter.row for letter in placed).most_common(1)[0][0]
    return Place(row, hull(letter.box for letter in placed if letter.row == row))


def _filled(places: list[Place | None], texts: list[str], area: Rect, backwards: bool, pixels: Pixels) -> list[Place]:
    """Words that our OCR missed share the room between their neighbours."""
    filled: list[Place] = []
    for is_missing, group in groupby(range(len(places)), key=lambda index: places[index] is None):
        indexes = list(group)
        if not is_missing:
            filled += [place for index in indexes if (place := places[index])]
            continue
        after = places[indexes[-1] + 1] if indexes[-1] + 1 < len(places) else None
        row, (x0, y0, x1, y1) = _room(filled[-1] if filled else None, after, area, backwards)
        reach = (y1 - y0) / 3  # the neighbours may have no ascender or descender
        room = x0, max(y0 - reach, min(area[1], y0)), x1, min(y1 + reach, max(area[3], y1))
        boxes = _split([texts[index] for index in indexes], Piece("", room), backwards, pixels)
        filled += [Place(row, box) for box in boxes]
    return filled


def _snapped(places: list[Place], texts: list[str], backwards: bool, pixels: Pixels) -> list[Place]:
    """Where we read several words as one, the cuts between them were estimates. The ink shows the true ones."""

    def touch(one: Place, other: Place) -> bool:
        return one.row == other.row and min(one.box[2], other.box[2]) >= max(one.box[0], other.box[0])

    starts = [index for index in range(1, len(places)) if not touch(places[index - 1], places[index])]
    snapped = list(places)
    for start, stop in pairwise([0, *starts, len(places)]):
        if stop - start > 1:
            area = Piece("", hull(place.box for place in places[start:stop]))
            boxes = _split(texts[start:stop], area, backwards, pixels)
            snapped[start:stop] = [Place(places[start].row, box) for box in boxes]
    return snapped


def _room(before: Place | None, after: Place | None, area: Rect, backwards: bool) -> Place:
    left, right = (after, before) if backwards else (before, after)
    if left and right and left.row == right.row:
        _, top, _, bottom = hull((left.box, right.box))
        return Place(left.row, (left.box[2], top, max(right.box[0], left.box[2]), bottom))
    rooms = [Place(left.row, (left.box[2], left.box[1], max(area[2], left.box[2]), left.box[3]))] if left else []
    rooms += [Place(right.row, (min(area[0], right.box[0]), right.box[1], right.box[0], right.box[3]))] if right else []
    return max(rooms, key=lambda room: room.box[2] - room.box[0])


def _rows_of(region: Piece, rows: list[list[_Sighted]], pixels: Pixels) -> list[Rect]:
    """Our detector's rows or the ink's, whichever count is nearer to that of the text's own lines."""
    by_ink = split_rows(region.box, region.outline, pixels)
    detected = [hull(word.box for word in row) for row in rows]
    count = len(_lines_of(region.text))
    if count == 1:
        return max(by_ink, detected, key=len)
    return min(by_ink, detected or by_ink, key=lambda boxes: abs(len(boxes) - count))


def _lines_of(text: str) -> list[list[str]]:
    return [words for line in text.splitlines() if (words := line.split())]


def _dealt(text: str, rows: list[Rect]) -> list[list[str]]:
    """The words of each row: as the text's line breaks have them, or else by the rows' widths."""
    if len(lines := _lines_of(text)) == len(rows):
        return lines
    texts = text.split()
    widths = np.array([width_of(f"{word} ") for word in texts])
    ends = np.cumsum([max(x1 - x0, 1) for x0, _, x1, _ in rows])
    numbers = np.searchsorted(ends / ends[-1], (widths.cumsum() - widths / 2) / widths.sum()).tolist()
    dealt: list[list[str]] = [[] for _ in rows]
    for word, number in zip(texts, numbers, strict=True):
        dealt[number].append(word)
    return dealt
