"""One self-contained HTML page, with no script and no link to anything."""

import re
from collections.abc import Iterator
from html import escape
from pathlib import PurePath

from inkstyle.document import Style
from inkstyle.formats.fallback_fonts import fallback_for, font_name
from inkstyle.formats.flow import Flow, Span, base_style, printable
from inkstyle.formats.palette import WHITE
from inkstyle.formats.sheet import Column, Paragraph, Sheet, set_page
from inkstyle.formats.writing import Options, Result
from inkstyle.layout.lists import is_bullet

_STYLESHEET = """\
body { margin: 0; background: #e8e8e8; }
.page { box-sizing: border-box; margin: 12pt auto; background: #fff; overflow-wrap: break-word; }
.columns, .row { display: grid; }
.row { justify-content: start; }
.marker { display: inline-block; text-indent: 0; }
p, h1, h2, h3, h4, h5, h6, ul, ol { margin: 0; padding: 0; font: inherit; list-style: none; }
sup, sub { line-height: 0; }
@media print { body { background: none; } .page { margin: 0; } .page + .page { break-before: page; } }"""


def write(result: Result, options: Options) -> Iterator[bytes]:
    flow = Flow(result, options.struck)
    sheets = [set_page(page, flow) for page in result.pages]
    body = base_style(span for sheet in sheets for passage in sheet.passages for span in passage.spans)
    title = escape(printable(PurePath(result.source or "Document").name))
    lines = [
        "<!DOCTYPE html>",
        '<html><head><meta charset="utf-8">',
        f"<title>{title}</title>",
        f"<style>\n{_STYLESHEET}\n</style>",
        f"</head><body{_style_attribute(_css(body))}>",
        *(_page(sheet, body) for sheet in sheets),
        "</body></html>\n",
    ]
    yield "\n".join(lines).encode()


def _page(sheet: Sheet, body: Style) -> str:
    padding = (sheet.top_margin, sheet.width - sheet.frame.right, sheet.bottom_margin, sheet.frame.left)
    css = {"width": _points(sheet.width), "min-height": _points(sheet.height), "padding": _points(*padding)}
    sections = "".join(_section(columns, body) for columns in sheet.sections)
    return f'<section class="page"{_style_attribute(css)}>\n{sections}</section>'


def _section(columns: list[Column], body: Style) -> str:
    if len(columns) == 1:
        return _column(columns[0], body)
    cells = "".join(
        f"<div{_style_attribute({'width': _points(column.frame.width)})}>\n{_column(column, body)}</div>\n"
        for column in columns
    )
    tracks = _tracks([column.frame.left for column in columns], columns[-1].frame.right)
    return f'<div class="columns"{_style_attribute(tracks)}>\n{cells}</div>\n'


def _column(column: Column, body: Style) -> str:
    parts = []
    open_lists: list[tuple[int, str]] = []
    for paragraph in column.paragraphs:
        passage = paragraph.passage
        level = (passage.block.level or 1) if passage.marker else 0
        item = level, "ul" if is_bullet(passage.block.marker or "") else "ol"
        while open_lists and open_lists[-1][0] >= level and open_lists[-1] != item:
            parts.append(f"</li></{open_lists.pop()[1]}>\n")
        if item in open_lists:
            parts.append("</li>\n<li>")
        elif level:
            open_lists.append(item)
            parts.append(f"<{item[1]}>\n<li>")
        parts.append(_paragraph(paragraph, column, body))
    return "".join(parts) + "".join(f"</li></{tag}>\n" for _, tag in reversed(open_lists))


def _paragraph(paragraph: Paragraph, column: Column, body: Style) -> str:
    passage, block = paragraph.passage, paragraph.passage.block
    base = base_style(passage.spans or passage.marker)
    css = _differences(base, body)
    css["margin"] = _points(paragraph.space_before, paragraph.right, 0, paragraph.left)
    css["line-height"] = _points(paragraph.leading)
    cells = [_inline(cell, base) for cell in passage.cells]
    if len(cells) > 1:
        css |= _tracks([stop.left for stop in paragraph.stops], column.frame.width)
        content = "\t".join(f"<span>{cell}</span>" for cell in cells)
        return f'<p class="row"{_style_attribute(css)}>{content}</p>\n'
    if paragraph.first_line:
        css["text-indent"] = _points(paragraph.first_line)
    if block.align != "left":
        css["text-align"] = block.align
    content = cells[0]
    if passage.marker:
        width = _style_attribute({"min-width": _points(paragraph.marker_width)})
        content = f'<span class="marker"{width}>{_inline(passage.marker, base)} </span>{content}'
    tag = f"h{min(block.level or 1, 6)}" if block.kind == "heading" else "p"
    return f"<{tag}{_style_attribute(css)}>{content}</{tag}>\n"


def _inline(spans: list[Span], base: Style) -> str:
    return "".join(_span(span, base) for span in spans)


def _span(span: Span, base: Style) -> str:
    style = span.style
    double = ' style="text-decoration-style:double"'
    html = escape(span.text, quote=False)
    for present, tag, attributes in (
        (style.script == "super", "sup", ""),
        (style.script == "sub", "sub", ""),
        (style.italic, "i", ""),
        (style.bold, "b", ""),
        (style.underline, "u", double * style.double_underline),
        (style.strike, "del", double * style.double_strike),
    ):
        if present:
            html = f"<{tag}{attributes}>{html}</{tag}>"
    css = _differences(style, base)
    return f"<span{_style_attribute(css)}>{html}</span>" if css else html


def _css(style: Style) -> dict[str, str]:
    fallback = fallback_for(style)
    names = dict.fromkeys([font_name(style), fallback.font])
    css = {"font-family": ",".join([*map(_css_string, names), fallback.css_family]), "color": style.color}
    if style.size:
        css["font-size"] = _points(style.size)
    if style.background != WHITE:
        css["background"] = style.background
    if style.small_caps:
        css["font-variant"] = "small-caps"
    return css


def _differences(style: Style, inherited: Style) -> dict[str, str]:
    known = _css(inherited)
    return {name: value for name, value in _css(style).items() if known.get(name) != value}


def _css_string(text: str) -> str:
    return "'" + re.sub(r"[^\w -]", lambda match: f"\\{ord(match[0]):06x} ", text) + "'"


def _tracks(lefts: list[float], right: float) -> dict[str, str]:
    widths = [max(end - start, 0) for start, end in zip(lefts, [*lefts[1:], right], strict=True)]
    return {"grid-template-columns": _points(*widths)}


def _points(*lengths: float) -> str:
    return " ".join(f"{round(length, 1):g}pt" for length in lengths)


def _style_attribute(css: dict[str, str]) -> str:
    """The values hold nothing that needs escaping: font names have been through `_css_string`."""
    return ' style="' + ";".join(f"{name}:{value}" for name, value in css.items()) + '"'
