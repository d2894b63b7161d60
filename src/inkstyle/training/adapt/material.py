"""What an adaptation learns from: each kind of the user's data, less the pages held out, and text to remember by."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import matplotlib
import numpy as np

from inkstyle.errors import InputError
from inkstyle.evaluation.specimens import Specimen
from inkstyle.fonts.files import font_files
from inkstyle.runtime import WEIGHTS
from inkstyle.style.model import StyleModel
from inkstyle.training.adapt.corrected import CorrectedPages
from inkstyle.training.adapt.truth import printed_specimen
from inkstyle.training.pool import Pool, is_finished, write_pool
from inkstyle.training.printed_pdfs import PrintedPdfs
from inkstyle.training.progress import tracked
from inkstyle.training.real_scans import RealScans
from inkstyle.training.recipe import AdaptRecipe, PoolRecipe
from inkstyle.training.sources import Source
from inkstyle.training.synth.faces import index_fonts
from inkstyle.training.synth.text import save_word_lists
from inkstyle.training.synthetic_pages import SyntheticPages

_HELD_OUT_EVERY, _MOST_HELD_OUT = 5, 20
_PDF_COPIES = 3


@dataclass(frozen=True)
class Inputs:
    corrected: Path | None = None
    pdfs: Path | None = None
    fonts: Path | None = None
    scans: Path | None = None

    @property
    def given(self) -> dict[str, Path]:
        return {kind: path for kind, path in vars(self).items() if path}


@dataclass(frozen=True)
class Material:
    """One kind of data. Scans have no truth in their specimens."""

    pool: Pool
    specimen: Callable[[int], Specimen | None]
    trained: list[int]
    held_out: list[int]

    def specimens(self, pages: Iterable[int]) -> Iterator[Specimen]:
        return filter(None, map(self.specimen, pages))


def _spread(pages: list[int], most: int) -> list[int]:
    return [pages[place * len(pages) // most] for place in range(most)] if len(pages) > most else pages


def _pool(folder: Path, source: Source, pages: list[int], path: Path | None = None) -> Pool:
    if not is_finished(folder):
        made = (source.make(index, np.random.default_rng([0, index])) for index in tracked(pages, folder.name))
        write_pool(folder, (page for several in made for page in several), path)
    return Pool(folder)


class Workbench:
    """Makes the material in a folder, and finds it there again when a run resumes."""

    def __init__(self, folder: Path, recipe: AdaptRecipe) -> None:
        self.folder, self.recipe = folder, recipe

    def _font_folder(self, name: str, fonts: Path, are_the_users: bool) -> Path:
        """A folder as `inkstyle train fonts` leaves it, with only these fonts."""
        folder, files = self.folder / f"{name}-index", font_files(fonts)
        (folder / "own" / "files").mkdir(parents=True, exist_ok=True)
        copies = {f"own/files/{number}{file.suffix}": file for number, file in enumerate(files)}
        for copy, file in copies.items():
            shutil.copyfile(file, folder / copy)
        used = {face.path for family in index_fonts(folder, (), choosy=not are_the_users) for face in family.faces}
        if not used:
            raise InputError(f"{fonts}: no font here has Latin letters of an ordinary size")
        for file in (file for copy, file in copies.items() if are_the_users and copy not in used):
            print(f"{file}: left out; it repeats another face, or has no ordinary Latin letters", file=sys.stderr)
        save_word_lists(folder)
        return folder

    @cached_property
    def _general_fonts(self) -> Path:
        """Those that come with matplotlib, so that the result does not depend on the machine."""
        return self._font_folder("general", Path(matplotlib.get_data_path(), "fonts", "ttf"), are_the_users=False)

    def general(self) -> Pool:
        """Ordinary text, on which the adapted model must go on saying what the shipped one says."""
        source = SyntheticPages(PoolRecipe(pages=2 * self.recipe.pages, common_fonts=0), self._general_fonts)
        return _pool(self.folder / "general", source, list(range(len(source))))

    def _open(self, kind: str, path: Path) -> tuple[Source, Callable[[int], Specimen | None]]:
        if kind == "corrected":
            files = sorted(path.rglob("*.json")) if path.is_dir() else [path]
            corrected = CorrectedPages(files, StyleModel(WEIGHTS).line)
            return corrected, corrected.specimen
        recipe = PoolRecipe(kind, files=str(path), split="all", copies=_PDF_COPIES, pages=self.recipe.pages)
        if kind == "scans":
            scans = RealScans(replace(recipe, color=True))
            return scans, lambda index: Specimen(str(index), scans.image(index), [])
        if kind == "pdfs":
            pdfs = PrintedPdfs(recipe, self._general_fonts, name_any_font=True)
            return pdfs, partial(printed_specimen, pdfs.sheets)
        typeset = SyntheticPages(replace(recipe, common_fonts=0), self._font_folder(kind, path, are_the_users=True))
        return typeset, partial(printed_specimen, typeset.sheets)

    def material(self, kind: str, path: Path) -> Material:
        source, specimen = self._open(kind, path)
        if len(source) < 2:
            raise InputError(f"{path}: adapting needs two pages or more, as one is held out; found {len(source)}")
        held_out = _spread(list(range(len(source) - 1, 0, -_HELD_OUT_EVERY)), _MOST_HELD_OUT)
        trained = _spread([page for page in range(len(source)) if page not in held_out], self.recipe.pages)
        return Material(_pool(self.folder / kind, source, trained, path), specimen, trained, held_out)
