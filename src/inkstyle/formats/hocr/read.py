"""Reading hOCR, as Tesseract, kraken, OCRopus and others write it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from inkstyle.formats.markup import Element, Keys, name_of
from inkstyle.formats.pieces import NOWHERE, GivenPage, Piece, Rect, in_pairs, line_of, page_size, to_numbers

LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
WORDS = {"ocrx_word", "ocr_word"}
REGIONS = {"ocr_par", "ocr_carea", "ocrx_block"}
_PLACED = LINES | WORDS | REGIONS
_QUOTED = re.compile(r'"[^"]*"')


def pages_in(root: Element) -> list[Element]:
    return list(_outermost([root], {"ocr_page"}))


def read_page(page: Element, keys: Keys | None = None) -> GivenPage:
    lines = [line for line in _lines(page, keys or Keys("id")) if line]
    _, _, width, height = box_of(page)
    return GivenPage(lines, page_size(width, height), from_bottom=_counts_from_the_bottom(page, lines))


def _lines(element: Element, keys: Keys) -> Iterator[list[Piece]]:
    """Tesseract's headers and captions are lines, but those of the specification hold lines."""
    inner = list(_outermost(element, _PLACED))
    kinds = classes(element)
    words = [_piece(child, keys) for child in inner if classes(child) & WORDS]
    if words or (not inner and kinds & _PLACED):
        text = "" if words else text_of(element)
        outline = in_pairs(_numbers(element, "poly"))
        line = Piece(text, box_of(element), "line" if kinds & LINES else "region", keys.add(element), outline=outline)
        yield line_of(line, words)
    for child in inner:
        if not classes(child) & WORDS:
            yield from _lines(child, keys)


def _piece(word: Element, keys: Keys) -> Piece:
    percent = _numbers(word, "x_wconf")
    return Piece(text_of(word), box_of(word), "word", keys.add(word), percent[0] / 100 if percent else None)


def _counts_from_the_bottom(page: Element, lines: list[list[Piece]]) -> bool:
    """OCRopus does, against the specification, but not in all of its versions."""
    head = page.getroottree().getroot().find("{*}head")
    if head is None or not any("ocropus" in meta.get("content", "").lower() for meta in head.iter("{*}meta")):
        return False
    return 2 * sum(after[0].box[1] < before[0].box[1] for before, after in pairwise(lines)) >= len(lines)


def text_of(element: Element) -> str:
    if not len(element):
        return element.text or ""
    return "".join(getattr(owner, side) or "" for owner, side in text_slots(element))


def text_slots(element: Element) -> Iterator[tuple[Element, str]]:
    """Where the chosen reading is kept, as elements with `text` or `tail`.

    Tesseract may put each letter in a span of its own, with white space between, and add rejected readings.
    """
    letters = [child for child in element if "ocrx_cinfo" in classes(child) and not is_rejected(child)]
    if any(letter.text or len(letter) for letter in letters) and not classes(element) & LINES:
        for letter in letters:
            yield from text_slots(letter)
        return
    yield element, "text"
    for child in element:
        if name_of(child) and not is_rejected(child):
            yield from text_slots(child)
        yield child, "tail"


def is_rejected(element: Element) -> bool:
    is_choice = (element.get("id") or "").startswith(("lstm_choices", "timestep", "symbol"))
    return is_choice or (name_of(element) == "del" and "alt" in classes(element))


def box_of(element: Element) -> Rect:
    numbers = _numbers(element, "bbox")
    return (numbers[0], numbers[1], numbers[2], numbers[3]) if len(numbers) == 4 else NOWHERE


def _numbers(element: Element, name: str) -> list[float]:
    title = element.get("title") or ""
    found = name in title and _property(name).search(_QUOTED.sub("", title))
    return to_numbers(found[1]) if found else []


@cache
def _property(name: str) -> re.Pattern[str]:
    """Early kraken separates properties with commas, not semicolons."""
    return re.compile(rf"(?:^|[;,])\s*{name}\s([-+\d.e\s]+)(?:$|[;,])")


def classes(element: Element) -> set[str]:
    return set((element.get("class") or "").split())


def _outermost(elements: Element | list[Element], kinds: set[str]) -> Iterator[Element]:
    for element in elements:
        if classes(element) & kinds:
            yield element
        elif len(element):
            yield from _outermost(element, kinds)
