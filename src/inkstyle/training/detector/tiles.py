"""The detector's training data: square tiles of pages at many scales, with their targets."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from inkstyle.lines.detect import CORE_HEIGHT, CORE_RISE, TEXT_BEYOND_CORE
from inkstyle.lines.strips import Course
from inkstyle.training.detector.pages import MarkedPage, marked_pages, moved
from inkstyle.training.labels import Rows
from inkstyle.training.progress import tracked
from inkstyle.training.recipe import Recipe
from inkstyle.training.source_tasks import open_source

SIDE = 288
EM_STEPS = 40  # the log of the em is stored in these parts of one; 0 is unknown
TILE = np.dtype([("grey", "u1", (SIDE, SIDE)), ("core", "u1", (SIDE // 2,) * 2), ("em", "u1", (SIDE // 4,) * 2)])
_EMS = {(5, 8): 0.1, (8, 20): 0.62, (20, 45): 0.18, (45, 120): 0.1}  # of the usual text in a tile, and how often
_MOST_TILES = 4  # of a page at one scale
_SUBPIXELS = 16


def _outline(course: Course, height: float, shrink: float) -> np.ndarray:
    points = course.baseline.copy()
    run = points[-1] - points[0]
    length = max(float(np.hypot(*run)), 1e-3)
    along, inset = run / length, min(TEXT_BEYOND_CORE * course.em, (length - 0.3 * course.em) / 2)
    points[0] += inset * along
    points[-1] -= inset * along
    up = np.array([along[1], -along[0]]) * course.em
    outline = np.vstack([points + up * (CORE_RISE + height / 2), points[::-1] + up * (CORE_RISE - height / 2)])
    return np.array(np.round((outline / shrink - 0.5) * _SUBPIXELS), np.int32)


def _tile(page: MarkedPage, scale: float, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    span = round(SIDE / scale)
    lines = page.exact + page.guessed
    centre = lines[rng.integers(len(lines))].baseline[[0, -1]].T @ rng.dirichlet([1, 1]) + rng.normal(0, span / 4, 2)
    if rng.random() < 0.25:
        centre = rng.random(2) * page.grey.shape[::-1]
    x, y = (centre - span / 2).clip(0, np.maximum(np.array(page.grey.shape[::-1]) - span, 0)).astype(int)
    crop = page.grey[y : y + span, x : x + span]
    crop = np.pad(crop, [(0, span - size) for size in crop.shape], constant_values=np.median(crop[::8, ::8]))
    grey = cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    transform = np.diag([SIDE / span] * 2 + [1]) @ np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])
    core, em = np.zeros((2 * SIDE,) * 2, np.uint8), np.zeros((SIDE // 4,) * 2, np.uint8)
    for index, course in enumerate(moved(lines, transform)):
        cv2.fillPoly(core, [_outline(course, CORE_HEIGHT, 0.5)], 255, shift=4)
        if index < len(page.exact):
            cv2.fillPoly(em, [_outline(course, CORE_HEIGHT, 4)], max(round(EM_STEPS * np.log(course.em)), 1), shift=4)
    return grey, cv2.resize(core, TILE["core"].shape, interpolation=cv2.INTER_AREA), em


def _tiles_of(page: MarkedPage, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, ...]]:
    usual = np.median([course.em for course in page.exact + page.guessed])
    for low, high in rng.choice(list(_EMS), 2, p=list(_EMS.values())):
        scale = float(np.exp(rng.uniform(np.log(low), np.log(high))) / usual)
        for _ in range(min(int(page.grey.size * scale**2 / SIDE**2) + 1, _MOST_TILES if high <= 20 else 2)):
            yield _tile(page, scale, rng)


def load_tiles(recipe: Recipe, name: str, count: int) -> Rows:
    """About `count` tiles from the pages of a pool's source. They are made once, and kept beside the checkpoint."""
    path: Path = recipe.checkpoint("detector").with_name(f"{name}.tiles")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        source, made = open_source(recipe.pools[name], recipe.fonts), 0
        rng = np.random.default_rng(recipe.pools[name].seed)
        with path.with_suffix(".partial").open("wb") as file:
            for index in tracked(rng.permutation(len(source)).tolist(), name):
                for page in marked_pages(source, index, rng):
                    if page.exact or page.guessed:
                        made += len(tiles := np.array(list(_tiles_of(page, rng)), TILE))
                        file.write(tiles.tobytes())
                if made >= count:
                    break
        path.with_suffix(".partial").replace(path)
    return np.memmap(path, TILE, "r")
