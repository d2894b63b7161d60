"""Where each result goes. It is settled before any reading, so that a wrong call fails at once."""

import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from unicodedata import normalize

from inkstyle.errors import OutputError, UsageError
from inkstyle.files import Protected, chunks_of, make_folder
from inkstyle.formats import FORMATS, check_options, format_for
from inkstyle.formats.writing import Options

DEFAULT_FORMAT = "markdown"
JOINABLE_FORMATS = ("markdown", "text", "json")


def is_folder(output: str | None) -> bool:
    return output not in (None, "-") and (str(output).endswith(("/", os.sep)) or Path(str(output)).is_dir())


def choose_format(output: str | None, format: str | None, words: Path | None, options: Options) -> str:
    if output is None or output == "-" or is_folder(output):
        name = format_for("", format or DEFAULT_FORMAT)
    else:
        head = None
        with suppress(OSError):
            head = next(chunks_of(words), None) if words and words.is_file() else None
        name = format_for(output, format, head)
    check_options(name, options)
    return name


def choose_paths(names: list[Path], output: str | None, format: str, protected: Protected) -> Sequence[Path | None]:
    """A path for each of the inputs' `names`, where None is stdout. It makes the folders that are asked for."""
    if output is None or output == "-":
        _check_stdout(format, len(names))
        return [None] * len(names)
    target = Path(output)
    if is_folder(output):
        paths = [target / (stem + FORMATS[format].suffix) for stem in _distinct_stems(names, FORMATS[format].one_page)]
        protected.check(paths)
        for folder in dict.fromkeys(path.parent for path in paths):
            make_folder(folder)
        return paths
    if len(names) > 1:
        raise UsageError(f"{len(names)} inputs cannot all be written to {output}; name a folder, as in -o results/")
    protected.check([target])
    if not target.parent.is_dir():
        raise OutputError(f"{output}: cannot be written: there is no folder {target.parent}")
    return [target] * len(names)


def _check_stdout(format: str, input_count: int) -> None:
    if FORMATS[format].binary and sys.stdout.isatty():
        raise UsageError(f"{format} cannot be shown on a terminal; add -o FILE")
    if input_count > 1 and format not in JOINABLE_FORMATS:
        raise UsageError(f"several {format} documents cannot share stdout; name a folder, as in -o results/")


def _distinct_stems(names: list[Path], numbered_pages: bool) -> list[str]:
    """Inputs that share a stem keep their suffix, and are numbered if that is not enough.

    With `numbered_pages`, so does `a.tif` beside `a-0001.tif`, as its first page would take the other's name.
    """
    stems = [str(name.parent / name.stem) for name in names]
    uses = Counter(map(_on_disk, stems))
    if numbered_pages:
        uses.update(numbered[1] for stem in list(uses) if (numbered := re.fullmatch(r"(.*)-\d{4,}", stem)))
    taken = set(uses)
    for index, name in enumerate(names):
        if uses[_on_disk(stems[index])] > 1:
            candidates = chain([str(name)], (f"{name}-{number}" for number in count(2)))
            stems[index] = next(candidate for candidate in candidates if _on_disk(candidate) not in taken)
            taken.add(_on_disk(stems[index]))
    return stems


def _on_disk(name: str) -> str:
    """Some disks ignore case, and how an accent is encoded."""
    return normalize("NFC", name).casefold()
