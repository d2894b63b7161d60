"""ALTO 4.4."""

from collections.abc import Iterator
from itertools import count
from typing import get_args

from lxml import etree

from inkstyle.document import Block, Kind, Line, Page, Struck, enclose
from inkstyle.formats.alto.keep import kept_file
from inkstyle.formats.alto.look import Look, look_of, position
from inkstyle.formats.alto.read import SOFTWARE
from inkstyle.formats.markup import Element, add, as_attributes, serialised
from inkstyle.formats.spans import printable
from inkstyle.formats.wordwise import at_least_one_page, shown_lines
from inkstyle.formats.writing import Options, Result

_START = b"""<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" \
xsi:schemaLocation="http://www.loc.gov/standards/alto/ns-v4# http://www.loc.gov/standards/alto/v4/alto-4-4.xsd" \
SCHEMAVERSION="4.4">
"""
_ALIGN = {"left": "Left", "center": "Center", "right": "Right", "justify": "Block"}


def write(result: Result, options: Options) -> Iterator[bytes]:
    if kept := kept_file(result, options):
        yield kept
        return
    style_ids: dict[Look, str] = {}
    for page in result.pages:  # the styles stand before the pages
        for line in shown_lines(page.lines, options.struck):
            for run in (run for word in line.words for run in word.parts):
                style_ids.setdefault(look_of(run.style), f"style_{len(style_ids) + 1}")
    yield _START + b"".join(map(serialised, _head(result.source, style_ids))) + b"<Layout>\n"
    for index, page in enumerate(at_least_one_page(result), 1):
        yield serialised(_PageWriter(index, style_ids, options.struck).page(page))
    yield b"</Layout>\n</alto>\n"


def _head(source: str | None, style_ids: dict[Look, str]) -> Element:
    root = etree.Element("alto")
    description, styles, tags = (add(root, name) for name in ("Description", "Styles", "Tags"))
    add(description, "MeasurementUnit", text="pixel")
    if source:
        add(add(description, "sourceImageInformation"), "fileName", text=printable(source))
    add(add(add(description, "Processing", {"ID": "inkstyle"}), "processingSoftware"), "softwareName", text=SOFTWARE)
    for look, id in style_ids.items():
        add(styles, "TextStyle", {"ID": id, **look._asdict()})
    for align, name in _ALIGN.items():
        add(styles, "ParagraphStyle", {"ID": f"align_{align}", "ALIGN": name})
    for kind in get_args(Kind):
        add(tags, "LayoutTag", {"ID": f"tag_{kind}", "LABEL": kind})
    return root


class _PageWriter:
    def __init__(self, index: int, style_ids: dict[Look, str], struck: Struck) -> None:
        self._index, self._style_ids, self._struck = index, style_ids, struck
        self._numbers = count(1)

    def page(self, page: Page) -> Element:
        attributes = {"ID": f"page_{self._index}", "PHYSICAL_IMG_NR": page.number, "ROTATION": page.rotation or None}
        element = etree.Element("Page", as_attributes(attributes | {"WIDTH": page.width, "HEIGHT": page.height}))
        space = add(element, "PrintSpace", position((0, 0, page.width, page.height)))
        for block in page.blocks:
            self._add_block(space, block)
        return element

    def _id(self, kind: str) -> dict[str, object]:
        return {"ID": f"{kind}_{self._index}_{next(self._numbers)}"}

    def _add_block(self, parent: Element, block: Block) -> None:
        cells = [lines for cell in block.cells if (lines := shown_lines(cell, self._struck))]
        tag = {"TAGREFS": f"tag_{block.kind}"}
        if block.table or (block.picture and cells) or len(cells) > 1:
            parent = add(parent, "ComposedBlock", self._id("block") | position(block.box) | tag | {"TYPE": block.kind})
        if block.picture:
            add(parent, "Illustration", self._id("block") | position(block.picture.box) | tag)
        for lines in cells:
            box = enclose([line.box for line in lines])
            text = add(parent, "TextBlock", self._id("block") | position(box) | tag)
            text.set("STYLEREFS", f"align_{block.align}")
            for line in lines:
                self._add_line(text, line)

    def _add_line(self, parent: Element, line: Line) -> None:
        """The runs of a word are Strings with no SP between them."""
        baseline = " ".join(f"{x},{y}" for x, y in line.baseline) or None
        element = add(parent, "TextLine", self._id("line") | position(line.box) | {"BASELINE": baseline})
        for word in line.words:
            if len(element):
                add(element, "SP")
            for run in word.parts:
                look = look_of(run.style)
                said = {"CONTENT": run.text, "WC": word.confidence.get("text")}
                styled = {"STYLEREFS": self._style_ids[look], "STYLE": look.FONTSTYLE}
                add(element, "String", self._id("word") | position(run.box) | said | styled)
