"""Telling an earlier result from a file of the user's that has its name."""

import re
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from inkstyle.files import CHUNK_BYTES

_MARKS = {
    "json": rb'\A\{"schema_version":\d+,"source":',
    "html": rb'<meta name="generator" content="Inkstyle">',
    "hocr": rb'<meta name="ocr-system" content="inkstyle"/>',
    "alto": rb'<softwareName>Inkstyle<|TextStyle ID="inkstyle_',
    "page": rb"<Creator>Inkstyle<",
    "csv": rb"\A\xef\xbb\xbfpage,block,kind,line,word,",
    "png": rb"tEXtSoftware\x00Inkstyle",
}


def is_foreign(path: Path, format: str) -> bool:
    """Whether the file shows that we did not write it in this format. Markdown and plain text cannot show it."""
    if format == "docx":
        return _is_foreign_docx(path)
    if format not in _MARKS:
        return False
    with path.open("rb") as stream:
        head = stream.read(CHUNK_BYTES)
    return bool(head) and not re.search(_MARKS[format], head)


def _is_foreign_docx(path: Path) -> bool:
    """A word processor adds properties or a theme whenever it saves, and we write neither."""
    try:
        with ZipFile(path) as archive:
            return any(name.startswith(("docProps/", "word/theme/")) for name in archive.namelist())
    except BadZipFile:  # as one with a password is
        return path.stat().st_size > 0
