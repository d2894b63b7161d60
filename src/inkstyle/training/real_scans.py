"""Real scans without labels, cut into lines and words for contrastive pre-training."""

import zipfile
from contextlib import closing
from functools import cached_property
from pathlib import Path

import numpy as np

from inkstyle.lines.detect import GeneralDetector
from inkstyle.lines.strips import BASELINE, HEIGHT, Strip, cut_strip, grey_levels, to_grey, to_ink
from inkstyle.pages import SUFFIXES, PageImage, naming, open_source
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


def _source(file: Path | zipfile.Path) -> Path | bytes:
    return file if isinstance(file, Path) else file.read_bytes()


class RealScans:
    def __init__(self, recipe: PoolRecipe) -> None:
        self.recipe = recipe
        self.pages: list[tuple[Path | zipfile.Path, int]] = []
        for file in list_files(recipe, *SUFFIXES):
            with naming(Path(file.name)), closing(open_source(_source(file))) as pages:
                self.pages += [(file, number) for number in range(1, pages.count + 1)]

    def __len__(self) -> int:
        return len(self.pages)

    @cached_property
    def _detector(self) -> GeneralDetector:
        return GeneralDetector()

    def image(self, index: int) -> PageImage:
        file, number = self.pages[index]
        with naming(Path(file.name)), closing(open_source(_source(file))) as pages:
            return pages.load(number, None)

    def make(self, index: int, rng: np.random.Generator) -> list[PoolPage | None]:
        page = self.image(index).pixels
        strips = [cut_strip(page if self.recipe.color else to_grey(page), course) for course in self._detector(page)]
        return [pack_lines([(strip, rows) for strip in strips if (rows := _words(strip)).size], [])]
