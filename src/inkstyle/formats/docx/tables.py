"""A table as Word's own, with its merged cells, shading and rules."""

from inkstyle.document import Cell
from inkstyle.formats.docx.markup import Element, shading, twips, w
from inkstyle.formats.docx.paragraphs import Paragraphs
from inkstyle.formats.placing import SetTable

_PADDING = 2.0
"""In points. It is less than most tables have, so that a slightly wider font still fits."""
_BORDERS = {
    "all": ("top", "left", "bottom", "right", "insideH", "insideV"),
    "rows": ("top", "bottom", "insideH"),
    "none": (),
}


def table(item: SetTable, paragraphs: Paragraphs) -> Element:
    rows: list[dict[int, Element]] = [{} for _ in item.heights]
    for cell, passages, (leading, vertical_align) in zip(item.table.cells, item.passage.table, item.cells, strict=True):
        for row in range(cell.row, cell.row + cell.row_span):
            content = paragraphs.in_cell(passages if row == cell.row else [], cell, leading)
            rows[row][cell.column] = w("tc", _cell_properties(item, cell, row, vertical_align), *content)
    properties = w(
        "tblPr",
        w("tblW", w=twips(sum(item.widths)), type="dxa"),
        w("tblInd", w=twips(item.left), type="dxa"),
        w("tblBorders", *(w(side, val="single", sz=4, space=0, color="auto") for side in _BORDERS[item.table.rules])),
        w("tblLayout", type="fixed"),
        w("tblCellMar", *(w(side, w=twips(_PADDING), type="dxa") for side in ("left", "right"))),
    )
    return w(
        "tbl",
        properties,
        w("tblGrid", *(w("gridCol", w=twips(width)) for width in item.widths)),
        *(
            w(
                "tr",
                w("trPr", w("trHeight", val=twips(max(height - 0.5, 1)), hRule="atLeast")),
                *map(row.get, sorted(row)),
            )
            for row, height in zip(rows, item.heights, strict=True)
        ),
    )


def _cell_properties(item: SetTable, cell: Cell, row: int, vertical_align: str) -> Element:
    return w(
        "tcPr",
        w("tcW", w=twips(sum(item.widths[cell.column : cell.column + cell.column_span])), type="dxa"),
        w("gridSpan", val=cell.column_span) if cell.column_span > 1 else None,
        w("vMerge", val="restart" if row == cell.row else "continue") if cell.row_span > 1 else None,
        shading(cell.shading) if cell.shading else None,
        w("vAlign", val=vertical_align),
    )
