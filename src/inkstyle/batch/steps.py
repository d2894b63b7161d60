"""The three things that a worker does for an input of a batch, so that the parent has only to move bytes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from inkstyle import formats
from inkstyle.batch.spool import LazyPages, Spool, digest, digest_file, dump_page
from inkstyle.batch.tasks import PageReader, PageTask, Request, WordsFile
from inkstyle.document import Page
from inkstyle.files import writing
from inkstyle.formats.writing import Options
from inkstyle.origin import Origin


@dataclass(frozen=True)
class Item:
    """An input of a batch."""

    name: str
    """For messages and for the result."""
    source: Path
    words: Path | None
    target: Path | None
    """None is stdout."""


class Plan(NamedTuple):
    tasks: list[PageTask]
    content: str
    """A digest of the input and its words."""


class ReadPage(NamedTuple):
    json: bytes
    problems: list[str]

    @classmethod
    def of(cls, page: Page) -> ReadPage:
        return cls(dump_page(page), page.problems)


@dataclass(frozen=True)
class _SpooledResult:
    source: str | None
    pages: Sequence[Page]
    origin: Origin


def plan_item(reader: PageReader, item: Item, request: Request) -> Plan:
    tasks = reader.plan(item.source, request, WordsFile.read(item.words) if item.words else None)
    return Plan(tasks, digest(item.target and [digest_file(path) for path in (item.source, item.words) if path]))


def read_page(reader: PageReader, task: PageTask) -> ReadPage:
    return ReadPage.of(reader.read(task))


def write_files(
    reader: PageReader,
    item: Item,
    request: Request,
    spool: Spool,
    files: list[list[int]],
    format: str,
    options: Options,
    surveyed: bool = False,
) -> list[Path]:
    """Write a file in the spool for each list of page numbers. `surveyed` pages are those of a finished result."""
    load = spool.load if surveyed else _surveying(spool, files)
    origin = Origin(item.source, request.dpi, request.password, WordsFile.read(item.words).data if item.words else None)
    paths = [spool.folder / f"{spool.key}-{index}.out" for index in range(len(files))]
    for path, numbers in zip(paths, files, strict=True):
        result = _SpooledResult(item.name, LazyPages(load, numbers), origin)
        with writing(item.target or "stdout"), path.open("wb") as stream:
            stream.writelines(formats.stream(result, format, options))
    return paths


def _surveying(spool: Spool, files: list[list[int]]) -> Callable[[int], Page]:
    from inkstyle.layout import Survey

    survey = Survey()
    for numbers in files:
        for number in numbers:
            survey.add(spool.load(number))
    return lambda number: survey.apply(spool.load(number))
