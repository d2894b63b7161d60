"""Which way up a page lies: its lines tell the axis, and which way they can be read tells the rest."""

from dataclasses import replace
from typing import cast

import numpy as np

from inkstyle.document import Rotation
from inkstyle.lines.strips import Course, Pixels, cut_strip, turned_over
from inkstyle.models import Models
from inkstyle.ocr.alphabet import FOREIGN
from inkstyle.ocr.ctc import Reading
from inkstyle.ocr.general import ZOOM
from inkstyle.style.seen import look

_PROBES, _PROBE_EMS = 4, 14
_LEGIBLE, _CLEARLY_BETTER = 0.85, 0.12  # in the mean confidence of the letters, squared
_FEWEST_LETTERS = 4


def _start_of(course: Course) -> Course:
    start, run = course.baseline[0], course.baseline[-1] - course.baseline[0]
    share = min(_PROBE_EMS * course.em / max(float(np.hypot(*run)), 1), 1)
    return replace(course, baseline=np.stack([start, start + share * run]))


def _legibility(readings: list[Reading]) -> float:
    sure = [
        0 if sign == FOREIGN else confidence**2
        for reading in readings
        for sign, confidence in zip(reading.text, reading.confidences.tolist(), strict=True)
        if sign != " "
    ]
    return float(sum(sure) / max(len(sure), _FEWEST_LETTERS))


def find_rotation(models: Models, page: Pixels, grey: Pixels, courses: list[Course]) -> Rotation:
    """The degrees by which to turn the page clockwise. Vertical `courses` run up the page."""
    if not courses:
        return 0
    runs = np.array([abs(course.baseline[-1] - course.baseline[0]) / course.em for course in courses])
    vertical = runs[:, 1] > runs[:, 0]
    sideways = bool(runs[vertical].sum() > 2 * runs[~vertical].sum())
    longest = np.argsort(-runs.max(1) * (vertical == sideways))[: min(2 * _PROBES, np.sum(vertical == sideways))]
    probes = [_start_of(courses[index]) for index in longest[:: 1 + (len(longest) > _PROBES)]]

    def by_ours(probes: list[Course]) -> float:
        return _legibility([line.frames.reading for line in look(models.style.line, grey, probes)])

    def by_general(probes: list[Course]) -> float:
        return _legibility([models.general_reader(cut_strip(page, probe, ZOOM).pixels).reading for probe in probes])

    flipped = False
    for judge in (by_ours, by_general):
        if (forwards := judge(probes)) > _LEGIBLE:
            flipped = False
            break
        backwards = judge([turned_over(probe) for probe in probes])
        flipped = backwards > max(forwards + _CLEARLY_BETTER, 0.7)
        if flipped and backwards > _LEGIBLE:
            break
    return cast(Rotation, 90 * sideways + 180 * flipped)
