"""The columns and rows of a table that only white space parts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from inkstyle.layout.columns import find_sections
from inkstyle.layout.geometry import Frame, Piece
from inkstyle.layout.grids import Grid
from inkstyle.layout.lists import marker_of
from inkstyle.layout.rows import Row, group_rows, reads_on

_GAP = 0.9
"""In ems: wider than a word space."""


def tabular_stretches(grid: Grid, pieces: list[Piece]) -> Iterator[Grid]:
    """The stretches of a grid of one column in which text stands side by side, but not as columns of prose do."""
    bands = _by_row(grid, pieces)
    verdicts = [_is_tabular(bands[row]) for row in range(len(grid.ys) - 1)]
    for possible, stretch in groupby(range(len(verdicts)), key=lambda row: verdicts[row] is not False):
        rows = [row for row in stretch if verdicts[row]]
        if possible and len(rows) > 1:
            yield grid.rows(rows[0], rows[-1] + 1)


def part_columns(grid: Grid, pieces: list[Piece], em: float) -> None:
    """Part each column at the gaps that run down it. A ruled column may hold one gap, as after a currency sign."""
    rows = [_phrases(row) for row in group_rows(pieces)]
    fewest = 1 if len(grid.xs) == 2 else 2
    for left, right in list(pairwise(grid.xs)):
        inside = [[phrase for phrase in row if left < phrase.center < right] for row in rows]
        if len(gaps := _shared_gaps([row for row in inside if len(row) > 1], em)) >= fewest:
            for x in gaps:
                grid.part_column(x)


def part_rows(grid: Grid, pieces: list[Piece], ruled_columns: bool) -> None:
    """Part rows that hold several records: a column of figures shows them, or else the entries of the first column."""
    few_rules = len(grid.ys) <= 4 and not ruled_columns
    for band, inside in _by_row(grid, pieces).items():
        rows = group_rows(inside)
        if len(rows) < 3 - (few_rules and band > 0):
            continue
        cells = [{grid.column_at(piece.center): piece for piece in row} for row in rows]
        figures = Counter(column for row in cells for column, piece in row.items() if _is_figure(piece))
        column, count = max(figures.items(), key=lambda item: item[1], default=(0, 0))
        if count >= 3:
            starts = [index for index, row in enumerate(cells) if column in row and len(row) > 1]
        else:
            starts = [index for index, row in enumerate(cells) if 0 in row and len(row) > 1 and few_rules]
            starts = [index for index in starts if not index or not _wraps(cells[index - 1], cells[index])]
        if len(starts) >= 3 - few_rules:
            for index in starts[1:]:
                grid.part_row((rows[index - 1][0].middle + rows[index][0].middle) / 2)


def join_crossed(grid: Grid, pieces: list[Piece], ruled: list[float]) -> None:
    """Make one cell of those that a phrase runs across, unless a rule at one of `ruled` parts them."""
    for row in group_rows(pieces):
        for phrase in _phrases(row):
            for index in range(grid.column_at(phrase.left) + 1, grid.column_at(phrase.right) + 1):
                if grid.xs[index] not in ruled:
                    grid.walls[grid.row_at(row[0].middle), index] = False


def _by_row(grid: Grid, pieces: list[Piece]) -> defaultdict[int, list[Piece]]:
    bands = defaultdict(list)
    for piece in pieces:
        bands[grid.row_at(piece.middle)].append(piece)
    return bands


def _is_tabular(pieces: list[Piece]) -> bool | None:
    """None for a lone short line, which may be a subheading inside a table."""
    rows = group_rows(pieces)
    parted = sum(len(_phrases(row)) > 1 + bool(marker_of(row[0])) for row in rows)
    if not parted:
        return None if len(rows) == 1 and len(pieces[0].line.words) < 7 else False
    if len(rows) > 4 and any(len(section) > 1 for section in find_sections(pieces)):
        return False
    return parted >= len(rows) / 4


def _phrases(row: Row) -> list[Frame]:
    phrases: list[Frame] = []
    for frame in sorted(frame for piece in row for frame in piece.word_frames()):
        if phrases and frame.left - phrases[-1].right < _GAP * row[0].em:
            phrases[-1] = Frame(phrases[-1].left, max(frame.right, phrases[-1].right))
        else:
            phrases.append(frame)
    return phrases


def _shared_gaps(rows: list[list[Frame]], em: float) -> list[float]:
    """Where next to no row has text, and several have some on both sides."""
    if len(rows) < 2:
        return []
    edges = np.array(sorted(edge for row in rows for phrase in row for edge in phrase))
    lefts, rights = np.sort([phrase for row in rows for phrase in row], axis=0).T
    depth = np.searchsorted(lefts, edges[:-1], "right") - np.searchsorted(rights, edges[:-1], "right")
    gaps = []
    for clear, stretch in groupby(range(len(depth)), key=lambda index: depth[index] <= (len(rows) + 1) // 5):
        if clear:
            best = min(stretch, key=lambda index: (depth[index], edges[index] - edges[index + 1]))
            x = float(edges[best] + edges[best + 1]) / 2
            if edges[best + 1] - edges[best] > 0.3 * em and sum(row[0].right < x < row[-1].left for row in rows) > 1:
                gaps.append(x)
    return gaps


def _is_figure(piece: Piece) -> bool:
    return any(map(str.isdigit, piece.text)) and sum(map(str.isalpha, piece.text)) < 2 and not marker_of(piece)


def _wraps(above: dict[int, Piece], below: dict[int, Piece]) -> bool:
    return all(column in above and reads_on(above[column], piece) for column, piece in below.items())
