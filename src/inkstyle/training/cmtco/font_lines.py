"""Lines of text in fonts that imitate handwriting, with the unsteadiness that the fonts lack."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageOps

from inkstyle.errors import SetupError
from inkstyle.lines.strips import Pixels
from inkstyle.training.synth.faces import load_families
from inkstyle.training.synth.glyphs import render_glyph
from inkstyle.training.synth.text import Vocabulary

_LANGUAGES = {"fr": 55, "en": 33, "de": 4, "es": 4, "it": 2, "pt": 2}
_PLAIN = str.maketrans("’‘“”„–—", '\'\'"""--')  # a pen does not tell these apart
_X_HEIGHT = 16  # pixels
_HEIGHT, _BASELINE = 72, 46
_HEAVIEST = 0.26  # stem to x-height: a brush, not a pen


def _words(vocabulary: Vocabulary, rng: Random) -> list[str]:
    language = rng.choices(list(_LANGUAGES), list(_LANGUAGES.values()))[0]
    in_capitals, words = rng.random() < 0.05, []
    for _ in range(rng.choice((1, 1, 2, 4, 6, 7, 8, 9))):
        word, kind = vocabulary.word(language, rng), rng.random()
        if kind < 0.08:
            word = vocabulary.figure(language, rng)
        elif kind < 0.3:  # names are rare words
            word = rng.choice(vocabulary.words[rng.choice((language, "en", "it", "de"))]).capitalize()
        elif kind < 0.36 and language == "fr" and word[0] in "aeiouéh":
            word = rng.choice("lldL") + "'" + word
        if rng.random() < 0.14:
            word = rng.choice(("{},", "{},", "{},", "{}.", "{}.", "({}", "{})", "{};", "{}:", "{}?", "{}!")).format(
                word
            )
        words.append((word.upper() if in_capitals else word).translate(_PLAIN))
    return words


def _write(words: list[str], font: str, em: int, rng: Random) -> tuple[Pixels, str]:
    """Words that the font lacks a letter for are left out."""
    sheet = Image.new("L", (3 * em * (2 + len(" ".join(words))), _HEIGHT))
    pen, drift, written = rng.uniform(2, 12), 0.0, list[str]()
    tracking, gap, tremor = rng.uniform(0.95, 1.2), _X_HEIGHT * rng.uniform(0.7, 2), rng.uniform(0, 1.2)
    for word in words:
        sizes = [em + 2 * rng.choice((-1, 0, 0, 0, 1)) for _ in word]
        glyphs = list(filter(None, (render_glyph(font, sign, size) for sign, size in zip(word, sizes, strict=True))))
        if len(glyphs) < len(word):
            continue
        pen += gap * rng.uniform(0.7, 1.3) * bool(written)
        for glyph in glyphs:
            drift = 0.8 * drift + rng.gauss(0, tremor)
            sheet.paste(255, (round(pen) + glyph.left, _BASELINE + round(drift) + glyph.top), glyph.mask)
            pen += glyph.advance * tracking * rng.uniform(0.94, 1.06)
        written.append(word)
    cropped = sheet.crop((0, 0, round(pen + rng.uniform(4, 14)), _HEIGHT))
    return np.asarray(ImageOps.invert(cropped)), " ".join(written)


def font_lines(folder: Path, count: int) -> Iterator[tuple[Pixels, str]]:
    """Always the same ones, from the script fonts that `inkstyle train fonts` put into `folder`."""
    faces = [
        min(family.faces, key=lambda face: face.weight)
        for family in load_families(folder)
        if family.font_class == "script"
    ]
    faces = [face for face in faces if face.lowercase == "normal" and face.stem < _HEAVIEST * face.x_height]
    if not faces:
        raise SetupError(f"{folder}: none of these fonts imitates handwriting")
    vocabulary = Vocabulary(folder)
    for index in range(count):
        face, rng = faces[index * len(faces) // count], Random(index)
        image, text = _write(_words(vocabulary, rng), str(folder / face.path), round(_X_HEIGHT / face.x_height), rng)
        if text:
            yield image, text
