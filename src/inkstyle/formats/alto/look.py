"""Styles and boxes in ALTO's terms."""

from functools import lru_cache
from typing import NamedTuple

from inkstyle.document import Box, Style
from inkstyle.formats.spans import printable


class Look(NamedTuple):
    """The attributes of a TextStyle."""

    FONTFAMILY: str | None
    FONTTYPE: str | None
    FONTWIDTH: str | None
    FONTSIZE: str | None
    FONTCOLOR: str
    FONTSTYLE: str | None


@lru_cache(maxsize=1024)
def look_of(style: Style) -> Look:
    flags = {
        "bold": style.bold,
        "italics": style.italic,
        "underline": style.underline,
        "strikethrough": style.strike,
        "superscript": style.script == "super",
        "subscript": style.script == "sub",
        "smallcaps": style.small_caps,
    }
    return Look(
        printable(style.font or "") or None,
        {"serif": "serif", "sans": "sans-serif"}.get(style.font_class or ""),
        style.font_class and ("fixed" if style.font_class == "mono" else "proportional"),
        f"{style.size:g}" if style.size else None,
        style.color[1:].upper(),
        " ".join(name for name, on in flags.items() if on) or None,  # an empty list is invalid
    )


def position(box: Box) -> dict[str, object]:
    x0, y0, x1, y1 = box
    return {"HPOS": x0, "VPOS": y0, "WIDTH": x1 - x0, "HEIGHT": y1 - y0}
