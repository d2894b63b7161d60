"""The course of a line whose words and boxes are known."""

import itertools
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from inkstyle.document import Line, Word, is_wide
from inkstyle.lines.strips import Course, Floats, median, smooth_along

_WIDEST_GAP = 2.5  # ems; beyond it lies another cell or column
_LARGEST_STEP = 1.7  # between the sizes of neighbours that still fit one strip
_SLOPE_LENGTH = 10  # ems that a line needs to show its own slope


@cache
def _letter_extent(letter: str) -> tuple[float, float]:
    if is_wide(letter):
        return 0.82, 0.1
    base, *marks = list(unicodedata.normalize("NFD", letter))
    accented = any(unicodedata.combining(mark) == 230 for mark in marks)
    low = base.islower() and base not in "bdfhijkltßбфδβζθλξ" and not accented
    rise = 0.47 if low or base in ".,:;-–—_=+~•·<>«»" else 0.88 if accented and base.isupper() else 0.69
    return rise, 0.21 if base in "gjpqyQ()[]{}|@руфβγζημξρςφχψ" or letter == "ç" else 0.13 if base in ",;_" else 0.01


@lru_cache(maxsize=4096)
def ink_extent(text: str) -> tuple[float, float]:
    """How far the ink of `text` reaches above and below the baseline in a typical font, in ems."""
    rises, drops = zip(*map(_letter_extent, text or "X"), strict=True)
    return max(rises), max(drops)


@dataclass(frozen=True)
class _Boxes:
    """Words as arrays, with the size and baseline that each box suggests."""

    left: Floats
    right: Floats
    em: Floats
    baseline: Floats
    telling: np.ndarray
    """Whether the word has letters: the box of a lone sign says little."""

    @staticmethod
    def of(words: list[Word], slope: float) -> _Boxes:
        left, top, right, bottom = np.array([word.box for word in words], np.float32).T
        texts = [word.text for word in words]
        if len({word.box[1::2] for word in words}) == 1:  # each box is as high as the line, whatever its own letters
            texts = ["".join(texts)] * len(words)
        rise, drop = np.array([ink_extent(text) for text in texts], np.float32).T
        height = np.maximum(bottom - top - 1 - abs(slope) * (right - left), (bottom - top) / 3)
        telling = np.array([any(map(str.isalnum, word.text)) for word in words])
        em = height / (rise + drop)
        return _Boxes(left, right, em, (top + bottom + (rise - drop) * em) / 2, telling | ~telling.any())

    @cached_property
    def usual_em(self) -> float:
        return median(self.em[self.telling])

    def course(self, slope: float) -> Course:
        em, middle = self.usual_em, (self.left + self.right) / 2
        trust = self.telling * np.exp(-4 * abs(np.log(self.em / em))) + 1e-3
        x, y = smooth_along(
            middle, self.baseline - slope * middle, trust, (float(self.left.min()), float(self.right.max())), em
        )
        return Course(np.stack([x, y + slope * x], axis=1).astype(np.float32), em)


def _stands_upright(word: Word) -> bool:
    x0, y0, x1, y1 = word.box
    return len(word.text) >= 3 and y1 - y0 > 2.2 * (x1 - x0) and (y1 - y0) > 0.3 * len(word.text) * (x1 - x0)


def _run_vertically(words: list[Word]) -> bool:
    if not any(map(_stands_upright, words)):
        return False
    across, down = np.ptp(np.reshape([word.box for word in words], (-1, 2, 2)).mean(1), axis=0)
    return bool(down >= 2 * across)


def _upwards(words: list[Word]) -> Course:
    turned = [Word(text=word.text, box=(-word.box[3], word.box[0], -word.box[1], word.box[2])) for word in words]
    course = _Boxes.of(turned, 0).course(0)
    return Course(course.baseline[:, ::-1] * np.array([1, -1], np.float32), course.em)


def _pieces(line: Line, slope: float) -> list[list[Word]]:
    """Split a line where one strip cannot serve both sides."""
    if len(line.words) == 1 or _run_vertically(line.words):
        return [line.words]
    boxes = _Boxes.of(line.words, slope)
    em, both = np.maximum(boxes.em[1:], boxes.em[:-1]), boxes.telling[1:] & boxes.telling[:-1]
    gap = np.maximum(boxes.left[1:] - boxes.right[:-1], boxes.left[:-1] - boxes.right[1:])
    step = np.diff(boxes.baseline - slope * boxes.left)
    upright = np.array([_stands_upright(word) for word in line.words])
    heights = np.array([word.box[3] - word.box[1] for word in line.words])
    upright &= heights > 1.5 * heights[~upright].max(initial=0)  # "ill" in a box as high as its line is level
    apart = (
        (gap > _WIDEST_GAP * np.maximum(em, boxes.usual_em))
        | (both & (abs(step) > 0.7 * em))
        | upright[1:]
        | upright[:-1]
    )
    larger = em > _LARGEST_STEP * np.maximum(np.minimum(boxes.em[1:], boxes.em[:-1]), boxes.usual_em * 0.8)
    cuts = [0, *(np.flatnonzero(apart | (both & larger)) + 1), len(line.words)]
    return [line.words[start:stop] for start, stop in itertools.pairwise(cuts)]


def _slopes(lines: list[Line]) -> ArrayLike:
    """Each line's slope, as the long lines nearest to it have it."""
    places = np.array([line.box for line in lines], np.float32).reshape(-1, 2, 2).mean(1)
    long, slopes = [], []
    for index, line in enumerate(lines):
        if len(line.words) < 3:
            continue
        boxes = _Boxes.of(line.words, 0)
        x, y = ((boxes.left + boxes.right) / 2)[boxes.telling], boxes.baseline[boxes.telling]
        if len(x) >= 3 and np.ptp(x) > _SLOPE_LENGTH * boxes.usual_em:
            long.append(index)
            slopes.append((x - x.mean()) @ (y - y.mean()) / (len(x) * x.var()))
    if not long:
        return np.zeros(len(lines))
    nearest = np.argsort(np.square(places[:, None] - places[long]).sum(-1), axis=1)[:, :5]
    return np.asarray(np.median(np.array(slopes)[nearest], axis=1))


def fit_courses(lines: list[Line]) -> list[tuple[list[Word], Course]]:
    """The words of each strip to cut, with a first guess at its course."""
    return [
        (words, _upwards(words) if _run_vertically(words) else _Boxes.of(words, slope).course(slope))
        for line, slope in zip(lines, np.asarray(_slopes(lines)).tolist(), strict=True)
        for words in _pieces(line, slope)
    ]
