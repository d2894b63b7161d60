"""Reading PAGE, in any of its releases."""

from collections.abc import Iterator
from typing import Literal

from inkstyle.formats.markup import Element, Keys, children, name_of, number_in
from inkstyle.formats.pieces import GivenPage, Piece, Point, bounds, in_pairs, line_of, page_size, to_numbers

_REGIONS = ("{*}TextRegion", "{*}TableCell")  # the cells are Transkribus's


def pages_in(root: Element) -> list[Element]:
    return children(root, "Page") if name_of(root) == "PcGts" else []


def read_page(page: Element, keys: Keys | None = None) -> GivenPage:
    lines = [line for line in _lines(page, keys or Keys("id")) if line]
    return GivenPage(lines, page_size(number_in(page, "imageWidth"), number_in(page, "imageHeight")))


def _lines(page: Element, keys: Keys) -> Iterator[list[Piece]]:
    for region in page.iter(*_REGIONS):
        lines = children(region, "TextLine")
        if not any(map(text_of, lines)) and text_of(region).strip() and region.find(".//{*}Word") is None:
            lines = []  # only the region was transcribed
        if not lines and next(region.iterdescendants(*_REGIONS), None) is None:
            yield line_of(_piece(region, "region", keys), [])
        for line in lines:
            words = [_piece(word, "word", keys) for word in children(line, "Word")]
            yield line_of(_piece(line, "line", keys), words)


def _piece(element: Element, level: Literal["word", "line", "region"], keys: Keys) -> Piece:
    outline, reading = _outline(element), main_reading(element)
    confidence = None if reading is None else number_in(reading, "conf")
    return Piece(text_of(element), bounds(outline), level, keys.add(element), confidence, outline)


def main_reading(element: Element) -> Element | None:
    """Of several TextEquiv, the one with the lowest index."""
    return min(children(element, "TextEquiv"), key=lambda reading: number_in(reading, "index") or 0, default=None)


def text_of(element: Element) -> str:
    reading = main_reading(element)
    text = "" if reading is None else reading.findtext("{*}Unicode") or reading.findtext("{*}PlainText") or ""
    return text or "".join(map(text_of, children(element, "Glyph")))


def _outline(element: Element) -> list[Point]:
    """Before 2013, each point was an element."""
    coords = element.find("{*}Coords")
    if coords is None:
        return []
    points = coords.get("points") or " ".join(f"{each.get('x')} {each.get('y')}" for each in children(coords, "Point"))
    return in_pairs(to_numbers(points))
