"""Images of handwritten words or lines with their text, and batches of them."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from inkstyle.errors import InputError
from inkstyle.handwriting.framing import STRIDE, frame_line, input_width
from inkstyle.lines.strips import Floats, Pixels, to_grey
from inkstyle.pages import naming, open_pages
from inkstyle.training.cmtco.font_lines import font_lines
from inkstyle.training.cmtco.recipe import HandRecipe, SamplesRecipe
from inkstyle.training.cmtco.resnet29 import WORD_SIZE
from inkstyle.training.parquet_rows import parquet_rows
from inkstyle.training.recipe import StageRecipe

Sample = tuple[Pixels, str]
_STRETCH = 1.25  # the most by which a line is made wider or narrower to fit its batch
# A batch has one of few widths, since oneDNN makes a plan for each shape. Remaking them takes a third of a step.
_WIDTHS = STRIDE * np.unique(np.round(4 * 1.15 ** np.arange(48))).astype(int)
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "8192")


def parquet_samples(file: Path | BytesIO, name: str, where: dict[str, str], share: float = 1.0) -> list[Sample]:
    rows = parquet_rows(file, name, where, share)
    with naming(name):
        return [(to_grey(next(open_pages(data)).pixels), text) for data, text in rows]


def framed(samples: Iterable[Sample]) -> list[Sample]:
    return [(frame_line(image), text) for image, text in samples]


class Samples:
    """Held in memory. Lines come framed, and keep their proportions; words are stretched, as in the paper."""

    def __init__(self, samples: Iterable[Sample], are_lines: bool = True) -> None:
        self.are_lines, self.images, self.texts = are_lines, list[Pixels](), list[str]()
        for image, text in samples:
            self.images.append(image)
            self.texts.append(" ".join(unicodedata.normalize("NFC", text).split()))
        self.widths = np.array([input_width(image) if are_lines else WORD_SIZE[0] for image in self.images])

    @staticmethod
    def of(recipe: SamplesRecipe) -> Samples:
        if recipe.fonts:
            return Samples(framed(font_lines(Path(recipe.fonts), recipe.count)))
        if samples := parquet_samples(Path(recipe.file), recipe.file, recipe.where, recipe.share):
            return Samples(framed(samples) if recipe.lines else samples, recipe.lines)
        raise InputError(f"{recipe.file}: no row is left by `where` and `share`")

    def __len__(self) -> int:
        return len(self.images)


def open_pools(recipe: HandRecipe, stage: StageRecipe) -> tuple[list[Samples], Floats]:
    """A stage's pools, and the chance of each."""
    shares = np.array(stage.shares(), np.float32)
    return [Samples.of(recipe.pools[name]) for name in stage.pools], shares / shares.sum()


class Mixture:
    """Draws batches from several pools at once, each of which gets its share of the pixels."""

    def __init__(self, pools: Sequence[Samples], shares: Iterable[float]) -> None:
        self.samples = [sample for pool in pools for sample in zip(pool.images, pool.texts, strict=True)]
        self._widths = np.concatenate([pool.widths for pool in pools])
        self._are_lines = np.concatenate([np.full(len(pool), pool.are_lines) for pool in pools])
        self._odds = np.concatenate(
            [np.full(len(pool), share / pool.widths.sum()) for pool, share in zip(pools, shares, strict=True)]
        )

    def draw(self, words: int, rng: np.random.Generator) -> tuple[list[Sample], int]:
        """Samples of about one width, as many pixels as `words` words have, and the width to give them all."""
        by_pixels = self._odds * self._widths
        first = rng.choice(len(self.samples), p=by_pixels / by_pixels.sum())
        width = int(self._widths[first])
        odds = self._odds * (abs(np.log(self._widths / width)) <= np.log(_STRETCH))
        if self._are_lines[first]:
            width = int(_WIDTHS[abs(_WIDTHS - width * rng.uniform(0.9, 1.1)).argmin()])
        chosen = rng.choice(len(odds), max(round(words * WORD_SIZE[0] / width), 2), p=odds / odds.sum())
        return [self.samples[index] for index in chosen], width
