"""Where pools come from: each source is a list of tasks that run in parallel, each from a seed of its own."""

import multiprocessing
import zipfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Protocol

import cv2
import numpy as np

from inkstyle.errors import InputError, UsageError
from inkstyle.scanner import Device, draw_device
from inkstyle.training.cutting import cut_sheet
from inkstyle.training.labels import Sheet
from inkstyle.training.pool import PoolPage
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.synth.compose import Composer, Workshop
from inkstyle.training.synth.faces import load_families
from inkstyle.training.synth.handwriting import Handwriting
from inkstyle.training.synth.text import Vocabulary
from inkstyle.training.synth.typefaces import TypeCase


class Source(Protocol):
    def __len__(self) -> int: ...

    def make(self, index: int, rng: np.random.Generator) -> list[PoolPage | None]: ...


def any_kind(recipe: PoolRecipe, rng: np.random.Generator) -> str:
    shares = np.array(list(recipe.devices.values()))
    return str(rng.choice(list(recipe.devices), p=shares / shares.sum()))


def list_files(recipe: PoolRecipe, *suffixes: str) -> list[Path | zipfile.Path]:
    """The file itself, or those of a folder or a zip file, at any depth."""
    path = Path(recipe.files or "")
    if not recipe.files or not path.exists():
        raise InputError(f"{path}: a pool of {recipe.source} needs `files`, a folder or a zip file")
    if path.is_file() and path.suffix.lower() in suffixes:
        return [path]
    if not path.is_dir() and not zipfile.is_zipfile(path):
        raise InputError(f"{path}: neither a folder nor a zip file")
    entries: list[Path | zipfile.Path] = (
        [*path.rglob("*")] if path.is_dir() else [zipfile.Path(path, name) for name in zipfile.ZipFile(path).namelist()]
    )
    return sorted((entry for entry in entries if entry.suffix.lower() in suffixes), key=lambda entry: entry.name)


class SyntheticPages:
    def __init__(self, recipe: PoolRecipe, fonts: Path) -> None:
        self.recipe = recipe
        families = [family for family in load_families(fonts) if family.held_out == recipe.held_out_fonts]
        if not families:
            raise InputError(f"{fonts}: there are no font families for this pool")
        handwriting = Handwriting(Path(recipe.handwriting)) if recipe.handwriting else None
        self.workshop = Workshop(TypeCase(fonts, families, recipe.common_fonts), Vocabulary(fonts), handwriting)

    def __len__(self) -> int:
        return self.recipe.pages

    def compose(
        self, rng: np.random.Generator, native_dpi: float | None = None, old: bool = False, lone_signs: float = 0.3
    ) -> Sheet:
        mode = "RGB" if self.recipe.color else "L"
        return Composer(self.workshop, mode, Random(int(rng.integers(2**62))), native_dpi, old).compose(lone_signs)

    def make(self, index: int, rng: np.random.Generator) -> list[PoolPage | None]:
        return [cut_sheet(sheet, device, rng) for sheet, device in self.sheets(index, rng)]

    def sheets(self, index: int, rng: np.random.Generator) -> Iterator[tuple[Sheet, Device]]:
        kind = any_kind(self.recipe, rng)
        device = draw_device(kind, rng)
        native = kind in ("print", "screen") and not device.spread and rng.random() < 0.7
        old = kind == "worn" and rng.random() < 0.6
        sheet = self.compose(rng, device.dpi if native else None, old)
        yield sheet, replace(device, spread=device.spread / 2) if old else device


def open_source(recipe: PoolRecipe, fonts: Path) -> Source:
    match recipe.source:
        case "synthetic":
            return SyntheticPages(recipe, fonts)
        case "pdfs":
            from inkstyle.training.printed_pdfs import PrintedPdfs

            return PrintedPdfs(recipe, fonts)
        case "scans":
            from inkstyle.training.real_scans import RealScans

            return RealScans(recipe)
        case "handwritten":
            from inkstyle.training.spotter.pages import HandwrittenPages

            return HandwrittenPages(recipe, fonts)
    raise UsageError(f"no such source: {recipe.source}")


_job: tuple[PoolRecipe, Path]


def _start_worker(recipe: PoolRecipe, fonts: Path) -> None:
    global _job
    _job = recipe, fonts
    cv2.setNumThreads(1)


@cache
def _worker_source() -> Source:
    return open_source(*_job)


def _run_task(index: int) -> list[PoolPage | None]:
    return _worker_source().make(index, np.random.default_rng([_job[0].seed, index]))


def make_pages(recipe: PoolRecipe, fonts: Path, tasks: int, jobs: int) -> Iterator[list[PoolPage | None]]:
    """Each task's pages, in order. The result does not depend on `jobs`."""
    context = multiprocessing.get_context("spawn")
    workers = ProcessPoolExecutor(jobs, context, _start_worker, (recipe, fonts))
    try:
        yield from workers.map(_run_task, range(tasks), chunksize=8 if recipe.source == "synthetic" else 1)
    finally:
        workers.shutdown(cancel_futures=True)
