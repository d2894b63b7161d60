"""Real handwritten words, to paste among printed ones."""

from io import BytesIO
from pathlib import Path
from random import Random

from PIL import Image, ImageOps

from inkstyle.training.parquet_rows import parquet_rows


class Handwriting:
    """The training rows of a Parquet file with the columns `image`, `text` and `split`."""

    def __init__(self, path: Path) -> None:
        self._rows = parquet_rows(path, str(path), {"split": "train"})

    def word(self, em: float, rng: Random) -> tuple[Image.Image, str, float]:
        """A word's ink as a mask, its text, and the share of its height that hangs below the baseline."""
        data, text = rng.choice(self._rows)
        mask = ImageOps.invert(Image.open(BytesIO(data)).convert("L"))
        rise = 0.55 if set(text) <= set("acegmnopqrsuvwxyz.,") else 0.9
        drop = 0.3 if set(text) & set("fgjpqy") else 0.04
        height = round(em * (rise + drop) * rng.uniform(0.85, 1.15))
        return mask.resize((max(mask.width * height // mask.height, 1), height)), text, drop / (rise + drop)
