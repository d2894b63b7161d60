"""Where an input's pages wait on disk until its output is written, and what lets an interrupted batch continue."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import overload

from inkstyle.document import Page
from inkstyle.errors import OutputError


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def digest_file(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def dump_page(page: Page) -> bytes:
    """JSON and not a pickle, which would run whatever a file left on disk told it to."""
    return json.dumps(page.model_dump(mode="json"), ensure_ascii=False).encode(errors="replace")


class Spool:
    """A folder that only its owner can enter. `key` stands for all that the pages depend on, and is in their names."""

    def __init__(self, folder: Path, key: str) -> None:
        self.folder, self.key = folder, key

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryFile(dir=self.folder.parent) as ours:  # a network disk may give our files another owner
            if self.folder.is_symlink() or self.folder.stat().st_uid != os.fstat(ours.fileno()).st_uid:
                raise OutputError(f"{self.folder} is in the way, and is not ours; remove it")

    def has(self, number: int) -> bool:
        """Whether an earlier run read the page in full, and had the time to store it."""
        try:
            return not json.loads(self._path(number).read_bytes()).get("problems")
        except OSError, ValueError:
            return False

    def store(self, number: int, page: bytes) -> None:
        self._path(number).write_bytes(page)

    def load(self, number: int) -> Page:
        return Page.model_validate_json(self._path(number).read_bytes())

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, number: int) -> Path:
        return self.folder / f"{self.key}-{number}.json"


class LazyPages(Sequence[Page]):
    """Pages that are loaded each time they are asked for."""

    def __init__(self, load: Callable[[int], Page], numbers: Sequence[int]) -> None:
        self._load, self._numbers = load, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> Page: ...
    @overload
    def __getitem__(self, index: slice) -> LazyPages: ...
    def __getitem__(self, index: int | slice) -> Page | LazyPages:
        if isinstance(index, slice):
            return LazyPages(self._load, self._numbers[index])
        return self._load(self._numbers[index])
