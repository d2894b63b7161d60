"""Finding rows and words by the gaps in the ink, where we cannot read the text."""

from collections.abc import Sequence
from itertools import pairwise
from unicodedata import combining

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstyle.document import is_wide
from inkstyle.formats.pieces import Point, Rect
from inkstyle.given.evidence import grey_of
from inkstyle.lines.strips import Pixels

Mask = NDArray[np.bool_]
_SPACE = 0.6  # in letters
_MOST_TO_WEIGH = 300  # words; a longer line is cut by proportion alone


def width_of(text: str) -> float:
    """In average letters."""
    return sum(map(_letter_width, text)) or 1


def _letter_width(letter: str) -> float:
    if combining(letter):
        return 0
    if is_wide(letter):
        return 2
    return 0.6 if letter in "fijlrtI.,:;!'’|()" else 1.4 if letter.isupper() or letter in "mw—" else 1


def split_line(texts: Sequence[str], box: Rect, outline: Sequence[Point], pixels: Pixels) -> list[Rect]:
    """A box for each of `texts`, which run from left to right."""
    ink, (x, y) = _ink(box, outline, pixels)
    ink = _without_rules_and_neighbours(ink)
    inked = np.flatnonzero(ink.any(0))
    left, right = (inked[0], inked[-1] + 1) if len(inked) > len(texts) else (0, ink.shape[1])
    widths = np.array([width_of(text) + _SPACE for text in texts])
    cuts = _cuts(ink[:, left:right].sum(0) > 0, widths * (right - left) / widths.sum()) + left
    boxes = []
    for start, stop in pairwise(cuts.tolist()):
        x0, y0, width, height = cv2.boundingRect(np.ascontiguousarray(ink[:, start:stop], np.uint8))
        if not width:
            x0, y0, width, height = 0, 0, stop - start, ink.shape[0]
        boxes.append((x + start + x0, y + y0, x + start + x0 + width, y + y0 + height))
    return list(boxes)


def split_rows(box: Rect, outline: Sequence[Point], pixels: Pixels) -> list[Rect]:
    """The rows of a region, parted at the thinnest place between its bands of ink."""
    ink, (x, y) = _ink(box, outline, pixels)
    profile = ink.sum(1)
    bands = _stretches(profile > 0.3 * profile.mean())
    if not len(bands):
        return [box]
    heights = bands[:, 1] - bands[:, 0]
    bands = bands[heights >= 0.4 * np.percentile(heights, 75)]
    valleys = [stop + int(profile[stop:start].argmin()) for (_, stop), (start, _) in pairwise(bands.tolist())]
    rows = []
    for top, bottom in pairwise([0, *valleys, len(profile)]):
        x0, y0, width, height = cv2.boundingRect(np.ascontiguousarray(ink[top:bottom], np.uint8))
        rows.append((x + x0, y + top + y0, x + x0 + width, y + top + y0 + height))
    return list(rows)


def _ink(box: Rect, outline: Sequence[Point], pixels: Pixels) -> tuple[Mask, tuple[int, int]]:
    grey = grey_of(box, pixels)
    corner = max(round(box[0]), 0), max(round(box[1]), 0)
    ink = grey <= cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[0]
    ink = ~ink if ink.mean() > 0.6 else ink
    if len(outline) >= 3:
        points = np.clip(np.array(outline) - corner, -(2**15), 2**15).round().astype(np.int32)
        ink &= cv2.fillPoly(np.zeros_like(grey), [points], (1,)) > 0
    return ink, corner


def _without_rules_and_neighbours(ink: Mask) -> Mask:
    """A rule would bridge the spaces, and so would the descenders of the line above."""
    height = ink.shape[0]
    marks = ink.astype(np.uint8)
    rules = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((1, 2 * height + 1), np.uint8), borderValue=(0,))
    marks[cv2.dilate(rules, np.ones((3, 1), np.uint8)) > 0] = 0
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marks)
    top, bottom = stats[:, 1], stats[:, 1] + stats[:, 3]
    intrudes = ((top == 0) & (bottom < 0.25 * height)) | ((bottom == height) & (top > 0.85 * height))
    kept: Mask = (marks > 0) & ~(intrudes | (stats[:, 4] < (height / 25) ** 2))[labels]
    return kept if kept.any() else ink


def _stretches(flags: Mask) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def _cuts(inked: Mask, widths: NDArray[np.float64]) -> NDArray[np.intp]:
    """The cuts that fall into wide gaps and leave each word about the width that its letters suggest."""
    even = np.concatenate([[0], widths.cumsum()]).round().astype(np.intp)
    gaps = _stretches(~inked)
    if not len(gaps) or not 1 < len(widths) <= _MOST_TO_WEIGH:
        return even
    gaps = gaps[np.argsort(gaps[:, 0] - gaps[:, 1], kind="stable")[: 3 * len(widths)]]
    sizes = gaps[:, 1] - gaps[:, 0]
    space = np.median(sizes[: len(widths) - 1])
    places = np.concatenate([even, gaps.sum(1) // 2])
    gains = np.concatenate([np.zeros(len(even)), np.minimum(sizes / space, 1.5) ** 2])
    # A wide gap counts as one space, so that a tab or an indent does not stretch the words beside it.
    excess = np.maximum(sizes - 2 * space, 0)
    along = places - (np.clip((places[:, None] - gaps[:, 0]) / sizes, 0, 1) * excess).sum(1)
    expected = widths * along.max() / widths.sum()
    spans = along - along[:, None]
    score = np.where(np.arange(len(places)) == 0, 0, -np.inf)
    steps = []
    for width in expected:
        totals = np.where(spans > 0, score[:, None] - 4 * np.log((abs(spans) + space) / (width + space)) ** 2, -np.inf)
        steps.append(totals.argmax(0))
        score = totals.max(0) + gains
    path = [len(even) - 1]
    if not np.isfinite(score[path[0]]):
        return even
    for step in reversed(steps):
        path.append(int(step[path[-1]]))
    return places[path[::-1]]
