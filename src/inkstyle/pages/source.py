"""What can be read, how to open it, and what to call it in a message."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from numpy.typing import NDArray
from PIL import Image

from inkstyle.errors import InputError
from inkstyle.pages.limits import MAX_BYTES, check_bytes

type FilePath = str | os.PathLike[str]
type File = FilePath | bytes
type Source = File | Image.Image | NDArray[Any]
"""A path, the bytes of a file, a PIL image, or an array of grey, RGB or RGBA pixels."""


def path_of(source: Source) -> str | None:
    """The path as it was given, made valid Unicode, or None for a source in memory."""
    return os.fsencode(source).decode(errors="replace") if isinstance(source, str | os.PathLike) else None


def name_of(source: Source) -> str:
    return path_of(source) or f"<{type(source).__name__}>"


def absolute(source: Source) -> Source:
    """The same source, whatever the current folder becomes."""
    return Path(source).absolute() if isinstance(source, str | os.PathLike) else source


def located(name: str, page: int | None, message: object) -> str:
    return f"{name}: {message}" if page is None else f"{name}: page {page}: {message}"


@contextmanager
def naming(source: Source, page: int | None = None) -> Iterator[None]:
    """Put the name of `source`, and the page if one is given, in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(located(name_of(source), page, error)) from error.__cause__


def open_binary(file: File, max_bytes: int = MAX_BYTES) -> BinaryIO:
    """A seekable stream of `file`, which is known to be neither empty nor too large."""
    if isinstance(file, bytes):
        check_bytes(len(file), max_bytes)
        return io.BytesIO(file)
    path = Path(file)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("is a folder, not a file" if path.is_dir() else "is not a regular file")
        check_bytes(status.st_size, max_bytes)
        return path.open("rb")
    except FileNotFoundError as error:
        raise InputError("no such file") from error
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}") from error
