"""A grid and the words in it, as a table."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from inkstyle.document import Align, Block, Cell, Line, Ruling, Table
from inkstyle.layout.geometry import Area, Frame, Piece, even, extent
from inkstyle.layout.grid import Grid
from inkstyle.layout.headings import BodyText
from inkstyle.layout.paragraphs import split_paragraphs
from inkstyle.layout.rows import group_rows, merge
from inkstyle.layout.skew import Skew

_WHITE = "#ffffff"
MOST_COLUMNS = 63
"""Word refuses a file with a wider table."""


class FilledGrid:
    """`places`, `areas` and `contents` have one entry for each cell."""

    def __init__(self, grid: Grid, pieces: list[Piece]) -> None:
        self.grid = grid
        self.places, owners = grid.cells()
        self.areas = [
            Area(grid.xs[column], grid.ys[row], grid.xs[column + column_span], grid.ys[row + row_span])
            for row, column, row_span, column_span in self.places
        ]
        contents: list[list[Piece]] = [[] for _ in self.places]
        for piece in by_column(grid, pieces):
            contents[owners[grid.row_at(piece.middle), grid.column_at(piece.center)]].append(piece)
        self.contents = [[merge(row) if len(row) > 1 else row[0] for row in group_rows(cell)] for cell in contents]

    def block(self, rules: Ruling, skew: Skew, body: BodyText) -> Block:
        cells: list[Cell] = []
        lines: list[Line] = []
        for index, (place, area, cell) in enumerate(zip(self.places, self.areas, self.contents, strict=True)):
            cells.append(
                Cell(box=skew.box(area), align=_alignment(cell, area), shading=_shading(cell), **place._asdict())
            )
            lines += _lines(cell, index, area, body) if cell else []
        widths, heights = ([round(b) - round(a) for a, b in pairwise(edges)] for edges in (self.grid.xs, self.grid.ys))
        table = Table(box=skew.box(self.grid.area), widths=widths, heights=heights, cells=cells, rules=rules)
        return Block(kind="table", table=table, lines=lines)


def by_column(grid: Grid, pieces: list[Piece]) -> Iterator[Piece]:
    """The pieces, cut wherever the grid parts their words."""
    for piece in pieces:
        walls = grid.walls[grid.row_at(piece.middle)].cumsum()
        groups = defaultdict(list)
        for index, frame in enumerate(piece.word_frames()):
            groups[walls[grid.column_at(frame.center)]].append(index)
        yield from map(piece.part, groups.values())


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


def _shading(cell: list[Piece]) -> str | None:
    grounds = Counter(word.style.background for piece in cell for word in piece.line.words)
    return None if not cell or (ground := grounds.most_common(1)[0][0]) == _WHITE else ground
