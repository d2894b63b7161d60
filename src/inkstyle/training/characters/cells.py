"""A character's cell: the box that the detector learns, and the crop that Char-Cls is given."""

import numpy as np

from inkstyle.lines.strips import EM, HEIGHT, Floats, Pixels, to_rgb
from inkstyle.training.labels import Rows
from inkstyle.training.pool import Pool

CROP_WIDTH = 32
ASCENT, DESCENT = 0.8, 0.22  # ems


def cells_of(characters: Rows) -> Floats:
    """Boxes as a text cursor would select them. Ink boxes differ by source, and a comma's is too small for an IoU."""
    left, right = characters["box"][:, 0].copy(), characters["box"][:, 2].copy()
    joined = np.flatnonzero(~characters["starts_word"][1:])
    left[joined + 1] = right[joined] = (right[joined] + left[joined + 1]) / 2
    em, baseline = np.where(characters["em"] > 0, characters["em"], EM), characters["baseline"]
    top, bottom = (baseline - ASCENT * em).clip(0, HEIGHT - 2), (baseline + DESCENT * em).clip(2, HEIGHT)
    return np.stack([left, top, np.maximum(right, left + 1), bottom], axis=1)


def draw_crops(pool: Pool, count: int, rng: np.random.Generator) -> tuple[list[Pixels], Rows]:
    """RGB images of single characters, and their labels."""
    chosen, crops = rng.integers(len(pool.characters), size=count), []
    for index, line in zip(chosen, np.searchsorted(pool.first_characters, chosen, "right") - 1, strict=True):
        pixels, characters = pool.line(int(line))
        left, _, right, _ = cells_of(characters)[index - pool.first_characters[line]]
        start = int(np.clip(left - 1, 0, pixels.shape[1] - 1))
        crop = pixels[:, start : max(int(right) + 2, start + 1)][:, :CROP_WIDTH]
        crops.append(to_rgb(crop))
    return crops, pool.characters[chosen]
