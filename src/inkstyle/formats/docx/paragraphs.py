"""Word's paragraphs, with their indents, tab stops and numbering."""

from itertools import zip_longest

from inkstyle.document import Align, Cell, Style
from inkstyle.formats.docx.markup import Element, text_element, twips, w
from inkstyle.formats.docx.numbering import Numbering
from inkstyle.formats.docx.runs import Runs
from inkstyle.formats.docx.styles import NORMAL, Styles, run_properties, style_id
from inkstyle.formats.flow import Flow, Passage
from inkstyle.formats.palette import WHITE
from inkstyle.formats.placing import Paragraph
from inkstyle.formats.spans import Span, cut, text_of
from inkstyle.layout.furniture import find_page_number
from inkstyle.layout.rows import LEADER


class Paragraphs:
    def __init__(self, flow: Flow, styles: Styles, numbering: Numbering, runs: Runs) -> None:
        self._flow, self._styles, self._numbering, self._runs = flow, styles, numbering, runs

    def in_cell(self, passages: list[Passage], cell: Cell, leading: float) -> list[Element]:
        paragraphs = []
        for passage in passages:
            hang = leading if passage.marker else 0.0
            paragraph = Paragraph(passage, hang, 0, -hang, hang, 0, leading, [])
            paragraphs.append(self._paragraph(paragraph, cell.align, cell.shading or WHITE))
        return paragraphs or [w("p", w("pPr", w("spacing", line=twips(leading), lineRule="exact")))]

    def of(self, paragraph: Paragraph) -> Element:
        return self._paragraph(paragraph, paragraph.passage.block.align, WHITE)

    def _paragraph(self, paragraph: Paragraph, align: Align, background: str) -> Element:
        passage, block = paragraph.passage, paragraph.passage.block
        inherited = self._styles.inherited_by(block)
        if background != WHITE:
            inherited = inherited.model_copy(update={"background": background})
        left, first_line = paragraph.left, paragraph.first_line
        number = self._numbering.reference(passage.plain_marker, block.level or 1) if passage.plain_marker else None
        runs = [] if len(passage.cells) > 1 else self._text(passage, passage.spans, inherited)
        tabs: list[Element] = []
        if len(passage.cells) > 1:
            runs, tabs = self._row(paragraph, inherited)
            if _only_last_cell_wraps(paragraph):
                left, first_line = paragraph.stops[-1].left, left - paragraph.stops[-1].left
        elif passage.marker:
            tabs = [w("tab", val="left", pos=twips(left + first_line + paragraph.marker_width))]
            if number is None:
                runs = [*self._text(passage, passage.marker, inherited), w("r", w("tab")), *runs]
        first = {"hanging" if first_line < 0 else "firstLine": twips(abs(first_line))}
        indented = left or first_line or paragraph.right or passage.marker
        mark = run_properties(_marker_style(paragraph), inherited) if number is not None else w("rPr")
        if (change := self._runs.paragraph_mark(passage.spans, block.kind == "heading")) is not None:
            mark.insert(0, change)
        properties = w(
            "pPr",
            w("pStyle", val=style_id(block)) if style_id(block) != NORMAL else None,
            number,
            w("tabs", *tabs) if tabs else None,
            w("spacing", before=twips(paragraph.space_before), line=twips(paragraph.leading), lineRule="exact"),
            w("ind", left=twips(left), right=twips(paragraph.right), **first) if indented else None,
            w("jc", val="both" if align == "justify" else align) if align != "left" else None,
            mark if len(mark) else None,
        )
        return w("p", properties, *runs)

    def _text(self, passage: Passage, spans: list[Span], inherited: Style) -> list[Element]:
        """In a header or a footer, the page number is a field, so that it counts."""
        number = find_page_number(text_of(spans)) if passage.block.is_furniture else None
        if not number:
            return self._runs.of(spans, inherited, passage.block.kind == "heading")
        rest, after = cut(spans, number.end("number"))
        before, digits = cut(rest, number.start("number"))
        field = [
            w("r", run_properties(digits[0].style, inherited), part)
            for part in (
                w("fldChar", fldCharType="begin"),
                text_element("PAGE", "instrText"),
                w("fldChar", fldCharType="separate"),
                text_element(text_of(digits), "t"),
                w("fldChar", fldCharType="end"),
            )
        ]
        return [*self._runs.of(before, inherited), *field, *self._runs.of(after, inherited)]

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
                spans = _without_leader(cell) if index < len(dotted) and dotted[index] else cell
                runs += self._text(passage, spans, inherited)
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
    return cut(spans, leader.start())[0] if leader else spans


def _marker_style(paragraph: Paragraph) -> Style:
    """A bullet takes the font of its text, since a symbol font holds it under another code."""
    marker, spans = paragraph.passage.marker[0].style, paragraph.passage.spans
    text = spans[0].style if spans else marker
    return marker.model_copy(update={"font": text.font, "font_class": text.font_class})
