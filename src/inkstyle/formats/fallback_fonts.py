"""What stands in for a font that is unknown, or that the reader's machine lacks."""

from typing import NamedTuple

from inkstyle.document import FontClass, Style
from inkstyle.formats.flow import printable


class Fallback(NamedTuple):
    font: str
    css_family: str
    docx_family: str


_FALLBACKS: dict[FontClass, Fallback] = {
    "serif": Fallback("Times New Roman", "serif", "roman"),
    "sans": Fallback("Arial", "sans-serif", "swiss"),
    "mono": Fallback("Courier New", "monospace", "modern"),
    "script": Fallback("Segoe Script", "cursive", "script"),
    "display": Fallback("Arial", "sans-serif", "decorative"),
}


def fallback_for(style: Style) -> Fallback:
    return _FALLBACKS[style.font_class or ("script" if style.handwritten else "serif")]


def font_name(style: Style) -> str:
    return printable(style.font or "") or fallback_for(style).font
