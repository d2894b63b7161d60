"""hOCR, as Tesseract, kraken and others write it."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import TypeAlias

from lxml import etree

from inkstyle.document import Block, Box, Line, Page, Word
from inkstyle.errors import InputError
from inkstyle.pages.source import FilePath, naming, open_binary

Element: TypeAlias = etree._Element

MAX_BYTES = 2**30
NOMINAL_DPI = 300
LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
BLOCKS = {"ocr_par", "ocr_carea", "ocrx_block"}
NUMBER = r"-?\d{1,9}(?:\.\d+)?(?:e-\d+)?"


def read_hocr(path: FilePath) -> list[Page]:
    """The words and boxes of each page, in default styles. A page that states no size has width and height 0."""
    with naming(path):
        with open_binary(path, MAX_BYTES) as stream:
            root = _parse(stream.read())
        elements = [] if root is None else list(_find(root, {"ocr_page"}))
        if not elements:
            raise InputError("the file is not hOCR: it has no ocr_page")
        return [_read_page(element, number) for number, element in enumerate(elements, 1)]


def _parse(data: bytes) -> Element | None:
    """The HTML parser takes XHTML too, and neither expands a file's own entities nor loads a DTD."""
    if b"<body" in data and b"</body" not in data:  # the parser would silently keep the first part
        raise InputError("the hOCR is truncated")
    declared = re.search(rb"<meta[^>]+charset=[\"']?([\w-]+)|<\?xml[^>]+encoding=[\"']([\w-]+)", data[:4096], re.I)
    encoding = (declared[1] or declared[2]).decode() if declared else "utf-8"
    try:
        text = data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"the file is not hOCR in {encoding}") from error
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    return etree.fromstring(text.encode(), parser)


def _read_page(element: Element, number: int) -> Page:
    words = list(_find(element, {"ocrx_word"}))
    if not words and any(_text(line) for line in _find(element, LINES)):
        raise InputError(f"page {number} has lines but no word boxes (ocrx_word); run the OCR with word output")
    blocks = []
    for _, block_words in groupby(words, lambda word: _enclosing(word, BLOCKS)):
        groups = groupby(block_words, lambda word: _enclosing(word, LINES, otherwise=word.getparent()))
        if lines := [line for parent, members in groups if (line := _read_line(parent, list(members)))]:
            blocks.append(Block(lines=lines))
    _, _, width, height = _box(element) or (0, 0, 0, 0)
    resolution = _numbers(element, "scan_res")
    stated = bool(resolution) and resolution[0] > 72  # Tesseract writes 70 when it does not know
    return Page(
        number=number,
        width=width,
        height=height,
        dpi=resolution[0] if stated else NOMINAL_DPI,
        dpi_source="stated" if stated else "estimated",
        blocks=blocks,
    )


def _read_line(element: Element | None, members: list[Element]) -> Line | None:
    words = [_read_word(member, text) for member in members if (text := _text(member))]
    return Line(words=words, baseline=[] if element is None else _baseline(element)) if words else None


def _read_word(element: Element, text: str) -> Word:
    box = _box(element)
    if box is None:
        raise InputError(f"the word {text!r} on line {element.sourceline} has no bbox")
    percent = _numbers(element, "x_wconf")
    confidence = {"text": min(max(percent[0] / 100, 0), 1)} if percent else {}
    return Word(text=text, box=box, confidence=confidence)


def _baseline(line: Element) -> list[tuple[int, int]]:
    """hOCR gives a slope, and an offset from the bottom left corner of the line's box."""
    box, coefficients = _box(line), _numbers(line, "baseline")
    if box is None or len(coefficients) != 2 or any(_numbers(line, "textangle")):
        return []
    (left, _, right, bottom), (slope, offset) = box, coefficients
    return [(x, round(bottom + offset + slope * (x - left))) for x in (left, right)]


def _text(element: Element) -> str:
    return " ".join(_raw_text(element).split())


def _raw_text(element: Element) -> str:
    """Tesseract may put each letter in a span of its own, with white space between, and add rejected readings."""
    letters = [child for child in element if "ocrx_cinfo" in _classes(child) and not _is_rejected(child)]
    if letters:
        return "".join(map(_text, letters))
    rest = (("" if _is_rejected(child) else _raw_text(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(rest)


def _is_rejected(element: Element) -> bool:
    is_choice = element.get("id", "").startswith(("lstm_choices", "timestep", "symbol"))
    return is_choice or (element.tag == "del" and "alt" in _classes(element))


def _box(element: Element) -> Box | None:
    numbers = _numbers(element, "bbox")
    if len(numbers) != 4:
        return None
    x0, y0, x1, y1 = map(round, numbers)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _numbers(element: Element, name: str) -> list[float]:
    """The values of a property in `title`. Early kraken separates properties with commas, not semicolons."""
    title = re.sub(r'"[^"]*"', "", element.get("title", ""))
    found = re.search(rf"(?:^|[;,])\s*{name}((?:\s+{NUMBER})+)", title)
    return [float(number) for number in found[1].split()] if found else []


def _classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def _find(element: Element, classes: set[str]) -> Iterator[Element]:
    return (descendant for descendant in element.iterdescendants("*") if classes & _classes(descendant))


def _enclosing(element: Element, classes: set[str], otherwise: Element | None = None) -> Element | None:
    return next((ancestor for ancestor in element.iterancestors() if classes & _classes(ancestor)), otherwise)
