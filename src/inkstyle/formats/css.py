"""Styles as CSS, and spans as inline HTML."""

import re
from functools import lru_cache
from html import escape

from inkstyle.document import Style
from inkstyle.formats.fallback_fonts import fallback_for, font_stack
from inkstyle.formats.palette import WHITE
from inkstyle.formats.spans import Span


def inline(spans: list[Span], base: Style) -> str:
    return "".join(_span(span, base) for span in spans)


def _span(span: Span, base: Style) -> str:
    style = span.style
    double = ' style="text-decoration-style:double"'
    html = escape(span.text, quote=False)
    for present, tag, attributes in (
        (style.script == "super", "sup", ""),
        (style.script == "sub", "sub", ""),
        (style.italic, "i", ""),
        (style.bold, "b", ""),
        (style.underline, "u", double * style.double_underline),
        (style.strike, "del", double * style.double_strike),
    ):
        if present:
            html = f"<{tag}{attributes}>{html}</{tag}>"
    css = differences(style, base)
    return f"<span{style_attribute(css)}>{html}</span>" if css else html


@lru_cache(maxsize=1024)
def css_of(style: Style) -> dict[str, str]:
    families = [*map(_css_string, font_stack(style)), fallback_for(style).css_family]
    css = {"font-family": ",".join(families), "color": style.color}
    if style.size:
        css["font-size"] = points(style.size)
    if style.background != WHITE:
        css["background"] = style.background
    if style.small_caps:
        css["font-variant"] = "small-caps"
    return css


def differences(style: Style, inherited: Style) -> dict[str, str]:
    known = css_of(inherited)
    return {name: value for name, value in css_of(style).items() if known.get(name) != value}


def _css_string(text: str) -> str:
    return "'" + re.sub(r"[^\w -]", lambda match: f"\\{ord(match[0]):06x} ", text) + "'"


def tracks(lefts: list[float], right: float) -> dict[str, str]:
    widths = [max(end - start, 0) for start, end in zip(lefts, [*lefts[1:], right], strict=True)]
    return {"grid-template-columns": points(*widths)}


def points(*lengths: float) -> str:
    return " ".join(f"{round(length, 1):g}pt" for length in lengths)


def style_attribute(css: dict[str, str]) -> str:
    """The values hold nothing that needs escaping: font names have been through `_css_string`."""
    return ' style="' + ";".join(f"{name}:{value}" for name, value in css.items()) + '"'
