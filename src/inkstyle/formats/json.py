"""Inkstyle's own JSON: the whole result, and the only format that reads back without loss."""

from collections.abc import Iterator
from os import PathLike
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, from_json, to_json

from inkstyle.document import SCHEMA_VERSION, Document, Page
from inkstyle.errors import InputError
from inkstyle.formats.pieces import GivenPage, Piece, page_size
from inkstyle.formats.responses import first_fault, has_any
from inkstyle.formats.writing import Options, Result
from inkstyle.pages.source import naming, open_binary


class _Header(BaseModel):
    schema_version: int


def write(result: Result, options: Options) -> Iterator[bytes]:
    """Every word is written whatever `struck` says, since its style tells whether it is struck."""
    yield to_json(Document(source=_valid(result.source))).removesuffix(b"]}")
    for index, page in enumerate(result.pages):
        yield b"," * bool(index) + _page(page)
    yield b"]}\n"


def _page(page: Page) -> bytes:
    try:
        return to_json(page)
    except PydanticSerializationError:
        return to_json(_valid(page.model_dump()))


def _valid(value: Any) -> Any:
    """A file name or a PDF's text can hold lone surrogates, which UTF-8 cannot."""
    if isinstance(value, dict):
        return {name: _valid(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_valid, value))
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def schema() -> dict[str, Any]:
    """The JSON Schema of a result."""
    described = Document.model_json_schema()
    described["properties"]["schema_version"] = {"type": "integer", "const": SCHEMA_VERSION}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **described, "required": ["schema_version"]}


def parse(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        raise InputError(f"the JSON is damaged or truncated: {error}") from error


def load_json(path: str | PathLike[str]) -> Document:
    """Read back a result that was saved as JSON."""
    from inkstyle.formats.markup import decode  # writing JSON does not wait for lxml

    with naming(path), open_binary(path) as stream:
        return _document(parse(decode(stream.read())))


def _document(value: Any) -> Document:
    try:
        version = _Header.model_validate(value).schema_version  # first, as a newer body may not validate
        if version > SCHEMA_VERSION:
            raise InputError(
                f"schema_version {version} is newer than this Inkstyle reads ({SCHEMA_VERSION}); upgrade Inkstyle"
            )
        return Document.model_validate(value)
    except ValidationError as error:
        raise InputError(f"not an Inkstyle result: {first_fault(error)}") from error


def recognises(value: Any) -> bool:
    return has_any(value, "schema_version")


def read(values: list[Any]) -> list[GivenPage]:
    """The words of earlier results, to be styled afresh."""
    return [
        GivenPage(
            [
                [Piece(word.text, word.box, "word", word.id, word.confidence.get("text")) for word in line.words]
                for line in page.lines
            ],
            page_size(page.width, page.height),
            number=page.number,
        )
        for value in values
        for page in _document(value).pages
    ]
