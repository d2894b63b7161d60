"""What stands in for a font that is unknown, or that the reader's machine lacks."""

from typing import NamedTuple

from inkstyle.clones import STAND_INS
from inkstyle.document import FontClass, Style
from inkstyle.formats.spans import printable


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
_CLONES_NAMED = 2
# fmt: off
_WIDELY_FOUND = frozenset({
    "Arial", "Arial Narrow", "Helvetica", "Times New Roman", "Courier New", "Calibri", "Cambria", "Georgia", "Verdana",
    "Liberation Mono", "DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono",
})
"""Wherever LibreOffice runs, it has these or substitutes a font of about their widths."""
# fmt: on


def fallback_for(style: Style) -> Fallback:
    return _FALLBACKS[style.font_class or ("script" if style.handwritten else "serif")]


def font_name(style: Style) -> str:
    return printable(style.font or "") or fallback_for(style).font


def font_stack(style: Style) -> list[str]:
    """The font, its clones, and the font of its class."""
    name = font_name(style)
    return list(dict.fromkeys([name, *STAND_INS.get(name, ())[:_CLONES_NAMED], fallback_for(style).font]))


def safe_font_name(style: Style) -> str:
    """For a program that cannot be told what to substitute."""
    return font_name(style) if font_name(style) in _WIDELY_FOUND else fallback_for(style).font
