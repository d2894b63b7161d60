"""Boxes on a page and in a piece cut from it."""

import numpy as np
from numpy.typing import NDArray

from inkstyle.document import Box, Line, Run, Word


def shares(boxes: list[Box], covers: list[Box]) -> NDArray[np.float64]:
    """For each of `boxes`, a row of how much of it each of `covers` covers."""
    one, other = np.reshape(boxes, (-1, 1, 4)), np.reshape(covers, (1, -1, 4))
    common = (np.minimum(one[..., 2:], other[..., 2:]) - np.maximum(one[..., :2], other[..., :2])).clip(0).prod(axis=2)
    return np.asarray(common / (one[..., 2:] - one[..., :2]).prod(axis=2).clip(1), np.float64)


def window(box: Box) -> tuple[slice, slice]:
    return slice(box[1], box[3]), slice(box[0], box[2])


def word_and_runs(word: Word) -> list[Word | Run]:
    return [word, *(word.runs or [])]


def moved(line: Line, x: int, y: int) -> Line:
    """A copy, further right by `x` and further down by `y`."""
    line = line.model_copy(deep=True)
    line.baseline = [(left + x, top + y) for left, top in line.baseline]
    for word in line.words:
        for placed in word_and_runs(word):
            x0, y0, x1, y1 = placed.box
            placed.box = x0 + x, y0 + y, x1 + x, y1 + y
    return line
