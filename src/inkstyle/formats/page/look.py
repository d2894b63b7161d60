"""Words, styles and boxes in PAGE's terms."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from inkstyle.document import Box, Style, Word, enclose
from inkstyle.formats.markup import Element, add, as_attributes, children, name_of
from inkstyle.formats.spans import printable
from inkstyle.formats.wordwise import is_partly_struck, letters_of

_COLORS = {
    "black": "000000",
    "white": "ffffff",
    "grey": "808080",
    "red": "d01010",
    "green": "109020",
    "blue": "1030d0",
    "yellow": "ffff30",
    "orange": "ff9000",
    "brown": "804010",
    "pink": "ffa0c0",
    "violet": "8020a0",
    "magenta": "ff00ff",
    "cyan": "00e0ff",
}
_AFTER_STYLE = ("UserDefined", "Labels")


def points(corners: Iterable[tuple[int, int]]) -> dict[str, object]:
    return {"points": " ".join(f"{max(x, 0)},{max(y, 0)}" for x, y in corners)}


def insert(
    parent: Element, child: Element, before: tuple[str, ...] = ("TextEquiv", "TextStyle", *_AFTER_STYLE)
) -> None:
    """The order of children is fixed."""
    if (later := next((each for each in parent if name_of(each) in before), None)) is not None:
        later.addprevious(child)


def add_text(parent: Element, text: str, confidence: float | None = None) -> None:
    reading = add(parent, "TextEquiv", {"conf": confidence})
    add(reading, "Unicode", text=text)
    insert(parent, reading, ("TextStyle", *_AFTER_STYLE))


@dataclass(frozen=True)
class Builder:
    """Makes elements for the release of one year."""

    year: int
    new_id: Callable[[str], str]
    place: Callable[[Box], Box]

    def add(self, parent: Element, name: str, box: Box, attributes: dict[str, object] | None = None) -> Element:
        element = add(parent, name, {"id": self.new_id(name.lower()), **(attributes or {})})
        x0, y0, x1, y1 = self.place(box)
        add(element, "Coords", points([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]))
        insert(parent, element)
        return element

    def add_line(self, region: Element, words: list[Word], baseline: list[tuple[int, int]]) -> None:
        line = self.add(region, "TextLine", enclose([word.box for word in words]))
        if len(baseline) > 1:
            add(line, "Baseline", points(baseline))
        for word in words:
            self.add_word(line, word)
        add_text(line, " ".join(word.text for word in words))

    def add_word(self, line: Element, word: Word) -> None:
        element = self.add(
            line, "Word", word.box, {"production": "handwritten-cursive" if word.style.handwritten else None}
        )
        add_text(element, word.text, word.confidence.get("text"))
        self.style_word(element, word)

    def style_word(self, element: Element, word: Word) -> None:
        """Only glyphs can carry a style that changes inside a word."""
        style = self._add_style(element, word.style)
        if is_partly_struck(word) and not word.style.strike:
            style.attrib.pop("strikethrough", "")  # false would pass the whole word as current
        if not word.runs:
            return
        letters, glyphs = letters_of(word), children(element, "Glyph")
        if not glyphs:
            glyphs = [self.add(element, "Glyph", letter.box) for letter in letters]
            for glyph, letter in zip(glyphs, letters, strict=True):
                add_text(glyph, letter.text)
        for index, glyph in enumerate(glyphs):  # the user's may be fewer, where there are ligatures
            self._add_style(glyph, letters[index * len(letters) // len(glyphs)].style)

    def _add_style(self, element: Element, style: Style) -> Element:
        """What the file already says holds, except that struck text is never left as current."""
        if not children(element, "TextStyle"):
            insert(element, add(element, "TextStyle"), _AFTER_STYLE)
        target = children(element, "TextStyle")[0]
        target.attrib.update(as_attributes(self._attributes(style)) | dict(target.items()))
        if style.strike:
            target.set("strikethrough", "true")
        return target

    def _attributes(self, style: Style) -> dict[str, object]:
        underline = ("doubleLine" if style.double_underline else "singleLine") if style.underline else None
        return {
            "fontFamily": printable(style.font or "") or None,
            "serif": {"serif": True, "sans": False}.get(style.font_class or ""),
            "monospace": style.font_class and style.font_class == "mono",
            "fontSize": f"{style.size:g}" if style.size else None,
            "textColour": _color_name(style.color),
            "textColourRgb": _rgb(style.color) if self.year >= 2018 else None,
            "bgColour": _color_name(style.background),
            "bgColourRgb": _rgb(style.background) if self.year >= 2018 else None,
            "bold": style.bold,
            "italic": style.italic,
            "underlined": style.underline,
            "underlineStyle": underline if self.year >= 2019 else None,
            "subscript": style.script == "sub",
            "superscript": style.script == "super",
            "strikethrough": style.strike,
            "smallCaps": style.small_caps,
        }


def _rgb(color: str) -> int:
    """Red is the lowest byte."""
    return int.from_bytes(bytes.fromhex(color[1:]), "little")


def _color_name(color: str) -> str:
    return min(_COLORS, key=lambda name: math.dist(bytes.fromhex(color[1:]), bytes.fromhex(_COLORS[name])))
