"""Whether given boxes lie on a page's ink, judged from a sample of them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkstyle.formats.pieces import Piece, Rect
from inkstyle.given.rows import transposed
from inkstyle.lines.strips import Pixels, to_grey

_SAMPLE = 40
_ENOUGH = 8
_FAINTEST_INK = 24  # grey levels


class Evidence(NamedTuple):
    """Each share is None where there are too few words to tell."""

    blank: float | None
    """Of the boxes that hold no ink."""
    clean: float | None
    """Of the spaces between neighbouring words that have letters on both sides and none inside."""

    @property
    def is_good(self) -> bool:
        return self.blank is None or (self.blank < 0.15 and (self.clean or 0) >= 0.6)


def weigh(lines: list[list[Piece]], pixels: Pixels) -> Evidence:
    boxes = _sample([piece.box for line in lines for piece in line if any(map(str.isalnum, piece.text))])
    spaces = _sample([(a.box, b.box) for line in lines for a, b in pairwise(line)])
    clean = [verdict for pair in spaces if (verdict := _is_clean(*pair, pixels)) is not None]
    blank = [np.ptp(grey_of(box, pixels)) < _FAINTEST_INK for box in boxes]
    words = sum(len(piece.text.split()) for line in lines for piece in line)
    return Evidence(
        float(np.mean(blank)) if blank and words >= _ENOUGH else None,
        float(np.mean(clean)) if len(clean) >= _ENOUGH else None,
    )


def grey_of(box: Rect, pixels: Pixels) -> Pixels:
    """At least one pixel."""
    height, width = pixels.shape[:2]
    x0, y0 = min(max(round(box[0]), 0), width - 1), min(max(round(box[1]), 0), height - 1)
    return to_grey(np.ascontiguousarray(pixels[y0 : max(round(box[3]), y0 + 1), x0 : max(round(box[2]), x0 + 1)]))


def _sample[Item](items: Sequence[Item]) -> Sequence[Item]:
    return items[:: -(-len(items) // _SAMPLE) or 1]


def _is_clean(first: Rect, second: Rect, pixels: Pixels) -> bool | None:
    """Letters are counted by their upright edges, so that a strike or an underline may cross a space."""
    if min(first[2], second[2]) > max(first[0], second[0]):
        first, second, pixels = transposed(first), transposed(second), pixels.swapaxes(0, 1)
    first, second = sorted((first, second))
    top, bottom, gap = max(first[1], second[1]), min(first[3], second[3]), second[0] - first[2]
    if gap < 2 or bottom - top < 4:
        return None
    reach, margin = round(0.7 * (bottom - top)), round(gap / 4)
    grey = grey_of((first[2] - reach, top, second[0] + reach, bottom), pixels).astype(np.int16)
    edges = (abs(np.diff(grey)) > max(np.ptp(grey) / 5, _FAINTEST_INK / 2)).mean(0)
    start = min(reach, max(round(first[2]), 0))
    inside = edges[start + margin : start + max(round(gap) - margin - 1, margin + 1)]
    flanks = edges[: start + 1], edges[start + round(gap) - 1 :]
    if not all(part.size for part in (inside, *flanks)):
        return False
    letters = min(flank.mean() for flank in flanks)
    return bool(letters > 0.02 and inside.mean() < 0.25 * letters)
