"""The output formats, and the calls that choose and run their writers."""

from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path

from inkstyle.document import Document, Struck
from inkstyle.errors import UsageError
from inkstyle.files import write_atomically
from inkstyle.formats.writing import Options


@dataclass(frozen=True)
class Format:
    """An output format. The module of the same name holds its `write`."""

    suffix: str
    binary: bool = False
    other_suffixes: tuple[str, ...] = ()
    one_page: bool = False
    """Whether a file can hold only one page."""


FORMATS: dict[str, Format] = {
    "json": Format(".json"),
    "markdown": Format(".md", other_suffixes=(".markdown",)),
    "text": Format(".txt"),
    "html": Format(".html", other_suffixes=(".htm",)),
    "docx": Format(".docx", binary=True),
    "hocr": Format(".hocr"),
    "alto": Format(".alto.xml"),
    "page": Format(".page.xml", one_page=True),
    "csv": Format(".csv"),
    "png": Format(".png", binary=True, one_page=True),
}


def format_for(path: str | PathLike[str], name: str | None = None) -> str:
    """`name` if it is given, or else the name of the format that the suffix of `path` stands for."""
    if name is not None:
        return _known(name)
    suffix = Path(path).suffix.lower()
    for candidate, format in FORMATS.items():
        if suffix in (format.suffix, *format.other_suffixes):
            return candidate
    suffixes = ", ".join(format.suffix for format in FORMATS.values())
    raise UsageError(f"{path}: the suffix names no format; use one of {suffixes}, or give the format")


def render(document: Document, name: str, struck: Struck = "mark", track_changes: bool = False) -> bytes:
    """The document in the format `name`. Text formats are UTF-8."""
    writer = import_module(f"{__name__}.{_known(name)}")  # on demand, so that only DOCX pays for python-docx
    return b"".join(writer.write(document, Options(struck, track_changes)))


def save(
    document: Document,
    path: str | PathLike[str],
    format: str | None = None,
    struck: Struck = "mark",
    track_changes: bool = False,
) -> None:
    """Write the document to `path`, in the format that its suffix names unless `format` is given."""
    write_atomically(path, render(document, format_for(path, format), struck, track_changes))


def _known(name: str) -> str:
    if name not in FORMATS:
        raise UsageError(f"unknown format {name!r}; use one of {', '.join(FORMATS)}")
    return name
