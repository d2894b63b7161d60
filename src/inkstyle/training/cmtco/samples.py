"""Images of handwritten words or lines with their text, and how the encoder takes them."""

import unicodedata
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import pyarrow
from PIL import Image
from pyarrow import parquet

from inkstyle.errors import InputError, UsageError
from inkstyle.lines.strips import Floats, Pixels
from inkstyle.training.cmtco.recipe import HandRecipe, SamplesRecipe
from inkstyle.training.cmtco.resnet29 import STRIDE, WORD_SIZE
from inkstyle.training.recipe import StageRecipe

_WIDTH_GROUPS = 10


class Samples:
    """Held in memory, from the narrowest to the widest."""

    def __init__(self, recipe: SamplesRecipe) -> None:
        self.are_lines = recipe.lines
        filters = [(column, "=", value) for column, value in recipe.where.items()]
        try:
            table = parquet.read_table(Path(recipe.file), columns=["image", "text"], filters=filters or None)
            rows = np.random.default_rng(0).permutation(len(table))[: round(recipe.share * len(table))]
            images, texts = (table[column].take(rows).to_pylist() for column in ("image", "text"))
            pixels = [np.asarray(Image.open(BytesIO(image)).convert("L")) for image in images]
        except (OSError, TypeError, pyarrow.ArrowException) as error:
            raise InputError(f"{recipe.file}: not a Parquet file of images and texts ({error})") from error
        if not pixels:
            raise InputError(f"{recipe.file}: no row is left by `where` and `share`")
        order = np.argsort([image.shape[1] / len(image) for image in pixels], kind="stable")
        self.images: list[Pixels] = [pixels[index] for index in order]
        self.texts = [unicodedata.normalize("NFC", texts[index] or "") for index in order]

    def __len__(self) -> int:
        return len(self.images)

    def draw(self, count: int, rng: np.random.Generator) -> list[int]:
        """Lines are of about one width, so that little of a batch is padding."""
        groups = np.array_split(np.arange(len(self)), min(_WIDTH_GROUPS if self.are_lines else 1, len(self)))
        return [int(index) for index in rng.choice(groups[rng.integers(len(groups))], count)]


def open_pools(recipe: HandRecipe, stage: StageRecipe) -> tuple[list[Samples], Floats]:
    """A stage's pools, and the chance of each."""
    shares = np.array(list(stage.pools.values()), np.float32)
    if not shares.sum():
        raise UsageError("the recipe gives this stage no `pools` to train on")
    return [Samples(recipe.pools[name]) for name in stage.pools], shares / shares.sum()


def to_input(image: Pixels, is_line: bool = False) -> Floats:
    """0 on white, and 1 on black."""
    width, height = WORD_SIZE
    if is_line:
        width = STRIDE * max(round(image.shape[1] * height / len(image) / STRIDE), 2)
    resized = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(1 - resized / np.float32(255), np.float32)
