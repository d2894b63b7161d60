"""Glyph bitmaps, rendered large and scaled down so that hinting does not bend their proportions."""

from functools import lru_cache
from math import ceil, floor
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageFont

_MASTER_EM = 132


class Glyph(NamedTuple):
    """A bitmap, its offset from the pen on the baseline, and the pen's advance. Lengths are in pixels."""

    mask: Image.Image
    left: int
    top: int
    advance: float


@lru_cache(maxsize=3000)
def _font(path: str) -> tuple[ImageFont.FreeTypeFont, bytes]:
    font = ImageFont.truetype(path, _MASTER_EM, layout_engine=ImageFont.Layout.BASIC)
    return font, _to_bytes(font.getmask("\U0010fffd"))


def _to_bytes(mask: Any) -> bytes:
    return Image.Image()._new(mask).tobytes()


@lru_cache(maxsize=100)
def _small_font(path: str, em: int) -> ImageFont.FreeTypeFont:
    return _font(path)[0].font_variant(size=em)


def _hinted(path: str, character: str, em: int, advance: float) -> Glyph | None:
    try:
        mask, (left, top) = _small_font(path, em).getmask2(character, "L", anchor="ls")
    except OSError:  # a broken hinting program
        return None
    return Glyph(Image.frombytes("L", mask.size, _to_bytes(mask)), left, top, advance) if all(mask.size) else None


@lru_cache(maxsize=150_000)
def render_glyph(
    path: str, character: str, em: int, embolden: int = 0, slant: float = 0.0, hinted: bool = False
) -> Glyph | None:
    """The glyph, with steps of false bold or a false slant if asked for; None where the font lacks it.

    A `hinted` one is fitted to the pixel grid, as on many screens.
    """
    font, missing = _font(path)
    try:
        mask, (left, top) = font.getmask2(character, "L", anchor="ls")
    except OSError:  # a broken outline
        return None
    data = _to_bytes(mask)
    if not data or data == missing:
        return None
    master: np.ndarray = np.frombuffer(data, np.uint8).reshape(mask.size[::-1])
    advance = font.getlength(character)
    if hinted and not embolden and not slant:
        return _hinted(path, character, em, advance * em / _MASTER_EM)
    for _ in range(embolden):
        master = cv2.dilate(np.pad(master, 2), np.ones((3, 5), np.uint8))
        left, top, advance = left - 1, top - 2, advance + 2
    if slant:
        height, width = master.shape
        shear = np.array([[1, -slant, slant * height], [0, 1, 0]])
        master = cv2.warpAffine(master, shear, (width + ceil(slant * height), height))
        left -= round(slant * (top + height))

    scale = em / _MASTER_EM
    height, width = master.shape
    x0, y0 = floor(left * scale), floor(top * scale)
    x1, y1 = ceil((left + width) * scale), ceil((top + height) * scale)
    pad = ceil(1 / scale) + 1
    padded = Image.fromarray(cv2.copyMakeBorder(master, pad, pad, pad, pad, cv2.BORDER_CONSTANT, value=0))
    source = x0 / scale - left + pad, y0 / scale - top + pad, x1 / scale - left + pad, y1 / scale - top + pad
    return Glyph(padded.resize((x1 - x0, y1 - y0), Image.Resampling.HAMMING, source), x0, y0, advance * scale)


@lru_cache(maxsize=3000)
def space_width(path: str) -> float:
    """In ems."""
    return min(max(_font(path)[0].getlength(" ") / _MASTER_EM, 0.2), 0.62)
