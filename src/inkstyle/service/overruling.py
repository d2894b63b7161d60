"""A style that the user's OCR file states is kept when the file is written again, so a correction must remove it."""

import re
from collections.abc import Callable
from importlib import import_module

from lxml import etree

from inkstyle.formats.hocr.read import is_rejected
from inkstyle.formats.keeping import as_file
from inkstyle.formats.markup import Element, Keys, decode, name_of, parse_markup

_STYLE_TAGS = {"b", "strong", "i", "em", "u", "s", "strike", "del", "sup", "sub"}
_FONT_PROPERTY = re.compile(r';\s*x_(?:font|fsize)\s(?:"[^"]*"|[^;])*')


def without_styles(data: bytes, pages: list[tuple[int, set[str]]]) -> bytes:
    """`pages` has the number of each page of the result, and the ids of its corrected words."""
    if not (text := decode(data)).lstrip().startswith("<"):
        return data
    root = parse_markup(text)
    for name, (id_attribute, unstyle) in _FORMATS.items():
        reader = import_module(f"inkstyle.formats.{name}.read")
        elements = reader.pages_in(root)
        for index, (number, ids) in enumerate(pages):
            position = index if len(elements) == len(pages) else number - 1
            if ids and 0 <= position < len(elements):
                reader.read_page(elements[position], keys := Keys(id_attribute))
                for id in ids:
                    for element in keys.elements.get(id.partition("/")[0], []):
                        unstyle(element)
    etree.strip_tags(root, "unstyled")
    if isinstance(root.getroottree().parser, etree.HTMLParser):
        return etree.tostring(root.getroottree(), method="html")  # ASCII, which suits whatever charset it declares
    return as_file(root)


def _unstyle_hocr(word: Element) -> None:
    for element in [*word.iter("*"), *word.iterancestors()]:
        if name_of(element) in _STYLE_TAGS and not is_rejected(element) and not element.get("title"):
            element.tag = "unstyled"
    for element in word.iter("*"):
        element.attrib.pop("style", "")
    word.set("title", _FONT_PROPERTY.sub("", ";" + word.get("title", "")).lstrip("; "))


def _unstyle_alto(string: Element) -> None:
    for name in ("STYLE", "STYLEREFS"):
        string.attrib.pop(name, "")
    if tags := [tag for tag in str(string.attrib.pop("TAGREFS", "")).split() if not tag.startswith("inkstyle_")]:
        string.set("TAGREFS", " ".join(tags))


def _unstyle_page(word: Element) -> None:
    etree.strip_elements(word, "{*}TextStyle", with_tail=False)


_FORMATS: dict[str, tuple[str, Callable[[Element], None]]] = {
    "hocr": ("id", _unstyle_hocr),
    "alto": ("ID", _unstyle_alto),
    "page": ("id", _unstyle_page),
}
