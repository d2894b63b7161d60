"""The lean that perspective gives a page. It tilts the margins along with the letters; italics do not."""

import numpy as np

from inkstyle.lines.strips import BASELINE, Course, Pixels, cut_strip, grey_levels, to_ink

_NEAREST, _FARTHEST = 2.0, 25.0  # ems between two lines whose starts are compared
_STEEPEST, _AGREEMENT = 0.4, 0.03
_FEWEST_PAIRS = 3
_MOST_LINES, _SAMPLED_LINES = 300, 12
_TRIED = np.arange(-_STEEPEST, _STEEPEST + 0.01, 0.02)
_SEGMENT = 64
_HARMLESS = 0.05  # training made the model used to this much
_LESS_THAN_ITALIC = 0.06


def _margin_shear(courses: list[Course]) -> float | None:
    """The shear on which most pairs of lines agree, taken to start one under the other; None if too few do."""
    courses = courses[:: len(courses) // _MOST_LINES + 1]
    starts = np.array([course.baseline[0] for course in courses])
    run = np.sum([course.baseline[-1] for course in courses] - starts, axis=0)
    along = run / max(np.hypot(*run), 1e-6)
    steps = (starts[:, None] - starts) / np.median([course.em for course in courses])
    forward, up = steps @ along, steps @ (along[1], -along[0])
    compared = (up > _NEAREST) & (up < _FARTHEST) & (abs(forward) < _STEEPEST * up)
    shears = np.sort(forward[compared] / up[compared])
    agreeing = np.searchsorted(shears, shears + 2 * _AGREEMENT) - np.arange(len(shears))
    if agreeing.max(initial=0) < max(_FEWEST_PAIRS, len(shears) / 5):
        return None
    return float(np.median(shears[agreeing.argmax() :][: agreeing.max()]))


def _letter_shear(grey: Pixels, courses: list[Course]) -> float:
    """The shear under which the edges of most stems line up, on some of the longest lines."""
    longest = sorted(courses, key=lambda course: -np.ptp(course.baseline, axis=0).max() / course.em)
    chosen = longest[: 3 * _SAMPLED_LINES : 1 + min(len(longest) // (2 * _SAMPLED_LINES), 2)]
    strips = (cut_strip(grey, course).pixels[:, :1000] for course in chosen)
    ink = np.hstack([to_ink(strip, *grey_levels(strip))[6 : int(BASELINE)] for strip in strips])
    edges = np.pad(np.diff(ink, axis=1), ((0, 0), (0, -(ink.shape[1] - 1) % _SEGMENT)))
    # Rows are shifted by turning their phases. Interpolating would blur them, and so favour no shear at all.
    spectra = np.fft.rfft(edges.reshape(len(edges), -1, _SEGMENT)).transpose(2, 1, 0)
    shifts = np.outer(np.arange(len(edges)), _TRIED)
    phases = np.exp(-2j * np.pi * np.fft.rfftfreq(_SEGMENT)[:, None, None] * shifts).astype(np.complex64)
    sharpness = np.square(abs(spectra @ phases)).sum((0, 1))
    return float(_TRIED[sharpness.argmax()]) if edges.any() else 0.0


def camera_shear(grey: Pixels, courses: list[Course]) -> float:
    """The shear to take out of a page's lines."""
    if len(courses) < 3:  # too little to tell from italics
        return 0.0
    shear = _letter_shear(grey, courses)
    if shear > 0:  # italics lean forward too, so go no further than the margins bear out
        margins = _margin_shear(courses)
        shear = min(shear, _LESS_THAN_ITALIC if margins is None else max(margins + _AGREEMENT, 0))
    return shear if abs(shear) > _HARMLESS else 0.0
