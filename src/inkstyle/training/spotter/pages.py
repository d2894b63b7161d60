"""Pages that mix one writer's real lines with print, much of it in fonts that imitate handwriting."""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from pyarrow import parquet

from inkstyle.errors import InputError
from inkstyle.lines.strips import Pixels
from inkstyle.scanner import draw_device, smooth_noise
from inkstyle.style.attributes import OUTPUT
from inkstyle.training.cutting import cut_sheet
from inkstyle.training.labels import CHARACTER, UNKNOWN, Sheet
from inkstyle.training.pool import PoolPage
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.sources import any_kind, list_files
from inkstyle.training.synth.faces import Face, load_families
from inkstyle.training.synth.text import Vocabulary

DPI = 200
_WIDTH, _MARGIN, _MOST_ROWS = 1650, 60, 14
_HEIGHT, _BASELINE, _EM = 48, 33, 33  # of the lines in the Parquet files
_EVERY_FIFTH = 5  # font family is kept out of training


class Piece(NamedTuple):
    kind: str
    """`hand`, `script` or `print`"""
    text: str
    pixels: Pixels


class Placed(NamedTuple):
    kind: str
    text: str
    box: tuple[int, int, int, int]


@dataclass(frozen=True)
class Writer:
    collection: str
    rows: list[dict[str, Any]]


def _writers(recipe: PoolRecipe) -> list[Writer]:
    rows: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for path in list_files(recipe, ".parquet"):
        if path.stem.endswith("lines"):
            where = [("split", "=", recipe.split.replace("validation", "val")), ("kind", "=", "body")]
            for row in parquet.read_table(str(path), filters=where).to_pylist():
                rows[path.stem, row["writer"]].append(row)
    if not rows:
        raise InputError(f"{recipe.files}: no file here named *lines.parquet has body lines of this split")
    return [Writer(collection, own) for (collection, _), own in rows.items()]


