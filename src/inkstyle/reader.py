"""The way from a source to a Document."""

import sys
import traceback
import warnings
from collections.abc import Generator, Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from inkstyle.batch.library import LibraryRunner
from inkstyle.batch.tasks import Request, Words, WordsFile, unread_page
from inkstyle.document import Document, Page
from inkstyle.errors import InputError, PageWarning
from inkstyle.layout import Survey
from inkstyle.origin import Origin
from inkstyle.pages import Source, name_of, naming, path_of
from inkstyle.pages.selection import PageChoice, parse_pages
from inkstyle.pages.source import FilePath, absolute, located
from inkstyle.settings import SHIPPED_HANDWRITING, Settings

if TYPE_CHECKING:
    from inkstyle.given import Pair


class ReadOptions(TypedDict, total=False):
    words: FilePath | Iterable[Pair] | None
    """Another engine's result, a folder that holds one with the source's stem, or one page's (text, box) pairs."""
    pages: PageChoice | None
    dpi: float | None
    """Replaces the resolution that an image states, and is the resolution at which a PDF is rendered."""
    ocr: bool
    """Read a PDF from its pixels even where it has text."""
    password: str | None


class Reader:
    """Keeps the models loaded between inputs. It is safe to share between threads.

    `model` is the folder of an exported model, `ocr_model` a PaddleOCR recogniser, `fonts` a folder of the only fonts
    to name, and `characters` a character detector. `handwriting` reads handwritten lines with the shipped model if it
    is True, or with the model in a folder. `jobs` is how many cores to use; with 1, no process is started.
    """

    def __init__(
        self,
        model: FilePath | None = None,
        *,
        ocr_model: FilePath | None = None,
        fonts: FilePath | None = None,
        characters: FilePath | None = None,
        handwriting: bool | FilePath = False,
        jobs: int | None = None,
    ) -> None:
        hand = SHIPPED_HANDWRITING if handwriting is True else handwriting or None
        given = {"model": model, "ocr_model": ocr_model, "fonts": fonts, "characters": characters, "handwriting": hand}
        paths: dict[str, Any] = {name: Path(path).absolute() for name, path in given.items() if path is not None}
        self._settings = Settings(**paths)
        self._runner = LibraryRunner(self._settings, jobs)
        self.engine = self._runner.engine
        """Reads pages that are already decoded, in this process."""

    def read(self, source: Source, **options: Unpack[ReadOptions]) -> Document:
        """Read a path, the bytes of a file, a PIL image or an array."""
        words = _load_words(source, options)
        pages = list(self._pages(source, words, options))
        survey = Survey()
        for page in pages:
            survey.add(page)
        document = Document(source=path_of(source), pages=[survey.apply(page) for page in pages])
        data, path = (words.data, Path(words.name).absolute()) if isinstance(words, WordsFile) else (None, None)
        document._origin = Origin(absolute(source), options.get("dpi"), options.get("password"), data, path)
        return document

    def pages(self, source: Source, **options: Unpack[ReadOptions]) -> Generator[Page]:
        """Like `read`, but yields the pages in order as they are done, with only a few in memory at a time."""
        return self._pages(source, _load_words(source, options), options)

    def close(self) -> None:
        """End the worker processes now. They also end after a minute without work, and start again when needed."""
        self._runner.close()

    def _pages(self, source: Source, words: Words, options: ReadOptions) -> Generator[Page]:
        chosen = parse_pages(options.get("pages"))
        request = Request(
            self._settings, chosen, options.get("dpi"), options.get("ocr", False), options.get("password")
        )
        with naming(source):
            tasks = self._runner.plan(absolute(source), request, words)
        failures = 0
        for task, page in zip(tasks, self._runner.read(tasks), strict=True):
            if isinstance(page, InputError):
                if (failures := failures + 1) == len(tasks):
                    raise InputError(located(name_of(source), task.label, page)) from page.__cause__
                page = unread_page(task.number, page)
            for problem in page.problems:
                warnings.warn(located(name_of(source), task.label, problem), PageWarning, _callers_level())
            yield page


def read(source: Source, **options: Unpack[ReadOptions]) -> Document:
    """`Reader.read` with the shipped models, which are loaded once."""
    return _default_reader().read(source, **options)


def _load_words(source: Source, options: ReadOptions) -> Words:
    if unknown := options.keys() - ReadOptions.__optional_keys__:
        raise TypeError(f"unknown options: {', '.join(sorted(unknown))}; those for the models belong to `Reader(...)`")
    if (words := options.get("words")) is None:
        return None
    from inkstyle.given import find_words, pairs_to_page

    with naming(source):
        if isinstance(words, str) or not isinstance(words, Iterable):
            return WordsFile.read(words if (name := path_of(source)) is None else find_words(words, name))
        return pairs_to_page(words)


def _callers_level() -> int:
    """So that a warning points at the line that asked for the page."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return 1 + sum(1 for _ in takewhile(lambda frame: frame.f_globals is globals(), frames))


@cache
def _default_reader() -> Reader:
    return Reader()
