"""Which outputs are finished, so that `--resume` can pass over them, and which may be replaced.

A receipt is a digest of an input, the options and the output as it was written. It holds no text. It lies beside the
output while the batch runs, so that it outlives a container, and then moves to the user's cache, so that the folder
is left clean.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from inkstyle.batch.spool import Spool, digest, digest_file


class Receipts:
    def __init__(self) -> None:
        self._of_this_batch: list[tuple[Spool, str]] = []
        self._archived = cache(_read_archive)

    def is_finished(self, spool: Spool, outputs: list[Path]) -> bool:
        receipt = _receipt(spool, outputs)
        if (spool.folder / receipt).exists():
            self._of_this_batch.append((spool, receipt))
            return True
        if archived := receipt in self._archived(spool.folder.parent):
            spool.remove()
        return archived

    def add(self, spool: Spool, outputs: list[Path]) -> None:
        """Replace the spool's pages with a receipt."""
        receipt = _receipt(spool, outputs)
        spool.remove()
        spool.create()
        (spool.folder / receipt).touch()
        self._of_this_batch.append((spool, receipt))

    def note_written(self, path: Path, format: str) -> None:
        _keep(path.parent, _mark(path, format))

    def is_as_written(self, path: Path, format: str) -> bool:
        """Whether we wrote the file in this format, and nobody has edited it since."""
        return _mark(path, format) in self._archived(path.parent)

    def archive(self) -> None:
        """The batch has come to its end."""
        for spool, receipt in self._of_this_batch:
            _keep(spool.folder.parent, receipt)
            spool.remove()


def _receipt(spool: Spool, outputs: list[Path]) -> str:
    return digest(spool.key, [(path.name, digest_file(path)) for path in outputs])


def _mark(path: Path, format: str) -> str:
    return digest(path.name, format, digest_file(path))


def _keep(folder: Path, entry: str) -> None:
    with suppress(OSError):  # without a cache, a later call reads the input again, and sets the old result aside
        (path := _archive_of(folder)).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as archive:
            archive.write(f"{entry}\n")


def _archive_of(folder: Path) -> Path:
    return user_cache_path("inkstyle") / "finished" / digest(folder.resolve())


def _read_archive(folder: Path) -> set[str]:
    try:
        return set(_archive_of(folder).read_text(errors="replace").split())
    except OSError:
        return set()
