"""Finding an OCR result, telling its format by its content, and matching its pages to the input's."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from pydantic import ValidationError

from inkstyle.errors import InputError
from inkstyle.formats import tsv
from inkstyle.formats.markup import decode, parse_markup
from inkstyle.formats.pieces import MAX_COORDINATE, GivenPage
from inkstyle.pages.limits import check_bytes, check_pages
from inkstyle.pages.source import FilePath, naming

MAX_BYTES = 2**28
MAX_WORDS = 100_000
"""On one page. A broadsheet has about 15,000."""
SUFFIXES = (".hocr", ".alto.xml", ".page.xml", ".xml", ".tsv", ".json", ".html", ".htm", ".xhtml", ".alto", ".page")
_PAGE_MARKS = {
    b"<": (b'"ocr_page"', b"'ocr_page'", b"<Page "),
    b"{": (b'Type": "PAGE"', b'Type":"PAGE"', b'"fullTextAnnotation"', b'"unit":', b'"dpi_source"'),
    b"\t": (b"\n1\t",),
}


def find_words(words: FilePath, source: FilePath) -> Path:
    """`words` itself if it is a file. In a folder, the file named after `source`."""
    if not Path(words).is_dir():
        return Path(words)
    name, stem = Path(source).name, Path(source).stem
    for start in (name, stem):
        for suffix in SUFFIXES:
            for candidate in (Path(words, start + suffix), Path(words, start + suffix.upper())):
                if candidate.is_file():
                    return candidate
    return Path(words, stem + SUFFIXES[0])  # reading it will say that it is missing


def load_words(data: bytes, name: str) -> list[GivenPage]:
    """The pages of an OCR result, in its own coordinates. `name` is for messages."""
    with naming(name):
        check_bytes(len(data), MAX_BYTES)
        _count_pages_unparsed(data)
        pages = _read(decode(data))
        if not pages:
            raise InputError("the file holds no page of hOCR, ALTO, PAGE, Tesseract TSV or an OCR service's JSON")
        check_pages(len(pages))
        return list(map(checked, pages))


def checked(page: GivenPage) -> GivenPage:
    pieces = [piece for line in page.lines for piece in line]
    if sum(len(piece.text.split()) or 1 for piece in pieces) > MAX_WORDS:
        raise InputError(f"a page has more words than the limit of {MAX_WORDS:,}")
    if not all(abs(number) <= MAX_COORDINATE for box in (page.size or (), *(p.box for p in pieces)) for number in box):
        raise InputError("a coordinate is not a number that a page can have")
    return page


def match_pages(pages: list[GivenPage], page_count: int, numbers: Sequence[int]) -> list[GivenPage]:
    """The given page for each of `numbers`. The result may cover the whole input, or only the pages that are read."""
    if len(pages) == page_count:
        is_shuffled = {page.number for page in pages} == set(range(1, page_count + 1))
        in_order = sorted(pages, key=lambda page: page.number or 0) if is_shuffled else pages
        return [in_order[number - 1] for number in numbers]
    stated = {page.number: page for page in pages if page.number is not None and page.number <= page_count}
    if len(stated) == len(pages) and stated.keys() >= set(numbers):
        return [stated[number] for number in numbers]
    if len(pages) == len(numbers):
        return pages
    chosen = "" if len(numbers) == page_count else f", of which {len(numbers)} are chosen"
    raise InputError(
        f"its page count is {page_count}{chosen}, but that of the given words is {len(pages)}; "
        "say with --pages which pages they are for"
    )


def _count_pages_unparsed(data: bytes) -> None:
    """Parsing takes ten times a file's size in memory, so too many pages are refused before it."""
    head = data[:256]
    for mark in next((marks for sign, marks in _PAGE_MARKS.items() if sign in head), ()):
        check_pages(data.count(mark))


def _read(text: str) -> list[GivenPage]:
    start = text[:1024].lstrip()
    if start.startswith("<"):
        root = parse_markup(text)
        for name in ("alto", "page", "hocr"):
            reader = import_module(f"inkstyle.formats.{name}.read")
            if pages := reader.pages_in(root):
                return list(map(reader.read_page, pages))
    if start.startswith(("{", "[")):
        return _read_json(text)
    return tsv.read(text) if start.startswith((tsv.HEADER, "1\t1\t0\t")) else []


def _read_json(text: str) -> list[GivenPage]:
    """A list holds several responses of one service."""
    from inkstyle.formats import azure, json, responses, textract, vision  # hOCR does not wait for their models

    value = json.parse(text)
    values = value if isinstance(value, list) else [value]
    for name, reader in {"Inkstyle": json, "Textract": textract, "Google Vision": vision, "Azure": azure}.items():
        if any(map(reader.recognises, values)):
            try:
                return list(reader.read(values))
            except ValidationError as error:
                raise InputError(f"the {name} result is damaged: {responses.first_fault(error)}") from error
    return []
