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
from inkstyle.files import CHUNK_BYTES
from inkstyle.pages import path_of
from inkstyle.pages.image_file import is_image
from inkstyle.pages.limits import MAX_BYTES
from inkstyle.pages.pdf import is_pdf

STDIN = "-"
SUFFIXES = set(".pdf .png .jpg .jpeg .tif .tiff .webp .bmp .jp2 .j2k .heic .heif .gif .pbm .pgm .ppm .pnm".split())  # noqa: SIM905


@dataclass(frozen=True)
class Input:
    name: str
    path: Path
    relative: Path
    """What outputs and words are named after: the file's name, with the subfolders in which it was found."""


def find_inputs(arguments: list[str], output: str | None, scratch: Path) -> tuple[list[Input], list[str]]:
    """The inputs in order, and what went wrong in finding them. What can be read only once is copied to `scratch`."""
    if arguments.count(STDIN) > 1:
        raise UsageError("stdin (-) can be read only once")
    inputs: list[Input] = []
    problems: list[str] = []
    for index, argument in enumerate(arguments):
        path, copy = Path(argument), scratch / str(index)
        if argument == STDIN:
            if sys.stdin is None or sys.stdin.isatty():
                raise UsageError("- reads a file from stdin, and none is piped in")
            inputs.append(Input("stdin", _copy(sys.stdin.buffer, copy), Path("stdin")))
        elif os.path.isdir(argument):  # noqa: PTH112  Path's raises if a parent may not be entered
            found = [_input(file, file.relative_to(path)) for file in _walk(path, output, problems)]
            inputs += found
            problems += [] if found else [f"{argument}: the folder holds no image or PDF"]
        elif os.path.exists(argument) and path.is_fifo():  # noqa: PTH110
            with path.open("rb") as pipe:
                inputs.append(Input(argument, _copy(pipe, copy), Path(path.name)))
        else:
            inputs.append(_input(path, Path(path.name or "input")))
    return inputs, problems


def match_words(inputs: list[Input], words: Path | None) -> list[Path | None]:
    """A folder of words may be flat, or have the subfolders of the inputs. It must if stems recur in them."""
    if words is None:
        return [None] * len(inputs)
    if not words.is_dir():
        if len(inputs) > 1:
            raise UsageError(f"with several inputs, --words must be a folder, and {words} is not one")
        return [words] * len(inputs)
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
