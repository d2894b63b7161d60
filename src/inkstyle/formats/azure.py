"""Reading Azure's JSON: Computer Vision Read, Image Analysis, Form Recognizer and Document Intelligence."""

from bisect import bisect_right
from typing import Any

from pydantic import AliasChoices, Field

from inkstyle.errors import InputError
from inkstyle.formats.pieces import GivenPage, Piece, bounds, in_pairs, line_of, page_size
from inkstyle.formats.responses import Number, Response, Vertex, has_any


class _Span(Response):
    offset: int
    length: int


class _Text(Response):
    """A line or a word. The newer services link them by spans, and the older ones nest them."""

    text: str = Field(validation_alias=AliasChoices("text", "content"))
    polygon: list[Number] | list[Vertex] | None = Field(
        default=None, validation_alias=AliasChoices("polygon", "boundingBox", "bounding_box", "boundingPolygon")
    )
    confidence: Number | None = None
    words: list[_Text] | None = None
    span: _Span | None = None
    spans: list[_Span] = []

    def piece(self, is_line: bool = False) -> Piece:
        corners = [(each.x, each.y) if isinstance(each, Vertex) else (each,) for each in self.polygon or ()]
        outline = in_pairs([number for corner in corners for number in corner])
        return Piece(self.text, bounds(outline), "line" if is_line else "word", None, self.confidence, outline)


class _Page(Response):
    number: int | None = Field(default=None, validation_alias=AliasChoices("page", "pageNumber", "page_number"))
    width: Number | None = None
    height: Number | None = None
    unit: str | None = None
    lines: list[_Text] | None = None
    words: list[_Text] | None = None


class _Picture(Response):
    """What Image Analysis read."""

    blocks: list[_Page]


class _Result(Response):
    status: str = "succeeded"
    analyze_result: _Result | None = None
    pages: list[_Page] = Field(
        default=[], validation_alias=AliasChoices("pages", "readResults", "read_results", "recognitionResults")
    )
    read_result: _Picture | None = None
    metadata: _Page = Field(default_factory=_Page)


def recognises(value: Any) -> bool:
    return has_any(value, "analyze_result", "read_results", "read_result", "recognition_results", "model_id", "status")


def read(values: list[Any]) -> list[GivenPage]:
    return [page for value in values for page in _pages(_Result.model_validate(value))]


def _pages(result: _Result) -> list[GivenPage]:
    if result.status.lower() != "succeeded":
        raise InputError(f"the result's status is {result.status[:40]!r}, and not 'succeeded'")
    if result.analyze_result:
        return _pages(result.analyze_result)
    if result.read_result:
        lines = [line for block in result.read_result.blocks for line in block.lines or ()]
        return [_page(result.metadata.model_copy(update={"lines": lines}))]
    return list(map(_page, result.pages))


def _page(page: _Page) -> GivenPage:
    lines = page.lines or []
    members = [list(line.words or ()) for line in lines]
    spans = sorted((span.offset, span.length, index) for index, line in enumerate(lines) for span in line.spans)
    strays = []
    for word in page.words or ():
        offset = word.span.offset if word.span else -1
        before = bisect_right(spans, offset, key=lambda span: span[0])
        start, length, index = spans[before - 1] if before else (0, -1, 0)
        if start <= offset < start + length:
            members[index].append(word)
        else:
            strays.append(line_of(word.piece(), [word.piece()]))
    pieces = [
        line_of(line.piece(is_line=True), [word.piece() for word in words])
        for line, words in zip(lines, members, strict=True)
        if words or not page.words
    ]
    return GivenPage(
        [line for line in pieces + strays if line],
        page_size(page.width, page.height),
        units_per_inch=1 if page.unit == "inch" else None,
        number=page.number,
    )
