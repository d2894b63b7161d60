"""Inkstyle's own JSON: the whole result, and the only format that reads back without loss."""

import json
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from pydantic import BaseModel, ValidationError

from inkstyle.document import SCHEMA_VERSION, Document
from inkstyle.errors import InputError
from inkstyle.formats.writing import Options, Result


class _Header(BaseModel):
    schema_version: int


def write(result: Result, options: Options) -> Iterator[bytes]:
    """Every word is written whatever `struck` says, since its style tells whether it is struck."""
    text = json.dumps(
        Document(source=result.source, pages=list(result.pages)).model_dump(), ensure_ascii=False, separators=(",", ":")
    )
    yield f"{text}\n".encode(errors="replace")  # a file name or a PDF's text can hold lone surrogates


def load_json(path: str | PathLike[str]) -> Document:
    """Read back a result that was saved as JSON."""
    try:
        data = Path(path).read_bytes()
        version = _Header.model_validate_json(data).schema_version  # first, as a newer body may not validate
        if version > SCHEMA_VERSION:
            raise InputError(
                f"{path}: schema_version {version} is newer than this Inkstyle reads ({SCHEMA_VERSION}); "
                "upgrade Inkstyle"
            )
        return Document.model_validate_json(data)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        cause = f"{field}: {first['msg']}" if field else first["msg"]
        raise InputError(f"{path}: not an Inkstyle result: {cause}") from error
