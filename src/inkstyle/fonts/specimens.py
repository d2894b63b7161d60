"""A face's specimen: a few lines of text in it, which is all that Inkstyle keeps of a font."""

import io
import unicodedata
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkstyle.document import FontClass
from inkstyle.errors import InputError
from inkstyle.lines.strips import Course, Pixels

if TYPE_CHECKING:  # reading needs no fontTools
    from inkstyle.fonts.files import FontFace

EM, PITCH, BASELINE, MARGIN = 48, 96, 64, 48  # stored specimens depend on these
_FINER = 3  # it is drawn this much larger, so that hinting does not bend its proportions

_TEXTS = {
    "text": (
        "The quiet harbour village was just waking, by a frozen",
        "stream; people often expect their good deeds in return.",
    ),
    "capitals": ("GREAT QUICK BROWN SHIPS JUMP FOXY VALED",),
    "figures": ("1,024.75 (386) 90% 2019 $57",),
    "cyrillic": ("Южный ветер принёс тёплые дожди в наш большой город",),
    "greek": ("Η ζωή στο μικρό χωριό κυλά δίχως βιασύνη και φόβο",),
    "chinese": ("我们的国家在这个时代发展经济，人民生活水平不断提高",),
    "japanese": ("この町では、春になると静かな川のそばに桜が咲きます",),
}
_LEAST_SHARE, _FEWEST_LETTERS = 0.4, 5  # of a text that a face must cover, and of different letters


@dataclass(frozen=True)
class Specimen:
    pixels: Pixels
    """Grey, with a line every `PITCH` rows."""
    kinds: list[str]
    """Of each line. The lines of one kind make one prototype."""

    @property
    def courses(self) -> list[Course]:
        courses = []
        for number, row in enumerate(np.split(self.pixels, len(self.kinds))):
            x, y = np.flatnonzero(row.min(0) < 255)[[0, -1]], number * PITCH + BASELINE
            courses.append(Course(np.array([[x[0], y], [x[1] + 1, y]], np.float32), EM))
        return courses

    def to_png(self) -> bytes:
        Image.fromarray(self.pixels).save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    @staticmethod
    def from_png(data: bytes, kinds: list[str]) -> Specimen:
        return Specimen(np.asarray(Image.open(io.BytesIO(data))), kinds)


def _lines_for(characters: frozenset[str]) -> list[tuple[str, str]]:
    lines = []
    for kind, texts in _TEXTS.items():
        for text in texts:
            kept = [sign for sign in text if sign in characters or sign == " "]
            wanted, covered = ([sign for sign in signs if sign.isalnum()] for signs in (text, kept))
            if len(covered) >= _LEAST_SHARE * len(wanted):
                lines.append((kind, " ".join("".join(kept).split())))
    if not {kind for kind, _ in lines} - {"figures"}:
        letters = sorted(sign for sign in characters if unicodedata.category(sign) in ("Ll", "Lu", "Lo"))[:40]
        words = ("".join(letters[start : start + 5]) for start in range(0, len(letters), 5))
        return [("other", " ".join(words))] if len(letters) >= _FEWEST_LETTERS else []
    return lines


def _draw(font: ImageFont.FreeTypeFont, text: str) -> Pixels:
    width = min(round(font.getlength(text) / _FINER), 60 * EM) + 2 * MARGIN
    row = Image.new("L", (_FINER * width, _FINER * PITCH), 255)
    ImageDraw.Draw(row).text((_FINER * MARGIN, _FINER * BASELINE), text, 0, font, anchor="ls")
    return np.asarray(row.reduce(_FINER))


def draw_specimen(face: FontFace) -> Specimen:
    return draw_lines(face, _lines_for(face.characters))


def draw_lines(face: FontFace, lines: list[tuple[str, str]]) -> Specimen:
    """Each line is a kind and a text."""
    try:
        font = face.sized(_FINER * EM)
        rows = [(kind, row) for kind, text in lines if (row := _draw(font, text)).min() < 128]
    except (OSError, ValueError) as error:
        raise InputError(f"{face.family} {face.style} cannot be drawn ({error})") from error
    if not rows:
        raise InputError(f"{face.family} {face.style} has no letters")
    width = max(row.shape[1] for _, row in rows)
    padded = [np.pad(row, ((0, 0), (0, width - row.shape[1])), constant_values=255) for _, row in rows]
    return Specimen(np.vstack(padded), [kind for kind, _ in rows])


def stated_class(face: FontFace) -> FontClass | None:
    font = face.sized(EM)
    fixed = {"i", "m"} <= face.characters and font.getlength("i") == font.getlength("m")
    return "mono" if fixed and "的" not in face.characters else face.font_class
