"""The text of a Word file: sections, paragraphs and runs."""

from collections.abc import Iterator
from itertools import pairwise, zip_longest

from inkstyle.document import Style
from inkstyle.formats.docx.markup import Element, text_element, twips, w
from inkstyle.formats.docx.numbering import Numbering
from inkstyle.formats.docx.styles import NORMAL, Styles, run_properties, style_id
from inkstyle.formats.flow import Flow, Span, text_of
from inkstyle.formats.sheet import Column, Paragraph, Sheet
from inkstyle.layout.rows import LEADER

_MAX_PAGE_SIDE = 22 * 72
"""In points. Word refuses larger pages."""


class Body:
    def __init__(self, flow: Flow, styles: Styles, numbering: Numbering) -> None:
        self._flow = flow
        self._styles = styles
        self._numbering = numbering

    def part(self, sheets: list[Sheet]) -> Element:
        body = w("body")
        sections = [(sheet, index, columns) for sheet in sheets for index, columns in enumerate(sheet.sections)]
        for number, (sheet, index, columns) in enumerate(sections, start=1):
            paragraphs = list(self._section(columns)) or [_spacer()]
            body.extend(paragraphs)
            # A section's properties close its last paragraph's, except that the last section's close the body.
            holder = body if number == len(sections) else paragraphs[-1][0]
            holder.append(_section_properties(sheet, columns, starts_page=index == 0))
        return w("document", body)

    def _section(self, columns: list[Column]) -> Iterator[Element]:
        for index, column in enumerate(columns):
            if index:
                yield _spacer(w("r", w("br", type="column")))
            elif len(columns) > 1:
                yield _spacer()  # LibreOffice ignores the space before a section's first paragraph
            yield from map(self._paragraph, column.paragraphs)

    def _paragraph(self, paragraph: Paragraph) -> Element:
        passage, block = paragraph.passage, paragraph.passage.block
        inherited = self._styles.inherited_by(block)
        left, first_line = paragraph.left, paragraph.first_line
        number = self._numbering.reference(passage.plain_marker, block.level or 1) if passage.plain_marker else None
        runs = _runs(passage.spans, inherited)
        tabs: list[Element] = []
        if len(passage.cells) > 1:
            runs, tabs = self._row(paragraph, inherited)
            if _only_last_cell_wraps(paragraph):
                left, first_line = paragraph.stops[-1].left, left - paragraph.stops[-1].left
        elif passage.marker:
            tabs = [w("tab", val="left", pos=twips(left + first_line + paragraph.marker_width))]
            if number is None:
                runs = [*_runs(passage.marker, inherited), w("r", w("tab")), *runs]
        first = {"hanging" if first_line < 0 else "firstLine": twips(abs(first_line))}
        indented = left or first_line or paragraph.right or passage.marker
        properties = w(
            "pPr",
            w("pStyle", val=style_id(block)) if style_id(block) != NORMAL else None,
            number,
            w("tabs", *tabs) if tabs else None,
            w("spacing", before=twips(paragraph.space_before), line=twips(paragraph.leading), lineRule="exact"),
            w("ind", left=twips(left), right=twips(paragraph.right), **first) if indented else None,
            w("jc", val="both" if block.align == "justify" else block.align) if block.align != "left" else None,
            run_properties(_marker_style(paragraph), inherited) if number is not None else None,
        )
        return w("p", properties, *runs)

    def _row(self, paragraph: Paragraph, inherited: Style) -> tuple[list[Element], list[Element]]:
        """The runs and tab stops of a row. Tabs cannot wrap text, so cells before the last keep their line breaks."""
        passage = paragraph.passage
        if _only_last_cell_wraps(paragraph):
            lines = [passage.cells]
        else:
            cells = [[self._flow.spans([line]) for line in cell] for cell in passage.block.cells]
            lines = [list(line) for line in zip_longest(*cells, fillvalue=[])]
        dotted = [LEADER.search(text_of(cell)) is not None for cell in passage.cells[:-1]]
        runs = []
        for line in lines:
            runs.append(w("r", w("br")))
            for index, cell in enumerate(line):
                runs += [w("r", w("tab"))] if index else []
                runs += _runs(_without_leader(cell) if index < len(dotted) and dotted[index] else cell, inherited)
        tabs = [
            w(
                "tab",
                val="right" if stop.flush_right else "left",
                leader="dot" if dots else None,
                pos=twips(stop.right if stop.flush_right else stop.left),
            )
            for stop, dots in zip(paragraph.stops[1:], dotted, strict=True)
        ]
        return runs[1:], tabs


def _only_last_cell_wraps(paragraph: Paragraph) -> bool:
    *others, last = paragraph.passage.block.cells
    return len(last) > 1 and all(len(cell) == 1 for cell in others)


def _without_leader(spans: list[Span]) -> list[Span]:
    """The tab stop draws the dots, as many as fit."""
    leader = LEADER.search(text_of(spans))
    room = leader.start() if leader else len(text_of(spans))
    kept = []
    for span in spans:
        if room > 0:
            kept.append(Span(span.text[:room], span.style))
        room -= len(span.text)
    return kept


def _marker_style(paragraph: Paragraph) -> Style:
    """A bullet takes the font of its text, since a symbol font holds it under another code."""
    marker, spans = paragraph.passage.marker[0].style, paragraph.passage.spans
    text = spans[0].style if spans else marker
    return marker.model_copy(update={"font": text.font, "font_class": text.font_class})


def _runs(spans: list[Span], inherited: Style) -> list[Element]:
    return [w("r", run_properties(span.style, inherited), text_element(span.text)) for span in spans]


def _spacer(*runs: Element) -> Element:
    """A paragraph that takes next to no room."""
    return w("p", w("pPr", w("spacing", line=twips(1), lineRule="exact")), *runs)


def _section_properties(sheet: Sheet, columns: list[Column], starts_page: bool) -> Element:
    fit = min(_MAX_PAGE_SIDE / max(sheet.width, sheet.height), 1)
    width, height = min(sheet.width, _MAX_PAGE_SIDE), min(sheet.height, _MAX_PAGE_SIDE)
    gutters = [after.frame.left - before.frame.right for before, after in pairwise(columns)]
    widths = (
        w("col", w=twips(column.frame.width * fit), space=twips(max(gutter, 0) * fit))
        for column, gutter in zip(columns, [*gutters, 0], strict=True)
    )
    return w(
        "sectPr",
        w("type", val="nextPage" if starts_page else "continuous"),
        w("pgSz", w=twips(width), h=twips(height), orient="landscape" if width > height else None),
        w(
            "pgMar",
            top=twips(sheet.top_margin * fit),
            right=twips((sheet.width - sheet.frame.right) * fit),
            bottom=twips(sheet.bottom_margin * fit),
            left=twips(sheet.frame.left * fit),
            header=0,
            footer=0,
            gutter=0,
        ),
        w("cols", *widths, num=len(columns), equalWidth=0) if gutters else None,
    )
