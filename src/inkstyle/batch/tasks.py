"""What a worker does: divide an input into page tasks, and read one."""

import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from inkstyle.batch.engines import engine_on_demand
from inkstyle.document import Page
from inkstyle.errors import InkstyleError, InputError
from inkstyle.pages import PageImage, Pages, Source, naming, open_source
from inkstyle.pages.pdf import PdfPages, PdfRendering
from inkstyle.pages.resolution import check_dpi
from inkstyle.pages.selection import ALL, Ranges, select_pages
from inkstyle.pages.source import FilePath, open_binary
from inkstyle.settings import Settings

if TYPE_CHECKING:
    from inkstyle.engine import Engine
    from inkstyle.given import GivenPage


PAGES_AN_OPENING = 20  # PDFium keeps what it has parsed until the file is closed


@dataclass(frozen=True)
class Request:
    """How to read an input."""

    settings: Settings = field(default_factory=Settings)
    pages: Ranges = ALL
    dpi: float | None = None
    ocr: bool = False
    """Read a PDF from its pixels even where it has text."""
    password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_dpi(self.dpi)


@dataclass(frozen=True)
class PageTask:
    """All that is needed to read one of an input's `page_count` pages. It is small if `source` is a path."""

    source: Source
    number: int
    page_count: int
    request: Request
    given: bytes | None = None
    """A pickled GivenPage, which whoever hands the task on need not unpack."""

    @property
    def label(self) -> int | None:
        """The number, if a message needs it."""
        return self.number if self.page_count > 1 else None


class WordsFile(NamedTuple):
    """Another engine's result."""

    name: str
    data: bytes

    @classmethod
    def read(cls, path: FilePath) -> WordsFile:
        from inkstyle.given import MAX_BYTES

        with naming(path), open_binary(path, MAX_BYTES) as stream:
            return cls(os.fspath(path), stream.read())


type Words = WordsFile | GivenPage | None


class PageReader:
    """One worker's models and open file. Its errors do not name the source, which only the caller knows by name."""

    def __init__(self, engine_for: Callable[[Settings], Engine] | None = None) -> None:
        self.engine_for = engine_for or lru_cache(maxsize=2)(engine_on_demand)
        self._pages: Pages | None = None
        self._opened: object = None
        self._source: Source | None = None
        self._uses = 0

    def plan(self, source: Source, request: Request, words: Words = None) -> list[PageTask]:
        """A task for each chosen page. No page is decoded."""
        count = self._open(source, request).count
        numbers = select_pages(request.pages, count)
        pages = zip(numbers, _given_pages(words, numbers, count), strict=True)
        return [PageTask(source, number, count, request, given) for number, given in pages]

    def read(self, task: PageTask) -> Page:
        request, engine = task.request, self.engine_for(task.request.settings)
        pages = self._open(task.source, request)
        if isinstance(pages, PdfPages) and task.given is None and not request.ocr:
            from inkstyle.born_digital import read_pdf_page

            with pages.page(task.number) as page:
                return read_pdf_page(engine, page, task.number, PdfRendering(page, task.number, request.dpi))
        image = pages.load(task.number, request.dpi)
        if task.given is None:
            return engine.read_page(image, None)
        from inkstyle.given import fit_words

        lines = fit_words(pickle.loads(task.given), image, lambda: engine.read_lines(image).lines)
        return engine.read_page(image, lines)

    def load(self, task: PageTask) -> PageImage:
        """The pixels that the page's boxes refer to."""
        return self._open(task.source, task.request).load(task.number, task.request.dpi)

    def close(self) -> None:
        """Close the open file. The models stay."""
        pages, self._pages, self._source = self._pages, None, None
        if pages is not None:
            pages.close()

    def _open(self, source: Source, request: Request) -> Pages:
        wanted = _version_of(source), request.password
        if self._pages is None or wanted != self._opened or self._uses >= PAGES_AN_OPENING:
            self.close()
            self._pages, self._opened, self._uses = open_source(source, request.password), wanted, 0
            self._source = source
        self._uses += 1
        return self._pages


def attempt[Answer](
    function: Callable[..., Answer], reader: PageReader, *arguments: Any
) -> tuple[Answer | None, InkstyleError | None]:
    """The answer of a task, or its failure as an error that can be shown and pickled."""
    try:
        return function(reader, *arguments), None
    except Exception as error:
        reader.close()  # a decoder that has failed is not to be trusted with the next page
        if isinstance(error, InkstyleError):
            return None, error
        failure = InputError(f"reading failed unexpectedly ({type(error).__name__}: {error})")
        failure.__cause__ = error
        return None, failure


def unread_page(number: int, error: InputError) -> Page:
    """What stands in a result for a page that failed. Its true size is unknown."""
    return Page(number=number, width=1700, height=2200, dpi=200, dpi_source="estimated", problems=[str(error)])


def _version_of(source: Source) -> object:
    """Equal only while `source` is the same file with the same content."""
    if not isinstance(source, str | os.PathLike):
        return id(source)  # which no other can have while `_source` holds it
    try:
        status = os.stat(source)  # noqa: PTH116
    except OSError:
        return object()
    return source, status.st_ino, status.st_size, status.st_mtime_ns


def _given_pages(words: Words, numbers: list[int], count: int) -> list[bytes | None]:
    if words is None:
        return [None] * len(numbers)
    from inkstyle.given import load_words, match_pages

    pages = load_words(words.data, words.name) if isinstance(words, WordsFile) else [words]
    return list(map(pickle.dumps, match_pages(pages, count, numbers)))
