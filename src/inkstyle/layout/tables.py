"""Tables: grids of rules, filled with the words that lie in them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from inkstyle.document import Align, Block, Cell, Line, Table
from inkstyle.layout.canvas import Canvas
from inkstyle.layout.geometry import Area, Frame, Piece, Slab, even, extent
from inkstyle.layout.grids import Grid, crossed_grids, stacked_grids
from inkstyle.layout.headings import BodyText
from inkstyle.layout.paragraphs import split_paragraphs
from inkstyle.layout.rows import group_rows, merge
from inkstyle.layout.rules import Rules
from inkstyle.layout.unruled import join_crossed, part_columns, part_rows, tabular_stretches

_WHITE = "#ffffff"
_MOST_LINES = 14
"""If cells of more lines hold most of the text, the rules frame columns of prose."""


def take_tables(rules: Rules, pieces: list[Piece], canvas: Canvas, body: BodyText) -> tuple[list[Slab], list[Piece]]:
    """The tables, and the text that is not in one."""
    tables: list[Slab] = []
    crossed = sorted(crossed_grids(rules, canvas.em), key=lambda grid: -grid.walls.size)
    for found in [*crossed, *stacked_grids(rules.level, canvas.em)]:
        ruled = len(found.xs) > 2
        for grid in [found] if ruled else tabular_stretches(found, _divide(pieces, found.area)[0]):
            if any(grid.area.overlap(table.area) > 0.1 for table in tables):
                continue
            inside, outside = _divide(pieces, grid.area)
            if inside and (block := _table(grid, inside, ruled, canvas, body)):
                tables.append(Slab(block, grid.area, canvas.em))
                pieces = outside
    return tables, pieces


def _divide(pieces: list[Piece], area: Area) -> tuple[list[Piece], list[Piece]]:
    """The text inside `area`, and the rest."""
    inside, outside = [], []
    for piece in pieces:
        if area.top < piece.middle < area.bottom and piece.left < area.right and area.left < piece.right:
            held = [area.left < frame.center < area.right for frame in piece.word_frames()]
            for side, wanted in ((inside, True), (outside, False)):
                if indices := [index for index, holds in enumerate(held) if holds == wanted]:
                    side.append(piece.part(indices))
        else:
            outside.append(piece)
    return inside, outside


def _by_column(grid: Grid, pieces: list[Piece]) -> Iterator[Piece]:
    """The pieces, cut wherever the grid parts their words."""
    for piece in pieces:
        walls = grid.walls[grid.row_at(piece.middle)].cumsum()
        groups = defaultdict(list)
        for index, frame in enumerate(piece.word_frames()):
            groups[walls[grid.column_at(frame.center)]].append(index)
        yield from map(piece.part, groups.values())


def _table(grid: Grid, pieces: list[Piece], ruled: bool, canvas: Canvas, body: BodyText) -> Block | None:
    drawn = list(grid.xs)
    if ruled and grid.floors[[0, -1]].mean() < 0.4:  # lines of a diagram, or the stepped edges of a highlight
        return None
    part_columns(grid, pieces, canvas.em)
    part_rows(grid, list(_by_column(grid, pieces)), ruled)
    join_crossed(grid, pieces, drawn)
    places, owners = grid.cells()
    contents: list[list[Piece]] = [[] for _ in places]
    for piece in _by_column(grid, pieces):
        contents[owners[grid.row_at(piece.middle), grid.column_at(piece.center)]].append(piece)
    contents = [[merge(row) if len(row) > 1 else row[0] for row in group_rows(cell)] for cell in contents]

    filled = [place for place, cell in zip(places, contents, strict=True) if cell]
    abreast = sum(count > 1 for count in Counter(place.row for place in filled).values())
    prose = sum(len(cell) for cell in contents if len(cell) > _MOST_LINES) > sum(map(len, contents)) / 2
    sparse = len(filled) < len(places) / 8 or (abreast < 2 and not (grid.walls.all() and len(places) > 2))
    if prose or sparse or len(filled) < 2:
        return None

    areas = [
        Area(grid.xs[column], grid.ys[row], grid.xs[column + column_span], grid.ys[row + row_span])
        for row, column, row_span, column_span in places
    ]
    cells = [
        Cell(box=canvas.skew.box(area), align=_alignment(cell, area), shading=shading, **place._asdict())
        for place, area, cell, shading in zip(places, areas, contents, _shadings(contents, areas, canvas), strict=True)
    ]
    widths, heights = ([round(b) - round(a) for a, b in pairwise(edges)] for edges in (grid.xs, grid.ys))
    rules = "all" if ruled else "rows"
    table = Table(box=canvas.skew.box(grid.area), widths=widths, heights=heights, cells=cells, rules=rules)
    lines = [line for index, cell in enumerate(contents) if cell for line in _lines(cell, index, areas[index], body)]
    return Block(kind="table", table=table, lines=lines)


def _lines(cell: list[Piece], index: int, area: Area, body: BodyText) -> Iterator[Line]:
    paragraphs = split_paragraphs(cell, Frame(area.left, area.right), body) if len(cell) > 1 else [cell]
    for number, paragraph in enumerate(paragraphs):
        for piece in paragraph:
            yield piece.line.model_copy(update={"cell": index, "new_paragraph": number > 0 and piece is paragraph[0]})


def _alignment(cell: list[Piece], area: Area) -> Align:
    if not cell:
        return "left"
    text, em = extent(cell), cell[0].em
    before, after = text.left - area.left, area.right - text.right
    if len(cell) > 1 and not even([piece.center for piece in cell], em):
        return "right" if even([piece.right for piece in cell], em) else "left"
    if abs(before - after) < 0.6 * em + 0.1 * min(before, after) and (before > em or len(cell) > 1):
        return "center"
    return "right" if before > after + em else "left"


def _shadings(contents: list[list[Piece]], areas: list[Area], canvas: Canvas) -> list[str | None]:
    """The background of a cell's words. An empty cell has that of the filled cell whose pixels look most like its own."""
    grounds = {
        index: Counter(word.style.background for piece in cell for word in piece.line.words).most_common(1)[0][0]
        for index, cell in enumerate(contents)
        if cell
    }
    if set(grounds.values()) != {_WHITE}:
        colors, filled = canvas.colors(areas), list(grounds)
        known = colors[filled]
        for index in set(range(len(areas))) - set(filled):
            grounds[index] = grounds[filled[np.abs(known - colors[index]).sum(axis=1).argmin()]]
    return [None if (ground := grounds.get(index)) == _WHITE else ground for index in range(len(areas))]
