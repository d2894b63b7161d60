"""hOCR 1.2, as XHTML."""

from collections.abc import Iterator
from html import escape
from itertools import count

from lxml import etree

from inkstyle.document import Block, Line, Page, Struck, enclose, heading_level
from inkstyle.formats.hocr.keep import kept_file
from inkstyle.formats.hocr.look import add_text, add_word, bbox
from inkstyle.formats.markup import Element, add
from inkstyle.formats.spans import printable
from inkstyle.formats.wordwise import shown_lines
from inkstyle.formats.writing import Options, Result

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
<title>{title}</title>
<meta name="ocr-system" content="inkstyle"/>
<meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocr_table ocr_image ocr_header ocr_footer \
ocr_pageno ocrx_word ocrx_cinfo ocrp_font"/>
</head>
<body>
"""
_AREAS = {
    "table": "ocr_table",
    "picture": "ocr_image",
    "header": "ocr_header",
    "footer": "ocr_footer",
    "page_number": "ocr_pageno",
}


def write(result: Result, options: Options) -> Iterator[bytes]:
    if kept := kept_file(result, options):
        yield kept
        return
    name = printable(result.source or "")
    yield _HEAD.format(title=escape(name)).encode()
    for index, page in enumerate(result.pages, 1):
        yield etree.tostring(_page(page, index, name, options.struck), encoding="utf-8") + b"\n"
    yield b"</body>\n</html>\n"


def _page(page: Page, index: int, name: str, struck: Struck) -> Element:
    image = f'image "{name}"; ' if name and not set(name) & set('";') else ""
    title = f"{image}{bbox((0, 0, page.width, page.height))}; ppageno {page.number - 1}"
    if page.dpi_source == "stated":
        title += f"; scan_res {round(page.dpi)} {round(page.dpi)}"
    element = etree.Element("div", {"class": "ocr_page", "id": f"page_{index}", "title": title})
    element.text = "\n"
    ids = (f"{index}_{number}" for number in count(1))
    for block in page.blocks:
        cells = [lines for cell in block.cells if (lines := shown_lines(cell, struck))]
        if cells or block.table or block.picture:
            _add_block(element, block, cells, page.rotation, ids)
    return element


def _add_block(parent: Element, block: Block, cells: list[list[Line]], rotation: int, ids: Iterator[str]) -> None:
    area = _add_row(parent, "div", _AREAS.get(block.kind, "ocr_carea"), f"block_{next(ids)}", bbox(block.box))
    tag = f"h{heading_level(block)}" if block.kind == "heading" else "p"
    for lines in cells:
        paragraph = _add_row(area, tag, "ocr_par", f"par_{next(ids)}", bbox(enclose([line.box for line in lines])))
        for line in lines:
            element = _add_row(paragraph, "span", "ocr_line", f"line_{next(ids)}", _line_title(line, rotation))
            for word in line.words:
                span = add_word(element, word, word.box, f"word_{next(ids)}")
                span.tail = "\n"
                for run in word.parts:
                    add_text(span, run.text, run, run.box if word.runs else None)


def _add_row(parent: Element, tag: str, kind: str, id: str, title: str) -> Element:
    element = add(parent, tag, {"class": kind, "id": id, "title": title}, "\n")
    element.tail = "\n"
    return element


def _line_title(line: Line, rotation: int) -> str:
    """The baseline is a slope, and an offset from the bottom left corner of the line's box."""
    left, _, _, bottom = box = line.box
    if rotation:
        return f"{bbox(box)}; textangle {rotation}"
    (x0, y0), (x1, y1) = (line.baseline[0], line.baseline[-1]) if line.baseline else ((0, 0), (0, 0))
    if abs(x1 - x0) <= abs(y1 - y0):
        return bbox(box)
    slope = (y1 - y0) / (x1 - x0)
    return f"{bbox(box)}; baseline {slope:.3f} {round(y0 + slope * (left - x0) - bottom)}"
