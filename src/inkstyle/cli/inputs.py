"""The files that the command line's inputs stand for: folders, stdin and pipes included."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from inkstyle.errors import InputError, UsageError
from inkstyle.files import CHUNK_BYTES, is_descriptor
from inkstyle.pages import SUFFIXES, path_of
from inkstyle.pages.image_file import is_image
from inkstyle.pages.limits import MAX_BYTES
from inkstyle.pages.pdf import is_pdf

STDIN = "-"


@dataclass(frozen=True)
class Input:
    name: str
    path: Path
    relative: Path
    """What outputs and words are named after: the file's name, with the subfolders in which it was found."""


def find_inputs(arguments: list[str], output: str | None, scratch: Path) -> tuple[list[Input], list[str]]:
    """The inputs in order, and what went wrong in finding them. What can be read only once is copied to `scratch`."""
    inputs: list[Input] = []
    problems: list[str] = []
    for index, argument in enumerate(arguments):
        path = Path(argument)
        if not argument:
            raise UsageError("an input's name is empty")
        if copy := _copy_of_stream(argument, scratch / str(index)):
            name = "stdin" if argument == STDIN else argument
            inputs.append(Input(name, copy, Path(Path(name).name)))
        elif os.path.isdir(argument):  # noqa: PTH112  Path's raises if a parent may not be entered
            found = [_input(file, file.relative_to(path)) for file in _walk(path, output, problems)]
            inputs += found
            problems += [] if found else [f"{argument}: the folder holds no image or PDF"]
        else:
            inputs.append(_input(path, Path(path.name or "input")))
    return inputs, problems


def match_words(inputs: list[Input], words: Path | None, scratch: Path) -> list[Path | None]:
    """A folder of words may be flat, or have the subfolders of the inputs. It must if stems recur in them."""
    if words is None:
        return [None] * len(inputs)
    if not words.is_dir():
        if len(inputs) > 1:
            raise UsageError(f"with several inputs, --words must be a folder, and {words} is not one")
        return [_copy_of_stream(str(words), scratch / "words") or words] * len(inputs)
    from inkstyle.given import find_words

    uses = Counter(each.relative.stem for each in inputs)
    matched: list[Path | None] = []
    for each in inputs:
        folder = words / each.relative.parent
        if not folder.is_dir() and uses[each.relative.stem] > 1:
            matched.append(folder / each.relative.stem)  # missing, which is reported in its turn
        else:
            matched.append(find_words(folder if folder.is_dir() else words, each.relative))
    return matched


def _input(path: Path, relative: Path) -> Input:
    return Input(path_of(path) or "", path, relative)


def _copy_of_stream(name: str, copy: Path) -> Path | None:
    """Workers share neither our stdin nor our descriptors, and a pipe can be read only once. None for a plain file."""
    path = Path(name)
    if name == STDIN:
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError("- reads a file from stdin, and none is piped in")
        return _copy(sys.stdin.buffer, copy)
    if os.access(path, os.R_OK) and (path.is_fifo() or (is_descriptor(path) and path.is_file())):
        with path.open("rb") as stream:
            return _copy(stream, copy)
    return None


def _copy(stream: BinaryIO, path: Path) -> Path:
    """It stops just past the limit, so that an endless stream is refused like any file that is too large."""
    with path.open("wb") as copy:
        while copy.tell() <= MAX_BYTES and (chunk := stream.read(CHUNK_BYTES)):
            copy.write(chunk)
    return path


def _walk(folder: Path, output: str | None, problems: list[str]) -> Iterator[Path]:
    """In name order, without hidden files and the output folder, whose overlays would be read next time."""

    def unlisted(error: OSError) -> None:
        problems.append(f"{error.filename}: cannot be opened: {error.strerror}")

    results = Path(output).resolve() if output else None
    seen = set()
    for parent, folders, files in os.walk(folder, onerror=unlisted, followlinks=True):
        seen.add(Path(parent).resolve())
        folders[:] = [
            name for name in _visible(folders) if (real := Path(parent, name).resolve()) != results and real not in seen
        ]
        yield from filter(_is_document, (Path(parent, name) for name in _visible(files)))


def _visible(names: list[str]) -> list[str]:
    """With page2 before page10."""
    return sorted((name for name in names if name[0] != "."), key=lambda name: re.sub(r"\d+", _padded, name))


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(20)


def _is_document(path: Path) -> bool:
    """By its suffix too, so that a damaged file is reported and not passed over."""
    try:
        return path.suffix.lower() in SUFFIXES or is_pdf(path) or is_image(path)
    except InputError:
        return False
