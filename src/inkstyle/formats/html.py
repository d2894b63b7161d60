"""One self-contained HTML page, with no script and no link to anything."""

from collections.abc import Iterator
from html import escape
from pathlib import PurePath

from inkstyle.document import Style, heading_level
from inkstyle.formats.css import css_of, differences, inline, points, style_attribute, tracks
from inkstyle.formats.flow import Flow, cell_spans
from inkstyle.formats.palette import WHITE
from inkstyle.formats.placing import Paragraph, SetPicture, SetTable
from inkstyle.formats.sheet import Column, Running, Section, Sheet, set_page
from inkstyle.formats.spans import Span, base_style, marked_text, printable
from inkstyle.formats.writing import Options, Result
from inkstyle.layout.lists import is_bullet

_STYLESHEET = """\
body { margin: 0; background: #e8e8e8; }
.page { position: relative; box-sizing: border-box; margin: 12pt auto; background: #fff; overflow-wrap: break-word; }
.columns, .row { display: grid; }
.row { justify-content: start; }
.marker { display: inline-block; text-indent: 0; }
p, h1, h2, h3, h4, h5, h6, ul, ol { margin: 0; padding: 0; font: inherit; list-style: none; }
header, footer { position: absolute; }
img { display: block; }
table { border-collapse: collapse; table-layout: fixed; }
td { padding: 0 2pt; }
.all td { border: 0.5pt solid; }
.rows td { border-block: 0.5pt solid; }
sup, sub { line-height: 0; }
@media print { body { background: none; } .page { margin: 0; } .page + .page { break-before: page; } }"""


def write(result: Result, options: Options) -> Iterator[bytes]:
    flow = Flow(result, options.struck)
    body = base_style([Span(" ", flow.commonest_style)])
    title = escape(printable(PurePath(result.source or "Document").name))
    lines = [
        "<!DOCTYPE html>",
        '<html><head><meta charset="utf-8">',
        '<meta name="generator" content="Inkstyle">',
        f"<title>{title}</title>",
        f"<style>\n{_STYLESHEET}\n</style>",
        f"</head><body{style_attribute(css_of(body))}>\n",
    ]
    yield "\n".join(lines).encode()
    for page in flow.pages():
        yield _page(set_page(page), body).encode()
    yield b"</body></html>\n"


def _page(sheet: Sheet, body: Style) -> str:
    bottom = sheet.bottom_margin
    if sheet.footer.items:
        bottom = max(bottom, sheet.footer.distance + 14 * len(sheet.footer.items))
    padding = (sheet.top_margin, sheet.width - sheet.frame.right, bottom, sheet.frame.left)
    css = {"width": points(sheet.width), "min-height": points(sheet.height), "padding": points(*padding)}
    header = _running("header", "top", sheet.header, sheet, body)
    footer = _running("footer", "bottom", sheet.footer, sheet, body)
    sections = "".join(_section(section, body) for section in sheet.sections)
    return f'<section class="page"{style_attribute(css)}>\n{header}{sections}{footer}</section>\n'


def _running(tag: str, edge: str, running: Running, sheet: Sheet, body: Style) -> str:
    if not running.items:
        return ""
    css = {edge: points(running.distance), "width": points(sheet.frame.width)}
    return f"<{tag}{style_attribute(css)}>\n{_column(Column(sheet.frame, running.items), body)}</{tag}>\n"


def _section(section: Section, body: Style) -> str:
    columns = section.columns
    if len(columns) == 1:
        return _column(columns[0], body)
    if section.flows:
        gap = max(columns[1].frame.left - columns[0].frame.right, 0)
        css = {"columns": str(len(columns)), "column-gap": points(gap)}
        whole = Column(columns[0].frame, [item for column in columns for item in column.items])
        return f"<div{style_attribute(css)}>\n{_column(whole, body)}</div>\n"
    cells = "".join(
        f"<div{style_attribute({'width': points(column.frame.width)})}>\n{_column(column, body)}</div>\n"
        for column in columns
    )
    grid = tracks([column.frame.left for column in columns], columns[-1].frame.right)
    return f'<div class="columns"{style_attribute(grid)}>\n{cells}</div>\n'


