"""The way from a source to a Document."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from inkstyle.document import Document, Line, Page
from inkstyle.engine import Engine
from inkstyle.errors import InputError
from inkstyle.given import find_words, fit_words, load_words
from inkstyle.layout import rank_headings
from inkstyle.pages import PageImage, Source, naming, open_pages, open_source, path_of
from inkstyle.pages.source import FilePath
from inkstyle.settings import Settings
from inkstyle.threads import map_in_order, usable_cores


@dataclass(frozen=True)
class PageTask:
    """All that is needed to read one of an input's `page_count` pages."""

    image: PageImage
    given: list[Line] | None
    page_count: int


class Reader:
    """Keeps the models loaded between inputs. It is safe to share between threads.

    `model` is the folder of an exported model to use in place of the one that Inkstyle ships.
    """

    def __init__(self, model: FilePath | None = None) -> None:
        self._engine = Engine(Settings(None if model is None else Path(model), threads=usable_cores()))

    def read(self, source: Source, *, words: FilePath | None = None, dpi: float | None = None) -> Document:
        """Read a path, the bytes of a file, a PIL image or an array.

        `words` is an hOCR file to take the text and boxes from, or a folder that holds one with the source's stem.
        `dpi` replaces the resolution that an image states, and is the resolution at which a PDF is rendered.
        """
        return assemble(source, list(self.pages(source, words=words, dpi=dpi)))

    def pages(self, source: Source, *, words: FilePath | None = None, dpi: float | None = None) -> Iterator[Page]:
        """Like `read`, but yields the pages in order as they are done, with only a few in memory at a time."""
        return map_in_order(self.run, page_tasks(source, words=words, dpi=dpi))

    def run(self, task: PageTask) -> Page:
        """Read one page on the calling thread."""
        return self._engine.read_page(task.image, task.given)


def read(source: Source, *, words: FilePath | None = None, dpi: float | None = None) -> Document:
    """`Reader.read` with the shipped model, which is loaded once."""
    return _default_reader().read(source, words=words, dpi=dpi)


def assemble(source: Source, pages: list[Page]) -> Document:
    """The document of all of a source's pages, with heading levels that hold across them."""
    rank_headings(block for page in pages for block in page.blocks)
    return Document(source=path_of(source), pages=pages)


def page_tasks(source: Source, *, words: FilePath | None = None, dpi: float | None = None) -> Iterator[PageTask]:
    """Decode the pages of `source` one by one, each with its given words."""
    with naming(source), closing(open_source(source)) as opened:
        page_count = opened.count
    given = None if words is None else _given_pages(source, words, page_count)
    with closing(open_pages(source, dpi)) as images:
        for image in images:
            with naming(source, image.number if page_count > 1 else None):
                lines = None if given is None else fit_words(given[image.number - 1], image)
            yield PageTask(image, lines, page_count)


def _given_pages(source: Source, words: FilePath, page_count: int) -> list[Page]:
    path = words if (name := path_of(source)) is None else find_words(words, name)
    with naming(source):
        pages = load_words(path)
        if len(pages) != page_count:
            raise InputError(f"its page count is {page_count}, but that of {path} is {len(pages)}")
    return pages


@cache
def _default_reader() -> Reader:
    return Reader()
