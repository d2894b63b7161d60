"""Opening a source, and running its tasks in parallel, each from a seed of its own."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from inkstyle.errors import UsageError
from inkstyle.training.pool import PoolPage
from inkstyle.training.printed_pdfs import PrintedPdfs
from inkstyle.training.real_scans import RealScans
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.sources import Source
from inkstyle.training.spotter.pages import HandwrittenPages
from inkstyle.training.synthetic_pages import SyntheticPages


def open_source(recipe: PoolRecipe, fonts: Path) -> Source:
    match recipe.source:
        case "synthetic":
            return SyntheticPages(recipe, fonts)
        case "pdfs":
            return PrintedPdfs(recipe, fonts)
        case "scans":
            return RealScans(recipe)
        case "handwritten":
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
