"""The faces in font files, folders and PDFs."""

import io
import logging
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fontTools.ttLib import TTCollection, TTFont
from PIL import ImageFont

from inkstyle.document import FontClass
from inkstyle.errors import InputError
from inkstyle.fonts.licences import licence_of

FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2")
MAX_FONT_BYTES = 256 << 20
_PANOSE_CLASSES: dict[int, FontClass] = {3: "script", 4: "display"}
_STANDARD_WEIGHTS = {300: "Light", 400: "", 700: "Bold"}


@dataclass(frozen=True)
class FontFace:
    family: str
    style: str
    data: bytes
    characters: frozenset[str]
    index: int = 0
    """In a collection."""
    axes: tuple[float, ...] = ()
    """Of an instance of a variable font."""
    licence: str | None = None
    font_class: FontClass | None = None
    """Where the file states it."""

    def sized(self, em: int) -> ImageFont.FreeTypeFont:
        font = ImageFont.truetype(io.BytesIO(self.data), em, self.index, layout_engine=ImageFont.Layout.BASIC)
        if self.axes:
            font.set_variation_by_axes(list(self.axes))
        return font


def system_font_folders() -> list[Path]:
    if sys.platform == "win32":
        folders = ["%WINDIR%/Fonts", "%LOCALAPPDATA%/Microsoft/Windows/Fonts"]
    elif sys.platform == "darwin":
        folders = ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"]
    else:
        folders = ["/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"]
    return list(filter(Path.is_dir, (Path(os.path.expandvars(folder)).expanduser() for folder in folders)))


def font_files(path: Path) -> list[Path]:
    """`path` itself, or the font files under it."""
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*") if file.suffix.lower() in FONT_SUFFIXES and file.is_file())
    return sorted(file for file in found if not file.name.startswith("._"))  # macOS leaves those beside real files


def _instances(font: TTFont) -> dict[str, tuple[float, ...]]:
    """Each style's name and its place on the axes, if it has any."""
    style = font["name"].getBestSubFamilyName() or "Regular"
    if "fvar" not in font:
        return {style: ()}
    axes = font["fvar"].axes
    named = {
        name: tuple(instance.coordinates[axis.axisTag] for axis in axes)
        for instance in font["fvar"].instances
        if (name := font["name"].getDebugName(instance.subfamilyNameID))
    }
    by_weight = {
        style_name(name, "Italic" in style): tuple(weight if each is axis else each.defaultValue for each in axes)
        for axis in axes
        for weight, name in _STANDARD_WEIGHTS.items()
        if axis.axisTag == "wght" and axis.minValue <= weight <= axis.maxValue
    }
    return named or by_weight or {style: ()}


def _faces_in(data: bytes) -> Iterator[FontFace]:
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    file = io.BytesIO(data)
    for index, font in enumerate(TTCollection(file, lazy=True) if data[:4] == b"ttcf" else [TTFont(file, lazy=True)]):
        names = font["name"]
        family = (names.getDebugName(16) or names.getDebugName(1)).strip()
        characters = frozenset(map(chr, font.getBestCmap() or ()))
        stated = _PANOSE_CLASSES.get(font["OS/2"].panose.bFamilyType) if "OS/2" in font else None
        for style, axes in _instances(font).items():
            yield FontFace(family, style, data, characters, index, axes, licence_of(font), stated)


def read_faces(path: Path) -> list[FontFace]:
    """The faces of a font file or of a born-digital PDF. The content decides which it is."""
    from inkstyle.fonts.from_pdf import collect_outlines
    from inkstyle.pages.pdf import is_pdf

    try:
        if path.stat().st_size > MAX_FONT_BYTES:
            raise InputError(f"{path}: the file is over the limit of {MAX_FONT_BYTES >> 20} MiB")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    files = [outlines.to_font_file() for outlines in collect_outlines([path])] if is_pdf(data) else [data]
    if not files:
        raise InputError(f"{path}: the PDF embeds no named fonts; a scan has none")
    try:
        return [face for file in files for face in _faces_in(file)]
    except Exception as error:  # fontTools raises every kind of error on a malformed table
        raise InputError(f"{path}: not a font, or a corrupt one") from error


def style_name(weight: str, italic: bool) -> str:
    return f"{weight} {'Italic' if italic else ''}".strip() or "Regular"
