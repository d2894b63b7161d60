"""Real scans without labels, cut into lines and words for contrastive pre-training."""

from functools import cached_property
from pathlib import Path

import numpy as np

from inkstyle.lines.detect import GeneralDetector
from inkstyle.lines.strips import BASELINE, HEIGHT, Strip, cut_strip, grey_levels, to_grey, to_ink
from inkstyle.pages import PageImage, naming, open_pages
from inkstyle.training.cutting import pack_lines
from inkstyle.training.labels import CHARACTER, UNKNOWN, Rows
from inkstyle.training.pool import PoolPage
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.sources import list_files

_WORD_GAP = 5  # strip pixels


def _words(strip: Strip) -> Rows:
    """One unlabelled row for each run of ink between gaps."""
    grey = to_grey(strip.pixels)
    inked = np.flatnonzero(to_ink(grey[8:24], *grey_levels(grey)).max(0) > 0.5)
    words = [run for run in np.split(inked, np.flatnonzero(np.diff(inked) > _WORD_GAP) + 1) if run.size]
    rows = np.zeros(len(words), CHARACTER)
    rows["box"] = np.reshape([(run[0], 0, run[-1] + 1, HEIGHT) for run in words], (-1, 4))
    rows["code"] = rows["font"] = rows["flags"] = UNKNOWN
    rows["baseline"], rows["starts_word"] = BASELINE, True
    return rows


class RealScans:
    def __init__(self, recipe: PoolRecipe) -> None:
        self.recipe = recipe
        self.files = list_files(recipe, ".jpg", ".jpeg", ".png", ".tif", ".tiff", ".pdf")

    def __len__(self) -> int:
        return len(self.files)

    @cached_property
    def _detector(self) -> GeneralDetector:
        return GeneralDetector()

    def images(self, index: int) -> list[PageImage]:
        with naming(Path(self.files[index].name)):
            return list(open_pages(self.files[index].read_bytes()))

    def make(self, index: int, rng: np.random.Generator) -> list[PoolPage | None]:
        made = []
        for page in self.images(index):
            pixels = page.pixels if self.recipe.color else to_grey(page.pixels)
            strips = [cut_strip(pixels, course) for course in self._detector(page.pixels)]
            made.append(pack_lines([(strip, rows) for strip in strips if (rows := _words(strip)).size], []))
        return made
