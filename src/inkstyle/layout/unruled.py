"""The columns and rows of a table that only white space parts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from inkstyle.layout.cells import MOST_COLUMNS, FilledGrid, by_column
from inkstyle.layout.columns import find_sections
from inkstyle.layout.geometry import Frame, Piece, Slab, extent
from inkstyle.layout.grid import Grid
from inkstyle.layout.headings import BodyText
from inkstyle.layout.lists import marker_of
from inkstyle.layout.paragraphs import Group
from inkstyle.layout.rows import LEADER, Row, group_rows, reads_on
from inkstyle.layout.skew import Skew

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


def add_rows_below(head: Grid, pieces: list[Piece], em: float) -> None:
    """A table may have only its head ruled or shaded. It goes on while text keeps to the head's columns."""
    area = head.area
    below = [piece for piece in pieces if piece.middle > area.bottom and area.left < piece.center < area.right]
    for row in group_rows(below):
        words = [frame for piece in row for frame in piece.word_frames()]
        columns = [(head.column_at(word.left - 0.2 * em), head.column_at(word.right + 0.2 * em)) for word in words]
        is_inside = area.left - em < row[0].left and row[-1].right < area.right + em
        is_parted = len(set(columns)) > 1 and all(first == last for first, last in columns)
        if not (is_inside and is_parted and row[0].middle - head.ys[-1] < 2 * em):
            return
        head.add_row(row[0].middle + 0.7 * row[0].em)


def mend_faint_rules(grid: Grid, pieces: list[Piece]) -> None:
    """A rule that fades in a scan would merge cells. It is there if it parts entries that stand by themselves."""
    drawn = grid.walls.sum() + grid.floors.sum()
    for band, inside in _by_row(grid, pieces).items():
        if grid.walls[band, 1:-1].all():
            continue
        phrases = [phrase for row in group_rows(inside) for phrase in _phrases(row)]
        spans = [(grid.column_at(phrase.left), grid.column_at(phrase.right)) for phrase in phrases]
        runs = grid.walls[band].cumsum()
        for index in np.flatnonzero(~grid.walls[band, 1:-1]) + 1:
            own = [(first, last) for first, last in spans if runs[index] in (runs[first], runs[last])]
            crossed = any(first < index <= last for first, last in own)
            grid.walls[band, index] = len(set(own)) > 1 and not crossed
    ends: dict[tuple[int, int], list[Piece]] = defaultdict(list)
    for piece in sorted(by_column(grid, pieces), key=lambda piece: piece.baseline):
        ends[grid.row_at(piece.middle), grid.column_at(piece.center)].append(piece)
    for (row, column), below in ends.items():
        if not grid.floors[row, column] and (above := ends.get((row - 1, column))):
            apart = below[0].baseline - above[-1].baseline > 1.7 * below[0].em and not reads_on(above[-1], below[0])
            grid.floors[row, column] = apart or (_is_figure(above[-1]) and _is_figure(below[0]))
    if grid.walls.sum() + grid.floors.sum() > drawn + 3:  # these rules do fade, so no figure spans rows
        for (row, column), cell in ends.items():
            grid.floors[row : row + 2, column] |= _is_figure(cell[0])


def unruled_table(rows: list[Group], skew: Skew, body: BodyText) -> Slab | None:
    """Rows as a table, if there are enough of them and they share enough columns."""
    pieces = [piece for row in rows for cell in row for piece in cell]
    if len(rows) < 3 or any(LEADER.search(piece.text[-12:]) for piece in pieces):
        return None
    text, margin = extent(pieces), 0.3 * body.em
    spans = [(min(cell[0].middle for cell in row), max(cell[-1].middle for cell in row)) for row in rows]
    ys = [spans[0][0] - 2 * margin, *((above + below) / 2 for (_, above), (below, _) in pairwise(spans))]
    ys.append(spans[-1][1] + 2 * margin)
    if ys != sorted(ys):
        return None
    xs = [text.left - margin, text.right + 2 * margin]
    grid = Grid(xs, ys, np.zeros((len(rows), 2), bool), np.ones((len(ys), 1), bool))
    part_columns(grid, pieces, body.em)
    if not 3 <= len(grid.xs) - 1 <= MOST_COLUMNS:
        return None
    join_crossed(grid, pieces, [])
    return Slab(FilledGrid(grid, pieces).block("none", skew, body), grid.area, body.em)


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
        if len(rows) < 2:
            continue
        cells = [{grid.column_at(piece.center): piece for piece in row} for row in rows]
        figures = Counter(column for row in cells for column, piece in row.items() if _is_figure(piece))
        column, count = max(figures.items(), key=lambda item: item[1], default=(0, 0))
        records = [index for index, row in enumerate(cells) if sum(map(_is_figure, row.values())) >= 3]
        starts: list[int] = []
        if count >= 3 or records:
            own = [index for index, row in enumerate(cells) if column in row and len(row) > 1] if count >= 3 else []
            titles = [index for index, row in enumerate(rows) if len(row) == 1 and _spans_columns(grid, row[0])]
            starts = sorted({*own, *records, *titles})
        elif few_rules and (band or len(rows) > 2):
            starts = [index for index, row in enumerate(cells) if 0 in row and len(row) > 1]
            starts = [index for index in starts if not index or not _wraps(cells[index - 1], cells[index])]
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


def _spans_columns(grid: Grid, piece: Piece) -> bool:
    return grid.column_at(piece.left) < grid.column_at(piece.right) and not piece.text[:1].islower()


def _is_figure(piece: Piece) -> bool:
    return any(map(str.isdigit, piece.text)) and sum(map(str.isalpha, piece.text)) < 2 and not marker_of(piece)


def _wraps(above: dict[int, Piece], below: dict[int, Piece]) -> bool:
    return all(column in above and reads_on(above[column], piece) for column, piece in below.items())
