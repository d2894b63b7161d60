"""Every letter of some fonts as a small square, and lines of text set from such squares."""

import string
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from inkstyle.errors import InputError
from inkstyle.fonts.files import FontFace, font_files, read_faces
from inkstyle.lines.strips import BASELINE, EM, HEIGHT, Floats, Pixels
from inkstyle.training.progress import tracked

ZOOM = 2  # beside a strip, so that a sample which is cut from a picture has the size of these letters
SIDE = ZOOM * HEIGHT
SPACE = 0.27 * ZOOM * EM
REQUIRED = string.ascii_letters + string.digits
CHARACTERS = REQUIRED + string.punctuation + "".join(filter(str.isalpha, map(chr, range(0xC0, 0x100))))
MOST_FACES = 4000  # each takes 0.6 MB of memory
_FINER = 2  # drawn larger and scaled down, so that hinting does not bend the letters


@dataclass(frozen=True)
class GlyphSet:
    """One face. Ink is bright, and the middle of a letter's advance is the middle of its square."""

    family: str
    style: str
    squares: Pixels
    advances: Floats
    """In pixels; 0 where the face lacks the character."""


def glyph_set(face: FontFace) -> GlyphSet | None:
    """None for a face without the Latin letters and the digits."""
    squares, advances = np.zeros((len(CHARACTERS), SIDE, SIDE), np.uint8), np.zeros(len(CHARACTERS), np.float32)
    try:
        font = face.sized(round(_FINER * ZOOM * EM))
        for index, character in enumerate(CHARACTERS):
            if character in face.characters:
                sheet = Image.new("L", (_FINER * SIDE,) * 2)
                ImageDraw.Draw(sheet).text((_FINER * SIDE / 2, _FINER * ZOOM * BASELINE), character, 255, font, "ms")
                squares[index] = np.asarray(sheet.reduce(_FINER))
                advances[index] = font.getlength(character) / _FINER * squares[index].any()
    except OSError:  # a broken outline
        return None
    return GlyphSet(face.family, face.style, squares, advances) if advances[: len(REQUIRED)].all() else None


def _faces(files: Iterable[Path]) -> Iterable[FontFace]:
    for file in files:
        try:
            yield from read_faces(file)
        except InputError as error:
            print(f"Left out: {error}", file=sys.stderr)


def glyph_sets(folder: Path) -> list[GlyphSet]:
    if len(files := font_files(folder)) > MOST_FACES:
        raise InputError(f"{folder}: it has {len(files)} font files, and the limit is {MOST_FACES}")
    return list(filter(None, map(glyph_set, _faces(tracked(files, "Drawing the letters")))))


def most_ordinary(sets: Sequence[GlyphSet]) -> GlyphSet:
    """Of those with the most characters, the nearest to the mean of all."""
    mean = np.asarray(sum(each.squares[: len(REQUIRED)] / np.float32(len(sets)) for each in sets))
    return min(
        sets, key=lambda each: (-np.count_nonzero(each.advances), abs(each.squares[: len(REQUIRED)] - mean).sum())
    )


def typeset(squares: Iterable[Pixels], advances: Sequence[float]) -> Pixels:
    """A line, with half a square of margin at each end."""
    line, pen = np.zeros((SIDE, round(sum(advances)) + SIDE + 1), np.uint8), 0.0
    for square, advance in zip(squares, advances, strict=True):
        place = line[:, round(pen + advance / 2) :][:, :SIDE]
        np.maximum(place, square, out=place)
        pen += advance
    return line


def set_text(glyphs: GlyphSet, text: str) -> Pixels:
    blank, places = np.zeros((SIDE, SIDE), np.uint8), [CHARACTERS.find(character) for character in text]
    squares = [glyphs.squares[place] if place >= 0 else blank for place in places]
    return typeset(squares, [float(glyphs.advances[place]) if place >= 0 else SPACE for place in places])


def as_sample(line: Floats, width: int) -> Floats:
    """The inked part of a line, repeated to `width`, with its ink at full strength."""
    inked = np.flatnonzero(line.max(0) > line.max() / 2)
    text = np.pad(line[:, inked[0] : inked[-1] + 1], ((0, 0), (2, 8))) if inked.size else line
    strength = max(float(np.quantile(text, 0.995)), 0.2)
    return np.asarray((np.resize(text.T, (width, SIDE)).T / strength).clip(0, 1), np.float32)


def worn(line: Pixels, rng: np.random.Generator) -> Floats:
    """As a line comes out of a picture: a little off in size and place, and often from fewer pixels."""
    scale, drop = np.exp(rng.normal(0, 0.04)), rng.normal(0, 0.8)
    matrix = np.array([[scale, 0, 0], [0, scale, (1 - scale) * ZOOM * BASELINE + drop]])
    moved = cv2.warpAffine(line / np.float32(255), matrix, line.shape[::-1])
    if rng.random() < 0.5:
        share = rng.uniform(0.35, 1)
        small = cv2.resize(moved, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
        grain = rng.uniform(0, 0.05) * rng.standard_normal(small.shape, np.float32)
        moved = cv2.resize(np.add(small, grain), line.shape[::-1])
    return np.asarray(moved, np.float32)
