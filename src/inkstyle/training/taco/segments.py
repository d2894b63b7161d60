"""Batches for pre-training: single-style segments of a pool's lines, as three views each."""

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstyle.errors import InputError
from inkstyle.lines.strips import HEIGHT, Floats, Pixels, grey_levels, to_grey, to_ink
from inkstyle.training.pool import Pool
from inkstyle.training.taco.views import VIEW_WIDTH, single_style_spans, three_views
from inkstyle.training.windows import Arrays

_NARROWEST = 120  # strip pixels; a view of less holds too little of a font


def draw_segment(pool: Pool, rng: np.random.Generator) -> tuple[list[Pixels], int]:
    """The RGB images of some neighbouring words of one style, and their font."""
    for attempt in range(200):
        pixels, characters = pool.line(int(rng.integers(len(pool.lines))))
        if not (spans := single_style_spans(characters)):
            continue
        span = spans[rng.integers(len(spans))]
        span = span[rng.integers((len(span) + 1) // 2) :]
        span = [(start, stop) for start, stop in span if stop - span[0][0] <= VIEW_WIDTH * 1.1]
        if span and (span[-1][1] - span[0][0] >= _NARROWEST or attempt > 100):
            rgb = pixels if pixels.ndim == 3 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB), np.uint8)
            font = characters["font"][
                np.searchsorted(characters["box"][:, 2], span[0][0] + 4).clip(0, len(characters) - 1)
            ]
            return [rgb[:, start:stop] for start, stop in span], int(font)
    raise InputError("the pool holds no words of a single style")


def as_input(view: Pixels) -> Floats:
    """A view as the encoder takes it, padded to 32x256."""
    grey = to_grey(view)
    top = (HEIGHT - len(grey)) // 2
    padded = np.zeros((1, HEIGHT, VIEW_WIDTH), np.float32)
    padded[0, top : top + len(grey), : grey.shape[1]] = to_ink(grey, *grey_levels(grey))
    return padded


def draw_views(pool: Pool, count: int, rng: np.random.Generator) -> Arrays:
    segments = [draw_segment(pool, rng) for _ in range(count)]
    views = [three_views(words, rng) for words, _ in segments]
    widths: NDArray[np.int64] = np.array([[view.shape[1] for view in three] for three in views])
    ink = np.array([[as_input(view) for view in three] for three in views])
    return {"ink": ink, "widths": widths, "font": np.array([font for _, font in segments])}
