"""Reading order: where text is set in columns, and where it only looks so because it is a table."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from inkstyle.layout.geometry import Piece, Slab, typical_em
from inkstyle.layout.lists import BULLETS
from inkstyle.layout.rows import group_rows

Column = list[list[Piece]]
"""Parts that are read one after another, each row by row. Only a column with columns inside it has several."""
Section = list[Column]
"""A stretch of the page's height, with its columns from left to right."""

_MAX_GUTTERS = 12
"""How many of the most used left edges are tried, which keeps the search linear on a page full of cells."""


@dataclass
class _Band:
    """Consecutive lines that a gutter parts into columns."""

    pieces: list[Piece]
    gutter: float

    @property
    def top(self) -> float:
        return self.pieces[0].baseline

    @property
    def bottom(self) -> float:
        return self.pieces[-1].baseline


class _Side:
    """The text on one side of a gutter."""

    def __init__(self, pieces: list[Piece]) -> None:
        flowing = [piece for piece in pieces if _flows(piece)]
        self.flowing = len(flowing)
        self.flowing_share = _letters(flowing) / _letters(pieces)
        self.em = typical_em(pieces)
        self.only_numbers = all(piece.text.isdigit() for piece in pieces)  # as line numbers in a margin are
        rows = group_rows(pieces)
        self.baselines = [row[0].baseline for row in rows]
        indented = {
            piece.above for piece in pieces if piece.above and 0.5 < (piece.above.left - piece.left) / piece.em < 4
        }
        self.indents_paragraphs = len(indented) >= 2
        self.starts = [row[0].baseline for row in rows if not any(map(_flows, row))]
        steps = [below - above for above, below in pairwise(self.baselines)]
        usual = median_low(steps) if steps else 0.0
        self.dense = len(steps) >= 7 and usual < 1.8 * self.em
        self.after_gaps = [y for y, step in zip(self.baselines[1:], steps, strict=True) if step > usual + 0.2 * self.em]


def find_sections(pieces: list[Piece]) -> list[Section]:
    """The page from top to bottom, cut wherever its columns change."""
    pieces = sorted(pieces, key=lambda piece: (piece.baseline, piece.left))
    gutters = _possible_gutters(pieces)
    bands = _best_bands([band for gutter in gutters for band in _bands_along(gutter, pieces)])
    if not bands:
        return [[[pieces]]] if pieces else []
    baselines = [piece.baseline for piece in pieces]
    sections, done = [], 0
    for band in bands:
        start, stop = bisect_left(baselines, band.top), bisect_right(baselines, band.bottom)
        sections += find_sections(pieces[done:start])
        left, right = _part(pieces[start:stop], band.gutter)
        sections.append(_columns(left) + _columns(right))
        done = stop
    return sections + find_sections(pieces[done:])


def _columns(side: list[Piece]) -> list[Column]:
    """One side of a gutter: several columns if another gutter runs down all of it, or else one."""
    for gutter in _possible_gutters(side):
        if not any(piece.left < gutter < piece.right for piece in side) and _are_columns(*_part(side, gutter)):
            return [column for half in _part(side, gutter) for column in _columns(half)]
    return [[part for section in find_sections(side) for column in section for part in column]]


def _possible_gutters(pieces: list[Piece]) -> list[float]:
    """Positions just left of where much text starts."""
    if len(pieces) < 4:
        return []
    em = typical_em(pieces)
    first_end = min(piece.right for piece in pieces)
    letters: Counter[int] = Counter()
    for piece in pieces:
        if piece.left > first_end:
            letters[round(2 * piece.left / em)] += len(piece.text) or 20  # a table or a picture has none
    return [(step - 1) * em / 2 for step, count in letters.most_common(_MAX_GUTTERS) if count >= 10]


def _bands_along(gutter: float, pieces: list[Piece]) -> Iterator[_Band]:
    """Between the lines that cross the gutter, the stretches that are columns."""
    crossing = [index for index, piece in enumerate(pieces) if piece.left < gutter < piece.right]
    for before, after in pairwise([-1, *crossing, len(pieces)]):
        if after - before <= 4:
            continue
        ceiling = pieces[before].bottom + 0.3 * pieces[before].em if before >= 0 else float("-inf")
        floor = pieces[after].baseline - 0.5 * pieces[after].em if after < len(pieces) else float("inf")
        stretch = [piece for piece in pieces[before + 1 : after] if ceiling < piece.baseline < floor]
        if all(_part(stretch, gutter)):
            stretch = _trim(stretch, gutter, ceiling)
            if _are_columns(*_part(stretch, gutter)):
                yield _Band(stretch, gutter)


