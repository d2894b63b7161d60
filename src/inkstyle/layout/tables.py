"""Ruled tables: the grids in the pixels whose words make them a table."""

from collections import Counter
from itertools import pairwise

import numpy as np

from inkstyle.document import Block, Cell
from inkstyle.layout.canvas import Canvas
from inkstyle.layout.cells import MOST_COLUMNS, FilledGrid, by_column
from inkstyle.layout.geometry import Piece, Slab
from inkstyle.layout.grid import Grid, Rules
from inkstyle.layout.headings import BodyText
from inkstyle.layout.lattices import crossed_grids, stacked_grids
from inkstyle.layout.unruled import (
    add_rows_below,
    join_crossed,
    mend_faint_rules,
    part_columns,
    part_rows,
    tabular_stretches,
)

_LEAST_RULED = 0.9
"""The shares of its walls and of its floors that a grid has, together. A diagram or a form of boxes has fewer."""
_MOST_LINES = 14
"""If cells of more lines hold most of the text, the rules frame columns of prose."""


def take_tables(rules: Rules, pieces: list[Piece], canvas: Canvas, body: BodyText) -> tuple[list[Slab], list[Piece]]:
    """The tables, and the text that is not in one."""
    tables: list[Slab] = []
    crossed = sorted(crossed_grids(rules, canvas.em), key=lambda grid: -grid.walls.size)
    for found in [*crossed, *stacked_grids(rules.level, canvas.em)]:
        ruled = len(found.xs) > 2
        if ruled and len(found.ys) == 2:
            add_rows_below(found, pieces, canvas.em)
        for grid in [found] if ruled else tabular_stretches(found, _divide(pieces, found)[0]):
            if any(grid.area.overlap(table.area) > 0.1 for table in tables):
                continue
            inside, outside = _divide(pieces, grid)
            if inside and (block := _table(grid, inside, ruled, canvas, body)):
                tables.append(Slab(block, grid.area, canvas.em))
                pieces = outside
    return tables, pieces


def _divide(pieces: list[Piece], grid: Grid) -> tuple[list[Piece], list[Piece]]:
    """The text inside the grid, squared with it, and the rest."""
    inside: list[Piece] = []
    outside: list[Piece] = []
    area = grid.area
    for piece in pieces:
        squared = grid.squared(piece)
        if area.top < squared.middle < area.bottom and squared.left < area.right and area.left < squared.right:
            held = [area.left < frame.center < area.right for frame in squared.word_frames()]
            for side, whole, wanted in ((inside, squared, True), (outside, piece, False)):
                if indices := [index for index, holds in enumerate(held) if holds == wanted]:
                    side.append(whole.part(indices))
        else:
            outside.append(piece)
    return inside, outside


def _table(grid: Grid, pieces: list[Piece], ruled: bool, canvas: Canvas, body: BodyText) -> Block | None:
    least = _LEAST_RULED if len(pieces) > 2 * len(grid.xs) else 1.5  # the steps of a highlight enclose a few lines
    if ruled and grid.walls[:, 1:-1].mean() + grid.floors.mean() < least:
        return None
    if ruled and sum(_cuts_phrase(grid, piece) for piece in pieces) > len(pieces) / 3:
        return None
    drawn = [x for x, share in zip(grid.xs, grid.walls.mean(axis=0), strict=True) if share > 0.3]
    part_columns(grid, pieces, canvas.em)
    part_rows(grid, list(by_column(grid, pieces)), ruled)
    mend_faint_rules(grid, pieces)
    join_crossed(grid, pieces, drawn)
    grid.drop_idle_columns()
    filled = FilledGrid(grid, pieces)
    if not _is_table(filled):
        return None
    block = filled.block("all" if ruled else "rows", canvas.skew, body)
    if block.table and any(cell.shading for cell in block.table.cells):
        _shade_empty_cells(block.table.cells, filled, canvas)
    return block


def _cuts_phrase(grid: Grid, piece: Piece) -> bool:
    """Whether a wall falls in an ordinary word space, where no table has room for one."""
    walls = grid.walls[grid.row_at(piece.middle)].cumsum()
    return any(
        after.left - before.right < 0.4 * piece.em
        and walls[grid.column_at(before.center)] != walls[grid.column_at(after.center)]
        for before, after in pairwise(sorted(piece.word_frames()))
    )


def _is_table(filled: FilledGrid) -> bool:
    used = [place for place, cell in zip(filled.places, filled.contents, strict=True) if cell]
    lengths = list(map(len, filled.contents))
    if len(used) < 2 or len(filled.grid.xs) > MOST_COLUMNS + 1:
        return False
    if sum(length for length in lengths if length > _MOST_LINES) > sum(lengths) / 2:
        return False
    abreast = sum(count > 1 for count in Counter(place.row for place in used).values())
    if abreast and filled.grid.walls.all() and filled.grid.floors.all() and len(filled.places) > 2:
        return True  # a form may be empty but for its head
    return abreast > 1 and len(used) >= len(filled.places) / 8


def _shade_empty_cells(cells: list[Cell], filled: FilledGrid, canvas: Canvas) -> None:
    """An empty cell gets the shading of the cell with words whose pixels look most like its own."""
    colors = canvas.colors(filled.areas)
    used = [index for index, content in enumerate(filled.contents) if content]
    known = colors[used]
    for cell, content, color in zip(cells, filled.contents, colors, strict=True):
        if not content:
            cell.shading = cells[used[np.abs(known - color).sum(axis=1).argmin()]].shading
