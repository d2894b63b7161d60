"""PAGE 2019, one page a file."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count

from lxml import etree

from inkstyle.document import Block, Line, Page, Struck, enclose
from inkstyle.formats.markup import Element, add
from inkstyle.formats.page.keep import kept_file
from inkstyle.formats.page.look import Builder, add_text
from inkstyle.formats.spans import printable
from inkstyle.formats.wordwise import at_least_one_page, shown_lines
from inkstyle.formats.writing import Options, Result

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_TYPES = {
    "heading": "heading",
    "header": "header",
    "footer": "footer",
    "page_number": "page-number",
    "line_number": "marginalia",
    "row": "other",
    "picture": "floating",
}
_ALIGN = {"left": "left", "center": "centre", "right": "right", "justify": "justify"}


def write(result: Result, options: Options) -> Iterator[bytes]:
    if kept := kept_file(result, options):
        yield kept
        return
    root = etree.Element(f"{{{_NAMESPACE}}}PcGts", nsmap={None: _NAMESPACE})  # type: ignore[dict-item]
    root.set("{http://www.w3.org/2001/XMLSchema-instance}schemaLocation", f"{_NAMESPACE} {_NAMESPACE}/pagecontent.xsd")
    metadata, now = add(root, "Metadata"), datetime.now(UTC).isoformat(timespec="seconds")
    for name, text in {"Creator": "Inkstyle", "Created": now, "LastChange": now}.items():
        add(metadata, name, text=text)
    _add_page(root, at_least_one_page(result)[0], printable(result.source or ""), options.struck)
    yield etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _add_page(root: Element, page: Page, name: str, struck: Struck) -> None:
    attributes: dict[str, object] = {"imageFilename": name, "imageWidth": page.width, "imageHeight": page.height}
    if page.dpi_source == "stated":
        attributes |= {"imageXResolution": page.dpi, "imageYResolution": page.dpi, "imageResolutionUnit": "PPI"}
    element = add(root, "Page", attributes | {"orientation": -90 if page.rotation == 270 else page.rotation or None})
    numbers = count(1)
    builder = Builder(2019, lambda kind: f"{kind}_{next(numbers)}", lambda box: box)
    flowing: list[Element] = []
    for block in page.blocks:
        before = len(element)
        _add_block(element, block, builder, struck)
        flowing += [] if block.is_furniture else list(element)[before:]
    if flowing:
        order = add(element, "ReadingOrder")
        element.insert(0, order)
        group = add(order, "OrderedGroup", {"id": "reading_order"})
        for index, region in enumerate(flowing):
            add(group, "RegionRefIndexed", {"index": index, "regionRef": region.get("id")})


def _add_block(parent: Element, block: Block, builder: Builder, struck: Struck) -> None:
    cells = [shown_lines(cell, struck) for cell in block.cells]
    if table := block.table:
        grid = {"rows": len(table.heights), "columns": len(table.widths), "lineSeparators": table.rules != "none"}
        parent = builder.add(parent, "TableRegion", table.box, dict(grid))
        for cell, lines in zip(table.cells, cells, strict=True):
            region = builder.add(parent, "TextRegion", cell.box, {"align": _ALIGN[cell.align]})
            role = {"rowIndex": cell.row, "columnIndex": cell.column}
            add(add(region, "Roles"), "TableCellRole", role | {"rowSpan": cell.row_span, "colSpan": cell.column_span})
            _add_lines(region, lines, builder)
        return
    if block.picture:
        parent = builder.add(parent, "ImageRegion", block.box)
    attributes: dict[str, object] = {"type": _TYPES.get(block.kind, "paragraph"), "align": _ALIGN[block.align]}
    attributes["continuation"] = block.continues or None
    for lines in filter(None, cells):
        _add_lines(builder.add(parent, "TextRegion", enclose([line.box for line in lines]), attributes), lines, builder)


def _add_lines(region: Element, lines: list[Line], builder: Builder) -> None:
    for line in lines:
        builder.add_line(region, line.words, line.baseline)
    add_text(region, "\n".join(line.text for line in lines))
