"""Single-style segments of a pool's lines, as the paper's stages take them."""

from collections.abc import Sequence

import numpy as np

from inkstyle.errors import InputError
from inkstyle.lines.strips import HEIGHT, Floats, Pixels, encoder_input, to_rgb
from inkstyle.training.batches import Arrays
from inkstyle.training.labels import Rows
from inkstyle.training.pool import Pool
from inkstyle.training.recipe_files import PRETEXT_TASKS
from inkstyle.training.taco.views import VIEW_WIDTH, rescale, single_style_spans, three_views

_NARROWEST = 120  # strip pixels; a view of less holds too little of a font


def draw_segment(pool: Pool, rng: np.random.Generator) -> tuple[list[Pixels], Rows]:
    """The RGB images of some neighbouring words of one style, and the labels of one of their characters."""
    for attempt in range(200):
        pixels, characters = pool.line(int(rng.integers(len(pool.lines))))
        if not (spans := single_style_spans(characters)):
            continue
        span = spans[rng.integers(len(spans))]
        span = span[rng.integers((len(span) + 1) // 2) :]
        span = [(start, stop) for start, stop in span if stop - span[0][0] <= VIEW_WIDTH * 1.1]
        if span and (span[-1][1] - span[0][0] >= _NARROWEST or attempt > 100):
            rgb = to_rgb(pixels)
            first = np.searchsorted(characters["box"][:, 2], span[0][0] + 4).clip(0, len(characters) - 1)
            return [rgb[:, start:stop] for start, stop in span], characters[first : first + 1]
    raise InputError("the pool holds no words of a single style")


def as_input(view: Pixels, color: bool, width: int = VIEW_WIDTH) -> Floats:
    """An RGB view as the encoder takes it, padded to its height and to `width`."""
    ink = encoder_input(view, color)
    top = (HEIGHT - len(view)) // 2
    padded = np.zeros((len(ink), HEIGHT, width), np.float32)
    padded[:, top : top + len(view), : view.shape[1]] = ink
    return padded


def draw_views(
    pool: Pool, count: int, rng: np.random.Generator, color: bool = False, tasks: Sequence[str] = PRETEXT_TASKS
) -> Arrays:
    segments = [draw_segment(pool, rng) for _ in range(count)]
    views = [three_views(words, rng, tasks) for words, _ in segments]
    return {
        "ink": np.array([[as_input(view, color) for view in three] for three in views]),
        "widths": np.array([[view.shape[1] for view in three] for three in views]),
        "font": np.concatenate([labels["font"] for _, labels in segments]),
    }


def draw_intact(pool: Pool, count: int, rng: np.random.Generator) -> tuple[list[Pixels], Rows]:
    """Segments without augmentation, and their labels."""
    segments = [draw_segment(pool, rng) for _ in range(count)]
    return [rescale(np.hstack(words)) for words, _ in segments], np.concatenate([labels for _, labels in segments])
