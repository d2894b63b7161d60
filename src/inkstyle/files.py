"""Writing a file so that no reader ever sees half of it, and never over an input."""

import os
import re
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, count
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
            with target.open("ab") as stream:  # the shell has emptied it, unless that was `>>`
                stream.writelines(chunks)
        else:
            _replace(target.resolve(), chunks)


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor, which a rename would replace."""
    with suppress(OSError):
        return is_descriptor(path) or path.is_fifo() or path.is_char_device()
    return False


def is_descriptor(path: Path) -> bool:
    """Such a name, as /dev/stdout, means another file in each process."""
    return bool(re.fullmatch(r"/dev/std(in|out|err)|/(dev|proc/self)/fd/\d+", str(path)))


def set_aside(path: Path) -> Path:
    """Rename a file to the first free one of NAME.bak, NAME.2.bak and so on."""
    names = chain([f"{path.name}.bak"], (f"{path.name}.{number}.bak" for number in count(2)))
    return path.rename(next(free for free in map(path.with_name, names) if not os.path.lexists(free)))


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
    if target.is_file() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError("the file is read-only")  # a rename would not ask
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
    except OSError, ValueError:
        return None
    return status.st_dev, status.st_ino


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{folder}: the folder cannot be made: {error.strerror}") from error
