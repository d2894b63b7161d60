"""Writing a file so that no reader ever sees half of it."""

import uuid
from os import PathLike
from pathlib import Path

from inkstyle.errors import OutputError


def write_atomically(path: str | PathLike[str], data: bytes) -> None:
    """Write `data` to a temporary sibling of `path`, then rename it. A failure leaves the old file as it was."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a rename would replace a pipe or a device such as /dev/null
            target.write_bytes(data)
        else:
            _replace(target.resolve(), data)
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror}") from error


def _replace(target: Path, data: bytes) -> None:
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")  # not tempfile, whose files only their owner may read
    try:
        temporary.write_bytes(data)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