def _trim(pieces: list[Piece], gutter: float, ceiling: float) -> list[Piece]:
    """Leave out what merely misses the gutter: running heads, page numbers, tables, a wide paragraph's last line."""
    first, second = pieces[:2]
    if first.baseline - ceiling + 0.5 * first.em < second.baseline - first.baseline:
        pieces = pieces[1:]
    em = typical_em(pieces)
    slices: list[list[Piece]] = []
    bottom = float("-inf")
    for piece in pieces:
        if piece.top - bottom > 1.1 * em:
            slices.append([])
        slices[-1].append(piece)
        bottom = max(bottom, piece.bottom)

    def stands_apart(part: list[Piece]) -> bool:
        if part[-1].baseline - part[0].baseline < em / 2:
            return not any(piece.above for piece in part)
        return all(_part(part, gutter)) and not any(map(_flows, part)) and not _are_columns(*_part(part, gutter))

    inner = [index for index, part in enumerate(slices) if not stands_apart(part)]
    return [piece for part in slices[inner[0] : inner[-1] + 1] for piece in part] if inner else []


def _are_columns(left_pieces: list[Piece], right_pieces: list[Piece]) -> bool:
    """Whether each side is read by itself. In a table, the cells of a row start on one baseline."""
    if not left_pieces or not right_pieces:
        return False
    if _flanked(left_pieces, right_pieces) or _flanked(right_pieces, left_pieces):
        return True
    left, right = _Side(left_pieces), _Side(right_pieces)
    tolerance = 0.2 * min(left.em, right.em)
    shared_starts = _count_level(left.starts, right.starts, tolerance)
    prose, other = sorted((left, right), key=lambda side: side.flowing_share, reverse=True)
    if other.flowing_share >= 0.3 and prose.flowing + other.flowing >= 3:
        shared_gaps = _count_level(left.after_gaps, right.after_gaps, tolerance)
        starts_agree = shared_starts >= max(3, 0.85 * min(len(left.starts), len(right.starts)))
        gaps_agree = shared_gaps >= max(2, 0.7 * max(len(left.after_gaps), len(right.after_gaps)))
        by_chance = other.flowing_share >= 0.75 or (left.indents_paragraphs and right.indents_paragraphs)
        return not (gaps_agree or (starts_agree and not by_chance))
    if prose.flowing >= 6 and prose.flowing_share >= 0.4 and len(other.baselines) >= 0.6 * len(prose.baselines):
        answered = shared_starts >= max(3, 0.7 * len(prose.starts))  # as in a questionnaire
        return shared_starts < 0.5 * len(other.starts) and (other.only_numbers or not answered)
    if prose.flowing >= 12 and prose.flowing_share >= 0.6 and other.em < 0.93 * prose.em and len(other.baselines) > 2:
        return shared_starts <= max(1, len(other.starts) // 3)  # notes in the margin
    shared_rows = _count_level(left.baselines, right.baselines, tolerance)
    return left.dense and right.dense and shared_rows < 0.45 * min(len(left.baselines), len(right.baselines))


def _flanked(side: list[Piece], other: list[Piece]) -> bool:
    """Whether tables and pictures fill much of one side, beside running text or another table."""
    areas = [piece.area for piece in side if isinstance(piece, Slab)]
    if not areas:
        return False
    beside = [piece for piece in other if any(area.top < piece.baseline < area.bottom for area in areas)]
    height = max(piece.bottom for piece in side + other) - min(piece.top for piece in side + other)
    flanks = sum(map(_flows, beside)) >= 3 or any(isinstance(piece, Slab) and piece.block.table for piece in beside)
    return flanks and sum(area.height for area in areas) > 0.4 * height


def _best_bands(bands: list[_Band]) -> list[_Band]:
    """From top to bottom, the bands that no better one overlaps."""
    chosen: list[_Band] = []
    for band in sorted(bands, key=lambda band: -min(map(_letters, _part(band.pieces, band.gutter)))):
        place = bisect_left(chosen, band.top, key=lambda other: other.bottom)
        if place == len(chosen) or chosen[place].top > band.bottom:
            chosen.insert(place, band)
    return chosen


def _part(pieces: list[Piece], gutter: float) -> tuple[list[Piece], list[Piece]]:
    return [piece for piece in pieces if piece.left < gutter], [piece for piece in pieces if piece.left >= gutter]


def _flows(piece: Piece) -> bool:
    return piece.above is not None or (
        (piece.bullet or piece.text[:1] or " ") in BULLETS and piece.width > 5 * piece.em
    )


def _letters(pieces: list[Piece]) -> int:
    return sum(len(piece.text) + 1 for piece in pieces)


def _count_level(baselines: list[float], others: list[float], tolerance: float) -> int:
    return sum(bisect_left(others, y - tolerance) < bisect_right(others, y + tolerance) for y in baselines)
