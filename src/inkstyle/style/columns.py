"""Running the line model, and pooling its columns. Reading and the training of the page context share this."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from inkstyle.lines.strips import COLUMN, GAP, HEIGHT, WIDTH_STEP, Floats

_ROW = 384  # short strips share a row of this width, as they do in training
_LONGEST, _OVERLAP = 4096, 128  # attention is quadratic, so a longer strip goes in pieces

LineNetwork = Callable[[Floats], list[Any]]
"""From ink `(1, 1, HEIGHT, width)` to arrays of shape `(1, width / some stride, depth)`."""


def _rows(widths: list[int]) -> Iterator[list[int]]:
    row: list[int] = []
    for index in range(len(widths)):
        row.append(index)
        if sum(widths[member] for member in row) >= _ROW or index == len(widths) - 1:
            yield row
            row = []


def _run_row(network: LineNetwork, row: Floats) -> list[Floats]:
    pieces = []
    for start in range(0, row.shape[1], _LONGEST):
        first = max(start - _OVERLAP, 0)
        window = row[:, first : start + _LONGEST + _OVERLAP]
        outputs = network(np.ascontiguousarray(window)[None, None])
        strides = [window.shape[1] // output.shape[1] for output in outputs]
        pieces.append(
            [out[0, (start - first) // s :][: _LONGEST // s] for out, s in zip(outputs, strides, strict=True)]
        )
    return pieces[0] if len(pieces) == 1 else [np.concatenate(parts) for parts in zip(*pieces, strict=True)]


def run_strips(network: LineNetwork, inks: list[Floats], step: int = WIDTH_STEP) -> Iterator[list[Floats]]:
    """Each strip's outputs. Rows are padded to a multiple of `step`."""
    widths = [ink.shape[1] + GAP + -ink.shape[1] % COLUMN for ink in inks]
    for members in _rows(widths):
        starts = np.cumsum([0, *(widths[member] for member in members)])
        row = np.zeros((HEIGHT, starts[-1] + -starts[-1] % step), np.float32)
        for member, start in zip(members, starts, strict=False):
            row[:, start : start + inks[member].shape[1]] = inks[member]
        outputs = _run_row(network, row)
        strides = [row.shape[1] // len(output) for output in outputs]
        for start, stop in itertools.pairwise(starts):
            yield [out[start // s : (stop - GAP) // s] for out, s in zip(outputs, strides, strict=True)]


def mean_between(columns: Floats, lefts: ArrayLike, rights: ArrayLike) -> Floats:
    """The mean column of each stretch of strip pixels, by how much of each column it covers."""
    edges = np.arange(len(columns), dtype=np.float32)
    first = (np.asarray(lefts, np.float32)[:, None] / COLUMN).clip(0, len(columns) - 0.5)
    last = np.maximum(np.asarray(rights, np.float32)[:, None] / COLUMN, first + 0.25)
    cover = (np.minimum(last, edges + 1) - np.maximum(first, edges)).clip(0)
    return np.asarray(cover @ columns / cover.sum(1, keepdims=True), np.float32)


def places_of(lefts: Floats, rights: Floats, origin: Floats, scale: float, line: int, contrast: float) -> Floats:
    """The `PLACES` of the words of a strip that starts at the page point `origin`."""
    x, y = origin
    parts = np.broadcast_arrays(x + lefts * scale, x + rights * scale, y, np.log(scale), line, contrast / 255)
    return np.stack(parts, axis=1).astype(np.float32)
