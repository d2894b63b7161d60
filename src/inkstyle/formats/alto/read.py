"""Reading ALTO 1 to 4."""

from collections.abc import Iterator

from inkstyle.errors import InputError
from inkstyle.formats.markup import Element, Keys, children, name_of, number_in
from inkstyle.formats.pieces import (
    NOWHERE,
    GivenPage,
    Piece,
    Point,
    Rect,
    hull,
    in_pairs,
    line_of,
    page_size,
    to_numbers,
)

SOFTWARE = "Inkstyle"
_UNITS_PER_INCH = {"pixel": None, "mm10": 254, "inch1200": 1200}


def pages_in(root: Element) -> list[Element]:
    return root.findall("{*}Layout/{*}Page") if name_of(root).lower() == "alto" else []


def read_page(page: Element, keys: Keys | None = None) -> GivenPage:
    root = page.getroottree().getroot()
    unit = (root.findtext("{*}Description/{*}MeasurementUnit") or "pixel").strip().lower()
    if unit not in _UNITS_PER_INCH:
        raise InputError(f"the MeasurementUnit {unit[:40]!r} is none of {', '.join(_UNITS_PER_INCH)}")
    is_ours = root.findtext("{*}Description//{*}softwareName") == SOFTWARE
    widest_joint = float("inf") if is_ours else 0.1 if page.find(".//{*}SP") is not None else None
    lines = [line for line in _lines(page, keys or Keys("ID"), widest_joint) if line]
    if all(len(line) == 1 for line in lines) and any(len(line[0].labels) > 1 for line in lines):
        lines = [[piece._replace(level="line") if piece.level == "word" else piece] for (piece,) in lines]
    size = page_size(number_in(page, "WIDTH"), number_in(page, "HEIGHT"))
    return GivenPage(lines, size, units_per_inch=_UNITS_PER_INCH[unit])


def _lines(page: Element, keys: Keys, widest_joint: float | None) -> Iterator[list[Piece]]:
    for block in page.iter("{*}TextBlock"):
        if not (lines := children(block, "TextLine")):
            yield line_of(Piece("", box_of(block), "region", keys.add(block), outline=_outline(block)), [])
        for line in lines:
            whole = Piece("", box_of(line), "line", keys.add(line), outline=_outline(line))
            words = [_word(strings, keys) for strings in _strings_by_word(line, widest_joint)]
            if len(words) == 1 and words[0].box == whole.box:  # eScriptorium puts a whole line in one String
                words = [words[0]._replace(outline=whole.outline)]
            yield line_of(whole, words)


def _strings_by_word(line: Element, widest_joint: float | None) -> list[list[Element]]:
    """A word is split into Strings with no SP between where its style changes. Not all files have SP, though."""
    words: list[list[Element]] = []
    previous = ""
    for element in line.iterchildren("{*}String", "{*}SP", "{*}HYP"):
        name = name_of(element)
        if words and (name == "HYP" or (name == previous == "String" and _touch(words[-1][-1], element, widest_joint))):
            words[-1].append(element)
        elif name == "String":
            words.append([element])
        previous = name
    return words


def _touch(first: Element, second: Element, widest_joint: float | None) -> bool:
    if widest_joint is None:
        return False
    one, other = box_of(first), box_of(second)
    height = max(one[3] - one[1], other[3] - other[1], 1)
    return NOWHERE not in (one, other) and abs(other[0] - one[2]) <= widest_joint * height


def _word(elements: list[Element], keys: Keys) -> Piece:
    box = box_of(elements[0])
    if box != NOWHERE and len(elements) > 1:
        box = hull(box_of(element, box[3]) for element in elements)
    return Piece("".join(map(text_of, elements)), box, "word", keys.add(*elements), number_in(elements[0], "WC"))


def text_of(element: Element) -> str:
    """What is printed: for half of a hyphenated word that is CONTENT, and not SUBS_CONTENT."""
    text = element.get("CONTENT", "")
    if name_of(element) != "HYP":
        return text
    previous = element.getprevious()
    if previous is not None and (previous.get("CONTENT") or "").endswith(("-", "¬", "⸗", "\u00ad")):
        return ""
    return text if len(text) == 1 and text.isprintable() else "-"


def box_of(element: Element, bottom: float | None = None) -> Rect:
    """A HYP has no HEIGHT before ALTO 3, and then takes its word's `bottom`."""
    x, y, width, height = (number_in(element, name) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    if height is None and bottom is not None:
        y, height = bottom, 0
    if x is None or y is None or width is None or height is None:
        return hull((*point, *point) for point in _outline(element))
    return x, y, x + width, y + height


def _outline(element: Element) -> list[Point]:
    polygon = element.find("{*}Shape/{*}Polygon")
    return [] if polygon is None else in_pairs(to_numbers(polygon.get("POINTS", "").replace("(", "").replace(")", "")))
