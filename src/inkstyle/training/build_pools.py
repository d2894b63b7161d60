"""Making the pools that a recipe names."""

import sys
import time
from itertools import chain

from inkstyle.training.pool import Pool, is_finished, write_pool
from inkstyle.training.progress import tracked
from inkstyle.training.recipe import Recipe
from inkstyle.training.source_tasks import make_pages, open_source

STRIP_WIDTH = 256  # the paper's segment, our unit for amounts of text


def build_pool(recipe: Recipe, name: str, jobs: int) -> str:
    """Write the pool, and return a line that says how much was made and how fast."""
    start, folder, settings = time.perf_counter(), recipe.pool(name), recipe.pools[name]
    tasks = len(open_source(settings, recipe.fonts))
    pages = tracked(make_pages(settings, recipe.fonts, tasks, jobs), name, tasks)
    lines = write_pool(folder, chain.from_iterable(pages))
    strips = len(Pool(folder).tape) // STRIP_WIDTH
    return f"{name}: {lines} lines, {strips} strips, {strips / (time.perf_counter() - start) / jobs:.0f} a second a job"


def build_missing_pools(recipe: Recipe, jobs: int) -> None:
    for name in recipe.pools:
        if not is_finished(recipe.pool(name)):
            print(build_pool(recipe, name, jobs), file=sys.stderr)
