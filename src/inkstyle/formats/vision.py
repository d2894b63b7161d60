"""Reading Google Cloud Vision's JSON."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from inkstyle.errors import InputError
from inkstyle.formats.pieces import GivenPage, Piece, Rect, bounds, hull, line_of, page_size
from inkstyle.formats.responses import Number, Response, Vertex, has_any

_BREAKS: dict[str | int, str] = {
    spelling: text
    for number, (name, text) in enumerate(
        {"SPACE": " ", "SURE_SPACE": " ", "EOL_SURE_SPACE": "\n", "HYPHEN": "-\n", "LINE_BREAK": "\n"}.items(), 1
    )
    for spelling in (name, number)
}


class _Polygon(Response):
    vertices: list[Vertex] = []
    normalized_vertices: list[Vertex] = []

    def box(self, width: float = 1, height: float = 1) -> Rect:
        scaled = [(vertex.x * width, vertex.y * height) for vertex in self.normalized_vertices]
        return bounds([(vertex.x, vertex.y) for vertex in self.vertices] or scaled)


class _Symbol(Response):
    text: str = ""
    break_after: str | int = Field(
        default=0,
        validation_alias=AliasChoices(
            *(AliasPath("property", a, b) for a in ("detectedBreak", "detected_break") for b in ("type", "type_"))
        ),
    )


class _Word(Response):
    bounding_box: _Polygon
    symbols: list[_Symbol] = []
    confidence: Number | None = None


class _Paragraph(Response):
    words: list[_Word] = []


class _Block(Response):
    paragraphs: list[_Paragraph] = []


class _Page(Response):
    width: Number = 0
    height: Number = 0
    blocks: list[_Block] = []


class _Annotation(Response):
    description: str = ""
    bounding_poly: _Polygon


class _Context(Response):
    page_number: int | None = None


class _FullText(Response):
    pages: list[_Page] = []


class _Result(Response):
    responses: list[_Result] | None = None
    full_text_annotation: _FullText | None = None
    text_annotations: list[_Annotation] = []
    context: _Context = Field(default_factory=_Context)
    failure: str = Field(default="", validation_alias=AliasPath("error", "message"))


def recognises(value: Any) -> bool:
    return has_any(value, "responses", "full_text_annotation", "text_annotations")


def read(values: list[Any]) -> list[GivenPage]:
    return [page for value in values for page in _pages(_Result.model_validate(value))]


def _pages(result: _Result) -> list[GivenPage]:
    if result.failure:
        raise InputError(f"the Google Vision result is an error: {result.failure[:200]!r}")
    if result.responses is not None:
        return [page for response in result.responses for page in _pages(response)]
    number = result.context.page_number or None
    pages = result.full_text_annotation.pages if result.full_text_annotation else []
    return [GivenPage(list(_lines(page)), page_size(page.width, page.height), number=number) for page in pages] or [
        GivenPage(_annotated_lines(result.text_annotations), number=number)
    ]


def _lines(page: _Page) -> Iterator[list[Piece]]:
    for paragraph in (paragraph for block in page.blocks for paragraph in block.paragraphs):
        tokens = []
        for word in paragraph.words:
            text = "".join(symbol.text + _BREAKS.get(symbol.break_after, "") for symbol in word.symbols)
            box = word.bounding_box.box(page.width, page.height)
            tokens.append(Piece(text, box, confidence=word.confidence or None))
        yield from _joined(tokens)


def _annotated_lines(annotations: list[_Annotation]) -> list[list[Piece]]:
    """The first annotation is the whole text, and the only place that has the spaces and line ends."""
    whole, at = annotations[0].description if annotations else "", 0
    tokens = []
    for annotation in annotations[1:]:
        text = annotation.description
        start = whole.find(text, at, at + len(text) + 20)
        at = at if start < 0 else start + len(text)
        after = whole[at : at + 1] if start >= 0 else " "
        tokens.append(Piece(text + after * after.isspace(), annotation.bounding_poly.box()))
    return list(_joined(tokens))


def _joined(tokens: list[Piece]) -> Iterator[list[Piece]]:
    """Vision makes a word of each punctuation mark. A token's text ends with the white space that follows it."""
    line: list[Piece] = []
    parts: list[Piece] = []
    for number, token in enumerate(tokens, 1):
        parts.append(token)
        ends_line = token.text.endswith("\n") or number == len(tokens)
        if ends_line or token.text[-1:].isspace():
            confidence = min((part.confidence for part in parts if part.confidence), default=None)
            word = Piece("".join(part.text for part in parts).strip(), hull(part.box for part in parts))
            line += line_of(word, [word._replace(confidence=confidence)]) if word.text else []
            parts = []
        if ends_line and line:
            yield line
            line = []
