"""Styles and boxes in hOCR's terms."""

import re
from collections.abc import Mapping
from functools import lru_cache

from inkstyle.document import Box, Run, Style, Word
from inkstyle.formats.markup import Element, add
from inkstyle.formats.palette import WHITE
from inkstyle.formats.spans import printable

_GENERIC = {"serif": "serif", "sans": "sans-serif", "mono": "monospace", "script": "cursive", "display": "fantasy"}


def bbox(box: Box) -> str:
    return "bbox " + " ".join(str(max(number, 0)) for number in box)


def font_properties(style: Style) -> dict[str, str]:
    """For a `title`. Its size is a whole number, and the exact one is in the CSS."""
    font = {"x_font": f'"{name}"'} if (name := _font_name(style)) else {}
    return font | ({"x_fsize": str(round(style.size))} if style.size else {})


def word_css(word: Word) -> str:
    """A run cannot undo its word's underline or strike, so a word with runs leaves the flags to them."""
    return _font_css(word.style) if word.runs else _css(word.style)


def add_word(parent: Element, word: Word, box: Box, id: str | None) -> Element:
    """An `ocrx_word` with no text yet."""
    properties = {"x_wconf": str(round(100 * word.confidence["text"]))} if "text" in word.confidence else {}
    title = "; ".join([bbox(box), *map(" ".join, (properties | font_properties(word.style)).items())])
    return add(parent, "span", {"class": "ocrx_word", "id": id, "title": title, "style": word_css(word)})


def add_text(parent: Element, text: str, run: Run, box: Box | None, present: frozenset[str] = frozenset()) -> None:
    """Append `text` in the tags of the run's style, but for those `present`. Only part of a word has a `box`."""
    inner = parent
    if box:
        inner = add(inner, "span", {"class": "ocrx_cinfo", "title": bbox(box), "style": _css(run.style)})
    for tag in tags_of(run.style):
        if tag not in present:
            inner = add(inner, tag)
    append_text(inner, text)


def append_text(parent: Element, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text


def tags_of(style: Style) -> list[str]:
    flags = {"strong": style.bold, "em": style.italic, "u": style.underline, "s": style.strike}
    return [tag for tag, on in (flags | {"sup": style.script == "super", "sub": style.script == "sub"}).items() if on]


def _font_name(style: Style) -> str:
    return printable(re.sub(r"""["';\\<>{}]""", "", style.font or ""))


@lru_cache(maxsize=1024)
def _font_css(style: Style) -> str:
    families = [f"'{name}'"] if (name := _font_name(style)) else []
    families += [_GENERIC[style.font_class]] if style.font_class else []
    declarations = {
        "font-family": ",".join(families),
        "font-size": style.size and f"{style.size:g}pt",
        "color": style.color,
    }
    return _declared(declarations)


@lru_cache(maxsize=1024)
def _css(style: Style) -> str:
    rules = ["underline"] * style.underline + ["line-through"] * style.strike
    declarations = {
        "background-color": style.background != WHITE and style.background,
        "font-weight": style.bold and "bold",
        "font-style": style.italic and "italic",
        "font-variant": style.small_caps and "small-caps",
        "text-decoration": " ".join(rules),
        "text-decoration-style": (style.double_underline or style.double_strike) and "double",
    }
    return ";".join(filter(None, (_font_css(style), _declared(declarations))))


def _declared(declarations: Mapping[str, object]) -> str:
    return ";".join(f"{name}:{value}" for name, value in declarations.items() if value)
