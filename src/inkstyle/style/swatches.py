"""Measuring the colour of each piece of a line against its own background."""

import cv2
import numpy as np

from inkstyle.lines.strips import BASELINE, Floats, Pixels, cut_strip
from inkstyle.ocr.words import Span
from inkstyle.style.attributes import OUTPUT
from inkstyle.style.columns import mean_between
from inkstyle.style.paper import Paper
from inkstyle.style.seen import SeenLine

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_ROWS = slice(5, 27)  # of a strip: from the ascenders to the descenders, inside any highlight
_SMEAR = 2.0  # strip pixels; JPEG and cameras blur hue more than brightness, so both are blurred beyond that
_MOST_THINNING = 2.5  # by which blur can have weakened a stroke


def _measure(sharp: Floats, smeared: Floats, contrast: float) -> tuple[Floats, Floats]:
    """A background, and the step from it to the ink, from one word's pixels as rows.

    Blur mixes a thin stroke with its background. That keeps the direction of the step, which is measured here, but
    shortens it, so its length comes from `contrast`: the model's estimate, negative for light text on dark.
    """
    ranked = np.sort(sharp)
    count = len(ranked)
    darkest, usual, lightest = ranked[[count // 40, count // 2, -1 - count // 40]]
    if lightest - usual > (usual - darkest) * (0.5 if contrast < 0 else 3):
        ground, reached = ranked[count // 5], lightest
    else:
        ground, reached = ranked[count * 4 // 5], darkest
    middle = smeared.mean(0)
    offsets = smeared - middle
    brightness = offsets @ LUMA
    direction = (brightness @ offsets + 1) / (brightness @ brightness + 1)
    length = np.clip(abs(contrast), abs(reached - ground), _MOST_THINNING * abs(reached - ground))
    return middle + direction * (ground - middle @ LUMA), direction * length * np.sign(reached - ground)


def measure_line(page: Pixels, paper: Paper, line: SeenLine, spans: list[Span]) -> list[tuple[Floats, Floats]]:
    """Each span's background and its step to the ink, in RGB, as they would be on white paper in even light."""
    strip = line.strip
    blank = paper.at(strip.to_page(np.arange(strip.width), np.full(strip.width, BASELINE)))
    pixels = cut_strip(page, strip.course).pixels[_ROWS] * (255 / blank)
    sharp, smeared = pixels @ LUMA, cv2.GaussianBlur(pixels, (0, 0), sigmaX=0.7, sigmaY=_SMEAR)
    lefts, rights = np.array([(span.left, span.right) for span in spans]).T
    strengths = np.exp(mean_between(line.columns[:, OUTPUT["log_strength"], None], lefts, rights)[:, 0])
    starts = lefts.astype(int).clip(0, strip.width - 1)
    measured = []
    for start, right, strength in zip(starts, rights, strengths, strict=True):
        columns = np.s_[:, start : max(int(right) + 1, start + 1)]
        contrast = strength * line.contrast * 255 / (blank[start] @ LUMA)
        measured.append(_measure(sharp[columns].ravel(), smeared[columns].mean(1), contrast))
    return measured