def _like_the_hands(line: Image.Image, rng: np.random.Generator) -> Pixels:
    """Print with the marks of the handwriting's files, or these would give it away: pale ink, grey paper and WebP."""
    ink = np.asarray(line.resize((line.width * _HEIGHT // line.height + 1, _HEIGHT), Image.Resampling.LANCZOS))
    darkness = (255.0 - ink) * (1 - rng.uniform(0, 0.3) * abs(smooth_noise(ink.shape, rng.uniform(2, 12), rng)))
    paper = rng.uniform(0, 18) * (rng.random() < 0.6) * abs(smooth_noise(ink.shape, rng.uniform(1.5, 14), rng))
    if rng.random() < 0.4:
        paper[_BASELINE + rng.integers(0, 6)] += rng.uniform(40, 200)
    grey = (255 - darkness.clip(0) - paper).clip(0, 255).astype(np.uint8)
    _, file = cv2.imencode(".webp", grey, [cv2.IMWRITE_WEBP_QUALITY, 50])
    return np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE), np.uint8)


class HandwrittenPages:
    """`recipe.files` is a folder of Parquet files of lines. Other splits than `train` have their own fonts too."""

    def __init__(self, recipe: PoolRecipe, fonts: Path) -> None:
        self.recipe, self.fonts, self.writers, self.vocabulary = recipe, fonts, _writers(recipe), Vocabulary(fonts)
        self.families: dict[str, list[list[Face]]] = {"script": [], "print": []}
        for family in load_families(fonts):
            if (zlib.crc32(family.name.encode()) % _EVERY_FIFTH > 0) == (recipe.split == "train"):
                self.families["script" if family.font_class == "script" else "print"].append(family.faces)
        if not all(self.families.values()):
            raise InputError(f"{fonts}: this pool needs more script and other fonts")

    def __len__(self) -> int:
        return self.recipe.pages

    def _typed(self, kind: str, face: Face, count: int, rng: np.random.Generator) -> Piece:
        chance = Random(int(rng.integers(2**62)))
        language = chance.choice(("fr", "fr", "en"))
        draw = (self.vocabulary.figure if chance.random() < 0.06 else self.vocabulary.word for _ in range(3 * count))
        words = [word for word in (each(language, chance) for each in draw) if word.isascii()][:count] or ["et"]
        text = " ".join(word.capitalize() if chance.random() < 0.15 else word for word in words)
        size = round(min(28 / face.x_height, 84) * chance.uniform(0.85, 1.15))
        font = ImageFont.truetype(self.fonts / face.path, size)
        spaced = text.replace(" ", " " * chance.choice((1, 1, 1, 2, 3)))
        line = Image.new("L", (round(font.getlength(spaced)) + 30, 2 * _HEIGHT), 255)
        ImageDraw.Draw(line).text((12, 2 * _BASELINE), spaced, 0, font, "ls")
        return Piece(kind, text, _like_the_hands(line, rng) if chance.random() < 0.5 else np.asarray(line))

    def _rows(self, writer: Writer, mixed: bool, rng: np.random.Generator) -> list[list[Piece]]:
        """A row is a handwritten line, a printed one, or a printed label with a handwritten answer."""

        def typed(count: int) -> Piece:
            kind = "script" if rng.random() < 0.5 else "print"
            if kind not in faces or self.recipe.split == "train":
                family = self.families[kind][rng.integers(len(self.families[kind]))]
                faces[kind] = family[rng.integers(len(family))]
            return self._typed(kind, faces[kind], count, rng)

        faces: dict[str, Face] = {}
        rows, first = [], rng.integers(max(len(writer.rows) - _MOST_ROWS // 2, 1))
        for row in writer.rows[first : first + _MOST_ROWS]:
            while mixed and rng.random() < 0.5:
                rows.append([typed(int(rng.integers(1, 10)))])
            hand = Piece("hand", row["text"], np.asarray(Image.open(BytesIO(row["image"])).convert("L")))
            is_answer = mixed and hand.pixels.shape[1] < 650 and rng.random() < 0.5
            rows.append([typed(int(rng.integers(1, 3))), hand] if is_answer else [hand])
        return rows[:_MOST_ROWS]

    def compose(self, writer: Writer, mixed: bool, rng: np.random.Generator) -> tuple[Pixels, list[list[Placed]]]:
        rows, heights = self._rows(writer, mixed, rng), {"hand": rng.uniform(50, 80), "print": rng.uniform(38, 64)}
        page, placed = np.full((2 * _MARGIN + 100 * len(rows), _WIDTH), 255, np.uint8), []
        top, pitch = _MARGIN, rng.uniform(0.85, 1.15)
        for row in rows:
            wanted = np.array([heights.get(piece.kind, heights["print"]) for piece in row])
            shapes = np.array([piece.pixels.shape[1] / len(piece.pixels) for piece in row])
            wanted *= min((_WIDTH - 3 * _MARGIN) / (wanted @ shapes), 1)
            left, line = _MARGIN, []
            for piece, height, shape in zip(row, wanted.astype(int).tolist(), shapes, strict=True):
                width, y = int(height * shape), top + round((wanted.max() - height) * _BASELINE / _HEIGHT)
                resized = Image.fromarray(piece.pixels).resize((width, height), Image.Resampling.BICUBIC)
                window = page[y : y + height, left : left + width]
                np.minimum(window, np.asarray(resized), out=window)
                line.append(Placed(piece.kind, piece.text, (left, y, left + width, y + height)))
                left += width + int(rng.integers(5, 45))
            placed.append(line)
            top += round(wanted.max() * pitch)
        return page[: top + _MARGIN + 20], placed

    def make(self, index: int, rng: np.random.Generator) -> list[PoolPage | None]:
        page, placed = self.compose(self.writers[rng.integers(len(self.writers))], rng.random() < 0.9, rng)
        lines = []
        for line in placed:
            rows = np.zeros(len(line), CHARACTER)  # one for each piece
            rows["code"] = rows["font"] = rows["flags"] = UNKNOWN
            rows["box"], rows["background"], rows["starts_word"] = [piece.box for piece in line], 255, True
            top, height = rows["box"][:, 1], rows["box"][:, 3] - rows["box"][:, 1]
            rows["baseline"] = top + height * _BASELINE / _HEIGHT
            rows["em"] = height * _EM / _HEIGHT * rng.lognormal(-0.08, 0.13)
            rows["flags"][:, OUTPUT["handwritten"]] = [piece.kind == "hand" for piece in line]
            lines.append(rows)
        return [cut_sheet(Sheet(page, DPI, lines, []), draw_device(any_kind(self.recipe, rng), rng), rng)]
