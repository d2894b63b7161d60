"""The body of a Word file: sections with their page, columns, header and footer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise

from docx.oxml.ns import qn
from lxml import etree

from inkstyle.formats.docx.markup import Element, spacer, twips, w
from inkstyle.formats.docx.package import WordPackage
from inkstyle.formats.docx.paragraphs import Paragraphs
from inkstyle.formats.docx.pictures import picture
from inkstyle.formats.docx.tables import table
from inkstyle.formats.placing import Paragraph, SetPicture, SetTable, Setting
from inkstyle.formats.sheet import Column, Running, Section, Sheet
from inkstyle.formats.spans import text_of
from inkstyle.layout.furniture import find_page_number

_MAX_PAGE_SIDE = 22 * 72
"""In points. Word refuses larger pages."""


@dataclass
class _WordSection:
    """It holds the sections of several pages if a paragraph runs from one into the next."""

    sheet: Sheet
    sections: list[Section]
    starts_page: bool


class Sections:
    def __init__(self, paragraphs: Paragraphs, package: WordPackage) -> None:
        self._paragraphs, self._package = paragraphs, package
        self._picture_numbers = count(1)
        self._running: dict[str, bytes] = {}

    def body(self, sheets: list[Sheet]) -> Element:
        body = w("body")
        sections = _word_sections(sheets)
        for section in sections:
            elements = list(self._content(section.sections))
            if not elements or elements[-1].tag != qn("w:p"):
                elements.append(spacer())
            body.extend(elements)
            # A section's properties close its last paragraph's, except that the last section's close the body.
            (body if section is sections[-1] else elements[-1][0]).append(self._properties(section))
        return body

    def _content(self, sections: list[Section]) -> Iterator[Element]:
        breaks = len(sections) == 1 and not sections[0].flows
        for index, column in enumerate(column for section in sections for column in section.columns):
            if index and breaks:
                yield spacer(w("r", w("br", type="column")))
            elif not index and len(sections[0].columns) > 1:
                yield spacer()  # LibreOffice ignores the space before a section's first paragraph
            for item in column.items:
                yield from self._item(item)

    def _item(self, item: Setting) -> Iterator[Element]:
        if isinstance(item, SetTable):
            yield spacer(height=item.space_before)  # a table has no space of its own, and would join one before it
            yield table(item, self._paragraphs)
        elif isinstance(item, SetPicture):
            yield picture(item, next(self._picture_numbers), self._package.add_image(item.picture))
        else:
            yield self._paragraphs.of(item)

    def _reference(self, kind: str, running: Running) -> Element | None:
        """None if the section can inherit the header or footer of the one before."""
        paragraphs = [self._paragraphs.of(item) for item in running.items if isinstance(item, Paragraph)]
        root = w("hdr" if kind == "header" else "ftr", *(paragraphs or [spacer()]))
        xml = etree.tostring(root) if paragraphs else b""
        if xml == self._running.get(kind, b""):
            return None
        self._running[kind] = xml
        reference = w(f"{kind}Reference", type="default")
        reference.set(qn("r:id"), self._package.add_running(kind, root))
        return reference

    def _properties(self, section: _WordSection) -> Element:
        sheet = section.sheet
        fit = min(_MAX_PAGE_SIDE / max(sheet.width, sheet.height), 1)
        width, height = min(sheet.width, _MAX_PAGE_SIDE), min(sheet.height, _MAX_PAGE_SIDE)
        numbers = [int(match["number"]) for text in _running_texts(sheet) if (match := find_page_number(text))]
        return w(
            "sectPr",
            self._reference("header", sheet.header),
            self._reference("footer", sheet.footer),
            w("type", val="nextPage" if section.starts_page else "continuous"),
            w("pgSz", w=twips(width), h=twips(height), orient="landscape" if width > height else None),
            w(
                "pgMar",
                top=twips(sheet.top_margin * fit),
                right=twips((sheet.width - sheet.frame.right) * fit),
                bottom=twips(sheet.bottom_margin * fit),
                left=twips(sheet.frame.left * fit),
                header=twips(sheet.header.distance * fit),
                footer=twips(sheet.footer.distance * fit),
                gutter=0,
            ),
            w("pgNumType", start=numbers[0]) if numbers and section.starts_page else None,
            _columns(section.sections[0].columns, fit),
        )


def _word_sections(sheets: list[Sheet]) -> list[_WordSection]:
    made: list[_WordSection] = []
    for sheet in sheets:
        for index, section in enumerate(sheet.sections):
            last = made[-1] if made and index == 0 and section.continues else None
            if last and abs(last.sheet.width - sheet.width) + abs(last.sheet.height - sheet.height) > 36:
                last = None
            alike = last and len(last.sections[0].columns) == len(section.columns)
            if last and alike and _wording(last.sheet) == _wording(sheet):
                last.sections.append(section)
            else:
                made.append(_WordSection(sheet, [section], starts_page=index == 0 and not last))
    return made


def _running_texts(sheet: Sheet) -> list[str]:
    return [text_of(cell) for item in sheet.header.items + sheet.footer.items for cell in item.passage.cells]


def _wording(sheet: Sheet) -> list[str]:
    """Of the header and footer, without the page number."""
    found = ((text, find_page_number(text)) for text in _running_texts(sheet))
    return [text[: match.start("number")] + text[match.end("number") :] if match else text for text, match in found]


def _columns(columns: list[Column], fit: float) -> Element | None:
    gutters = [max(after.frame.left - before.frame.right, 0) for before, after in pairwise(columns)]
    widths = (
        w("col", w=twips(column.frame.width * fit), space=twips(gutter * fit))
        for column, gutter in zip(columns, [*gutters, 0], strict=True)
    )
    return w("cols", *widths, num=len(columns), equalWidth=0) if gutters else None
