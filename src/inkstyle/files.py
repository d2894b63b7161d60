"""Writing a file so that no reader ever sees half of it, and never over an input."""

import os
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from os import PathLike
from pathlib import Path

from inkstyle.errors import OutputError, UsageError

CHUNK_BYTES = 2**20


class Protected:
    """Files that no result may replace, by whatever link or spelling it names them."""

    def __init__(self, paths: Iterable[str | PathLike[str] | None]) -> None:
        self._identities = {_identity(path) for path in paths if path} - {None}

    def check(self, outputs: Iterable[str | PathLike[str]]) -> None:
        for path in outputs:
            if _identity(path) in self._identities:
                raise UsageError(f"{path} is an input, and the result would replace it; choose another output")


def write_atomically(path: str | PathLike[str], data: bytes | Iterable[bytes]) -> None:
    """Write `data` to a temporary sibling of `path`, then rename it. A failure leaves the old file as it was."""
    target, chunks = Path(path), [data] if isinstance(data, bytes) else data
    with writing(path):
        if is_stream(target):
            with target.open("wb") as stream:
                stream.writelines(chunks)
        else:
            _replace(target.resolve(), chunks)


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device such as /dev/null, which a rename would replace."""
    with suppress(OSError):
        return path.is_fifo() or path.is_char_device()
    return False


def chunks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        yield from iter(partial(stream.read, CHUNK_BYTES), b"")


@contextmanager
def writing(name: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # as under `| head`, which is no error
    except OSError as error:
        raise OutputError(f"{name}: cannot be written: {error.strerror or error}") from error


def _replace(target: Path, chunks: Iterable[bytes]) -> None:
    temporary = target.parent / f".{uuid.uuid4().hex}.tmp"  # not tempfile, whose files only their owner may read
    try:
        with temporary.open("xb") as stream:
            with suppress(OSError):  # a file that was made private stays so
                temporary.chmod(stat.S_IMODE(target.stat().st_mode))
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())  # or a power cut could leave an empty file in place of the old one
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _identity(path: str | PathLike[str]) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
