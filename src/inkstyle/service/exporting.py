"""Taking back a result that the client has corrected. It runs in a worker, as a result can be large."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from inkstyle.batch.steps import ReadPage
from inkstyle.batch.tasks import PageReader, WordsFile, unread_page
from inkstyle.document import Document, Page
from inkstyle.errors import InputError
from inkstyle.formats import json
from inkstyle.formats.markup import decode
from inkstyle.formats.responses import first_fault
from inkstyle.pages.limits import check_pages
from inkstyle.pages.source import naming, open_binary
from inkstyle.service.overruling import without_styles
from inkstyle.service.steps import Outcome, Pages


class Received(NamedTuple):
    source: str | None
    pages: Pages
    surveyed: bool


class _Event(BaseModel):
    source: str | None = None
    page: dict[str, Any] | None = None


def receive_result(reader: PageReader, path: Path, words: Path | None) -> Received:
    """Spool the pages beside `path`, and take out of `words` the styles that the client has corrected."""
    try:
        return _receive(path, words)
    except ValidationError as error:
        raise InputError(f"not an Inkstyle result: {first_fault(error)}") from error


def _receive(path: Path, words: Path | None) -> Received:
    source, values, surveyed = _open(path)
    pages, restyled = Pages(path.parent), []
    for value in values:
        page = _page(value)
        if page.number in pages.numbers:
            raise InputError(f"the result has page {page.number} twice")
        check_pages(len(pages.numbers) + 1)
        is_read = not page.problems or page != unread_page(page.number, InputError(page.problems[0]))
        pages.add(Outcome(page.number, ReadPage.of(page), is_read))
        marked = (word for block in value.get("blocks", []) for line in block["lines"] for word in line["words"])
        restyled.append((page.number, {word["id"] for word in marked if word.get("restyled") and word.get("id")}))
    if words and any(ids for _, ids in restyled):
        data = WordsFile.read(words).data
        with naming(words):
            words.write_bytes(without_styles(data, restyled))
    return Received(source, pages, surveyed)


def _open(path: Path) -> tuple[str | None, Iterator[Any], bool]:
    """The source's name, the pages as plain values, and whether they are those of a whole result."""
    with open_binary(path) as stream:
        is_stream = re.match(rb'\s*{\s*"event"', stream.read(64))
    if is_stream:
        source = next(_events(path)).source
        return source, (event.page for event in _events(path) if event.page is not None), False
    source = Document.load(path).source  # which also checks the version
    return source, iter(json.parse(decode(path.read_bytes())).get("pages", [])), True


def _events(path: Path) -> Iterator[_Event]:
    with path.open("rb") as lines:
        yield from map(_Event.model_validate_json, filter(bytes.strip, lines))


def _page(value: Any) -> Page:
    page = Page.model_validate(value)
    for word in page.words:
        if not word.current_runs:  # they spell the text from before its correction
            word.runs = None
    return page
