"""Measuring the colour of each piece of a line against its own background."""

from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from inkstyle.lines.strips import BASELINE, LUMA, Floats, Pixels, cut_strip, median
from inkstyle.ocr.words import Span
from inkstyle.style.attributes import OUTPUT
from inkstyle.style.columns import mean_between
from inkstyle.style.paper import Paper
from inkstyle.style.seen import SeenLine

_ROWS = slice(5, 27)  # of a strip: from the ascenders to the descenders, inside any highlight
_SMEAR = 2.0  # strip pixels; JPEG and cameras blur hue more than brightness, so both are blurred beyond that
_THINNING_POWER = 1.5  # the model's estimates of thinning lean towards none; this power undoes that on validation pages


class _Stroke(NamedTuple):
    background: Floats
    direction: Floats
    """The change in RGB for each grey level towards the ink."""
    usual: float
    peak: float
    """Grey levels by which strokes, and their strongest pixels, differ from the background."""


def _measure(sharp: np.ndarray, smeared: Floats, light_line: bool) -> _Stroke:
    """From one word's grey pixels, and the mean colour of each of its blurred rows."""
    ranked = np.sort(sharp)
    count = len(ranked)
    darkest, middle, lightest = ranked[[count // 40, count // 2, -1 - count // 40]].tolist()
    sign = 1 if lightest - middle > (middle - darkest) * (0.5 if light_line else 3) else -1
    ranked = ranked[::-sign]
    ground = ranked[count * 4 // 5]
    mean = smeared.sum(0) / len(smeared)
    offsets = smeared - mean
    brightness = offsets @ LUMA
    slope = (brightness @ offsets + 1) / (brightness @ brightness + 1)
    usual, peak = abs(ranked[count // 40] - ground), abs(fmean(ranked[: count // 400 + 2].tolist()) - ground)
    return _Stroke(mean + slope * (ground - mean @ LUMA), sign * slope, max(usual, 1), peak)


def measure_line(page: Pixels, paper: Paper, line: SeenLine, spans: list[Span]) -> tuple[Floats, Floats, Floats]:
    """Each span's background and its step to the ink, in RGB, as they would be on white paper in even light;
    and the circumstances that bear on how true the step is.

    Blur mixes a thin stroke with its background. That keeps the direction of the step, but shortens it. The model
    judges by how much, from the line's strongest words.
    """
    strip = line.strip
    blank = paper.at(strip.to_page(np.arange(strip.width), np.full(strip.width, BASELINE)))
    pixels = cut_strip(page, strip.course).pixels[_ROWS] * (255 / blank)
    sharp, smeared = pixels @ LUMA, cv2.GaussianBlur(pixels, (0, 0), sigmaX=0.7, sigmaY=_SMEAR)
    summed = np.pad(smeared.cumsum(1), ((0, 0), (1, 0), (0, 0)))
    lefts, rights = np.array([(span.left, span.right) for span in spans]).T
    starts = lefts.astype(int).clip(0, strip.width - 1)
    strokes = [
        _measure(sharp[:, start:stop].ravel(), (summed[:, stop] - summed[:, start]) / (stop - start), line.contrast < 0)
        for start, stop in zip(
            starts.tolist(), (rights.astype(int).clip(starts, strip.width - 1) + 1).tolist(), strict=True
        )
    ]
    seen = dict(zip(OUTPUT, mean_between(line.columns[:, : len(OUTPUT)], lefts, rights).T, strict=True))
    backgrounds, directions, usual, peak = map(np.array, zip(*strokes, strict=True))
    light = blank[starts] @ LUMA / 255
    thinning = np.exp(seen["log_strength"]) * abs(line.contrast) / light / usual
    gain = min(max(median(thinning[usual >= 0.8 * usual.max()]), 1), 2) ** _THINNING_POWER
    ink, edges = seen["ink"].clip(0.01), seen["edges"].clip(0.01)
    circumstances = [np.log(thinning), usual / 255, peak / 255, light, np.log(strip.scale * ink / edges), ink]
    circumstances += [np.log(strip.scale) + seen["log_em"], np.full(len(spans), np.log(gain))]
    circumstances += [np.tanh(seen[flag] / 4) for flag in ("bold", "underline", "strike")]
    steps = directions * np.maximum(peak, usual * gain)[:, None]
    return backgrounds.astype(np.float32), steps.astype(np.float32), np.stack(circumstances, axis=1).astype(np.float32)
