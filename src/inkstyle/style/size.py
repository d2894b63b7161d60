"""Sizes in points, and the resolution of a page that states none."""

import numpy as np

from inkstyle.lines.strips import Floats
from inkstyle.pages.resolution import SCREEN_DPI
from inkstyle.style.modes import settle

_PAPERS = ((8.5, 11.0), (8.27, 11.69), (8.5, 14.0))  # Letter, A4 and Legal, in inches
_USUAL_BODY, _PLAUSIBLE_BODY = 11.0, (7.0, 15.0)  # points
_FEWEST_WORDS = 20  # that make an image a page, and not a crop with a page's proportions
_SAME_SIZE = 0.035


def estimate_dpi(width: int, height: int, ems: Floats) -> float:
    """From the paper, if the image has a paper's proportions and that makes the text a plausible size.

    Otherwise from the text, taken to be of the usual size.
    """
    short, long = sorted((width, height))
    body = float(np.median(ems)) if len(ems) else None
    for paper_short, paper_long in _PAPERS:
        dpi = short / paper_short
        if abs(long / dpi / paper_long - 1) < 0.015 and (
            body is None or (len(ems) >= _FEWEST_WORDS and _PLAUSIBLE_BODY[0] <= body * 72 / dpi <= _PLAUSIBLE_BODY[1])
        ):
            return max(round(dpi), 1)
    return SCREEN_DPI if body is None else max(round(body * 72 / _USUAL_BODY), 1)


def to_points(log_ems: Floats, weights: Floats, dpi: float) -> Floats:
    """To the half point, as word processors have it."""
    points = np.exp(settle(log_ems[:, None], weights, _SAME_SIZE)[:, 0]) * 72 / dpi
    return np.asarray(np.maximum(np.round(2 * points) / 2, 0.5), np.float32)