def _column(column: Column, body: Style) -> str:
    parts = []
    open_lists: list[tuple[int, str]] = []
    for each in column.items:
        passage = each.passage
        level = (passage.block.level or 1) if passage.marker else 0
        item = level, "ul" if is_bullet(passage.block.marker or "") else "ol"
        while open_lists and open_lists[-1][0] >= level and open_lists[-1] != item:
            parts.append(f"</li></{open_lists.pop()[1]}>\n")
        if item in open_lists:
            parts.append("</li>\n<li>")
        elif level:
            open_lists.append(item)
            parts.append(f"<{item[1]}>\n<li>")
        if isinstance(each, Paragraph):
            parts.append(_paragraph(each, column, body))
        else:
            parts.append(_table(each, body) if isinstance(each, SetTable) else _picture(each))
    return "".join(parts) + "".join(f"</li></{tag}>\n" for _, tag in reversed(open_lists))


def _picture(item: SetPicture) -> str:
    css = {"width": points(item.width), "height": points(item.height)}
    css["margin"] = points(item.space_before, 0, 0, item.left)
    if item.floats:
        css["position"] = "absolute"  # the text beside it is indented to leave it room
    words = escape(marked_text(item.passage.spans))
    return f'<img alt="{words}"{style_attribute(css)} src="{item.picture.uri}">\n'


def _table(item: SetTable, body: Style) -> str:
    rows = [f"<tr{style_attribute({'height': points(height)})}>" for height in item.heights]
    for cell, paragraphs, (leading, vertical) in zip(item.table.cells, item.passage.table, item.cells, strict=True):
        base = base_style(cell_spans(paragraphs)) if paragraphs else body
        base = base.model_copy(update={"background": cell.shading or WHITE})
        css = differences(base, body) | {"line-height": points(leading), "text-align": cell.align}
        css["vertical-align"] = "middle" if vertical == "center" else vertical
        spans = {"rowspan": cell.row_span, "colspan": cell.column_span}
        attributes = "".join(f' {name}="{count}"' for name, count in spans.items() if count > 1)
        content = "<br>\n".join(inline(cell_spans([paragraph]), base) for paragraph in paragraphs)
        rows[cell.row] += f"\n<td{attributes}{style_attribute(css)}>{content}</td>"
    css = {"width": points(sum(item.widths)), "margin": points(item.space_before, 0, 0, item.left)}
    columns = "".join(f"<col{style_attribute({'width': points(width)})}>" for width in item.widths)
    content = "".join(f"{row}</tr>\n" for row in rows)
    return (
        f'<table class="{item.table.rules}"{style_attribute(css)}><colgroup>{columns}</colgroup>\n{content}</table>\n'
    )


def _paragraph(paragraph: Paragraph, column: Column, body: Style) -> str:
    passage, block = paragraph.passage, paragraph.passage.block
    base = base_style(passage.spans or passage.marker)
    css = differences(base, body)
    css["margin"] = points(paragraph.space_before, paragraph.right, 0, paragraph.left)
    css["line-height"] = points(paragraph.leading)
    cells = [inline(cell, base) for cell in passage.cells]
    if len(cells) > 1:
        css |= tracks([stop.left for stop in paragraph.stops], column.frame.width)
        content = "\t".join(f"<span>{cell}</span>" for cell in cells)
        return f'<p class="row"{style_attribute(css)}>{content}</p>\n'
    if paragraph.first_line:
        css["text-indent"] = points(paragraph.first_line)
    if block.align != "left":
        css["text-align"] = block.align
    content = cells[0]
    if passage.marker:
        width = style_attribute({"min-width": points(paragraph.marker_width)})
        content = f'<span class="marker"{width}>{inline(passage.marker, base)} </span>{content}'
    tag = f"h{heading_level(block)}" if block.kind == "heading" else "p"
    return f"<{tag}{style_attribute(css)}>{content}</{tag}>\n"
