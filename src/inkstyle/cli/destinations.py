"""Where each result goes. It is settled before any reading, so that a wrong call fails at once."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from inkstyle.errors import OutputError, UsageError
from inkstyle.formats import FORMATS, format_for

DEFAULT_FORMAT = "markdown"
JOINABLE_FORMATS = ("markdown", "text", "json")


@dataclass(frozen=True)
class Destinations:
    """One path for each input, where None is stdout."""

    format: str
    paths: Sequence[Path | None]


def choose_destinations(inputs: list[Path], output: str | None, format: str | None, keep: list[Path]) -> Destinations:
    """Interpret `-o` and `--format`, and make the folder if one is asked for. No file of `keep` may be replaced."""
    if output is None or output == "-":
        format = format_for("", format or DEFAULT_FORMAT)
        _check_stdout(format, len(inputs))
        return Destinations(format, [None] * len(inputs))
    target = Path(output)
    if output.endswith(("/", os.sep)) or target.is_dir():
        format = format_for(target, format or DEFAULT_FORMAT)
        paths = [target / (stem + FORMATS[format].suffix) for stem in _distinct_stems(inputs)]
        _refuse_to_replace(keep, paths)
        _make_folder(target)
        return Destinations(format, paths)
    if len(inputs) > 1:
        raise UsageError(f"{len(inputs)} inputs cannot all be written to {output}; name a folder, as in -o results/")
    _refuse_to_replace(keep, [target])
    format = format_for(target, format)
    if not target.parent.is_dir():
        raise OutputError(f"{output}: cannot be written: there is no folder {target.parent}")
    return Destinations(format, [target])


def _check_stdout(format: str, input_count: int) -> None:
    if FORMATS[format].binary and sys.stdout.isatty():
        raise UsageError(f"{format} cannot be shown on a terminal; add -o FILE")
    if input_count > 1 and format not in JOINABLE_FORMATS:
        raise UsageError(f"several {format} documents cannot share stdout; name a folder, as in -o results/")


def _distinct_stems(inputs: list[Path]) -> list[str]:
    """Inputs that share a stem keep their suffix, and are numbered if that is not enough. Some disks ignore case."""
    uses = Counter(path.stem.casefold() for path in inputs)
    taken = set(uses)
    stems = []
    for path in inputs:
        stem = path.stem
        if uses[stem.casefold()] > 1:
            candidates = chain([path.name], (f"{path.name}-{number}" for number in count(2)))
            stem = next(candidate for candidate in candidates if candidate.casefold() not in taken)
            taken.add(stem.casefold())
        stems.append(stem)
    return stems


def _refuse_to_replace(keep: Iterable[Path], paths: Iterable[Path]) -> None:
    kept = set(map(_identity, keep)) - {None}
    for path in paths:
        if _identity(path) in kept:
            raise UsageError(f"{path} is an input, and the result would replace it; choose another output")


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every link to a file, and every spelling of its name."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{folder}: the folder cannot be made: {error.strerror}") from error
