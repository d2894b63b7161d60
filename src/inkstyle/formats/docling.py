"""A result as a `DoclingDocument`, with Docling's `Formatting` filled in."""

from itertools import groupby
from pathlib import PurePath

from pydantic import AnyUrl

from inkstyle.document import Box, Page, Style
from inkstyle.errors import SetupError
from inkstyle.formats.flow import Flow, Passage, cell_spans
from inkstyle.formats.spans import Span, marked_text, printable, text_of
from inkstyle.formats.writing import Result
from inkstyle.layout.lists import is_bullet

try:
    from docling_core.types import doc as docling
except ImportError as error:
    raise SetupError("to_docling() needs the docling extra; in the checkout, run pip install '.[docling]'") from error

_SCRIPTS = {"normal": docling.Script.BASELINE, "super": docling.Script.SUPER, "sub": docling.Script.SUB}
_Label = docling.DocItemLabel


def to_docling(result: Result) -> docling.DoclingDocument:
    """Page sizes and boxes are in pixels of the upright page, from the top left."""
    builder = _Builder(printable(PurePath(result.source or "Document").stem) or "Document")
    for page, passages in Flow(result, "mark").pages():
        builder.document.add_page(page.number, docling.Size(width=page.width, height=page.height))
        for passage in filter(None, passages):
            builder.add(passage, page)
    return builder.document


class _Builder:
    def __init__(self, name: str) -> None:
        self.document = docling.DoclingDocument(name=name)
        self._lists: list[tuple[int, docling.ListGroup, docling.ListItem]] = []
        """The open lists, each with its level and its last item."""

    def add(self, passage: Passage, page: Page) -> None:
        block, spans = passage.block, passage.spans
        if len(passage.cells) > 1:
            spans = [span for cell in passage.cells for span in (*cell, Span("\t", Style()))][:-1]
        where = [(page.number, block.box), *((number, rest.box) for number, rest in passage.sequels)]
        if block.kind == "line_number":
            return
        if block.is_furniture:
            label = _Label.PAGE_HEADER if block.box[1] < page.height / 2 else _Label.PAGE_FOOTER
            text = marked_text(spans)
            furniture = docling.ContentLayer.FURNITURE
            self.document.add_text(label, text, prov=_provenance(where, text)[0], content_layer=furniture)
            return
        if not passage.marker:
            self._lists.clear()
        if block.table:
            self._add_table(passage, _provenance(where, "")[0])
        elif picture := block.picture:
            size = docling.Size(width=picture.width, height=picture.height)
            image = docling.ImageRef(
                mimetype=picture.media_type, dpi=round(page.dpi), size=size, uri=AnyUrl(picture.uri)
            )
            self._add_text(spans, where, self.document.add_picture(image=image, prov=_provenance(where, "")[0]))
        elif passage.marker:
            own = spans if passage.plain_marker else [*passage.marker, Span(" ", Style()), *spans]
            self._fill(self._add_item(passage), own, where)
        elif block.kind == "heading":
            self._fill(self.document.add_heading("", level=block.level or 1), spans, where)
        else:
            self._add_text(spans, where, None)

    def _add_item(self, passage: Passage) -> docling.ListItem:
        level, marker = passage.block.level or 1, passage.plain_marker or ""
        while self._lists and self._lists[-1][0] > level:
            self._lists.pop()
        if self._lists and self._lists[-1][0] == level:
            group = self._lists.pop()[1]
        else:
            group = self.document.add_list_group(parent=self._lists[-1][2] if self._lists else None)
        item: docling.ListItem = self.document.add_list_item(
            "", bool(marker) and not is_bullet(marker), marker, parent=group
        )
        self._lists.append((level, group, item))
        return item

    def _add_table(self, passage: Passage, provenance: docling.ProvenanceItem) -> None:
        table = passage.block.table
        assert table
        data = docling.TableData(num_rows=len(table.heights), num_cols=len(table.widths))
        item = self.document.add_table(data, prov=provenance)
        for cell, paragraphs in zip(table.cells, passage.table, strict=True):
            spans = cell_spans(paragraphs)
            made = docling.TableCell(
                text=marked_text(spans),  # some of Docling's exports show only this
                bbox=_bounding_box(cell.box),
                row_span=cell.row_span,
                col_span=cell.column_span,
                start_row_offset_idx=cell.row,
                end_row_offset_idx=cell.row + cell.row_span,
                start_col_offset_idx=cell.column,
                end_col_offset_idx=cell.column + cell.column_span,
                column_header=cell.row == 0 and bool(spans) and all(span.style.bold for span in spans),
            )
            if any(_formatting(span.style) for span in spans):
                group = self.document.add_group(parent=item)
                self._add_text(spans, [(provenance.page_no, cell.box)], group)
                made = docling.RichTableCell(**dict(made), ref=group.get_ref())
            self.document.add_table_cell(item, made)

    def _add_text(self, spans: list[Span], where: list[tuple[int, Box]], parent: docling.NodeItem | None) -> None:
        """Docling has one formatting to an item, so mixed text is a group of items."""
        stretches = _stretches(spans)
        if len(stretches) > 1:
            parent = self.document.add_inline_group(parent=parent)
        for text, formatting in stretches:
            item = self.document.add_text(_Label.TEXT, text, parent=parent, formatting=formatting)
            item.prov = _provenance(where, text)

    def _fill(self, item: docling.TextItem, spans: list[Span], where: list[tuple[int, Box]]) -> None:
        stretches = _stretches(spans)
        if len(stretches) == 1:
            item.text, item.formatting = stretches[0]
            item.orig = item.text
        else:
            self._add_text(spans, where, item)
        item.prov = _provenance(where, item.text)


def _stretches(spans: list[Span]) -> list[tuple[str, docling.Formatting | None]]:
    """A space at the end of a formatted stretch is left plain, since Markdown's marks must touch their text."""
    parts: list[tuple[str, docling.Formatting | None]] = []
    for formatting, same in groupby(spans, key=lambda span: _formatting(span.style)):
        text = text_of(same)
        before, inner, after = text.partition(text.strip()) if text.strip() else (text, "", "")
        parts += [part for part in ((before, None), (inner, formatting), (after, None)) if part[0]]
    return [("".join(text for text, _ in same), look) for look, same in groupby(parts, key=lambda part: part[1])]


def _formatting(style: Style) -> docling.Formatting | None:
    if not (style.bold or style.italic or style.underline or style.strike or style.script != "normal"):
        return None
    return docling.Formatting(
        bold=style.bold,
        italic=style.italic,
        underline=style.underline,
        strikethrough=style.strike,
        script=_SCRIPTS[style.script],
    )


def _provenance(where: list[tuple[int, Box]], text: str) -> list[docling.ProvenanceItem]:
    return [
        docling.ProvenanceItem(page_no=page, bbox=_bounding_box(box), charspan=(0, len(text))) for page, box in where
    ]


def _bounding_box(box: Box) -> docling.BoundingBox:
    return docling.BoundingBox(l=box[0], t=box[1], r=box[2], b=box[3], coord_origin=docling.CoordOrigin.TOPLEFT)
