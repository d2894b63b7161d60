"""Looking at lines: cut each, run the line model, and cut again where it says that the first guess was off."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkstyle.lines.lean import camera_shear
from inkstyle.lines.strips import (
    BASELINE,
    COLUMN,
    EM,
    MARGIN,
    Course,
    Floats,
    Pixels,
    Strip,
    cut_strip,
    grey_levels,
    smooth_along,
    to_ink,
)
from inkstyle.ocr.alphabet import FRAME, OWN_ALPHABET
from inkstyle.ocr.ctc import Frames, Reading
from inkstyle.style.attributes import OUTPUT
from inkstyle.style.columns import LineNetwork, run_strips

_RECUTS = 2
_SIZE_TOLERANCE, _BASELINE_TOLERANCE = 0.11, 0.07  # what training made the model used to
_SMALLEST_EM = 4.0
_UNUSUAL = ("strike", "super", "sub")


@dataclass(frozen=True)
class SeenLine:
    strip: Strip
    ink: Floats
    contrast: float
    columns: Floats
    frames: Frames

    def is_unusual(self, left: float, right: float) -> bool:
        """Whether a stretch holds struck, raised or lowered text, which general engines misread."""
        flags = self.columns[int(left) // COLUMN : int(right) // COLUMN + 1, [OUTPUT[name] for name in _UNUSUAL]]
        return bool((flags > 0).any(1).sum() >= 2)

    def column_at(self, x: float) -> dict[str, float]:
        column = self.columns[min(max(int(x) // COLUMN, 0), len(self.columns) - 1)]
        return dict(zip(OUTPUT, column[: len(OUTPUT)].tolist(), strict=True))

    @cached_property
    def _letters(self) -> Reading:
        return self.frames.reading.letters_between(MARGIN * EM / 2, self.strip.width - MARGIN * EM / 2)

    def at_letters(self, name: str) -> Floats:
        return self.columns[:, OUTPUT[name]].take((self._letters.centres // COLUMN).astype(int))

    @property
    def legibility(self) -> float:
        return float(np.sum(self._letters.confidences**4))

    def better_course(self) -> Course | None:
        """Where the model sees the line to be; None if the strip was cut well enough."""
        course, x = self.strip.course, self._letters.centres
        if not len(x):
            return None
        log_em, drops = float(np.median(self.at_letters("log_em"))), self.at_letters("baseline")
        trust = 1 / (0.05 + abs(drops - np.median(drops)))
        points, drop = smooth_along(x, drops, trust, (MARGIN * EM, self.strip.width - MARGIN * EM), EM)
        if abs(log_em) < _SIZE_TOLERANCE and abs(drop).max() < _BASELINE_TOLERANCE:
            return None
        baseline = self.strip.to_page(points, BASELINE + drop.clip(-0.5, 0.5) * EM)
        return Course(baseline, course.em * float(np.exp(np.clip(log_em, -0.6, 0.6))), course.shear)


def _look(network: LineNetwork, grey: Pixels, courses: list[Course]) -> list[SeenLine]:
    strips = [cut_strip(grey, course) for course in courses]
    levels = [grey_levels(strip.pixels) for strip in strips]
    inks = [to_ink(strip.pixels, *level) for strip, level in zip(strips, levels, strict=True)]
    return [
        SeenLine(strip, ink, contrast, columns, Frames(text, OWN_ALPHABET, FRAME))
        for strip, ink, (_, contrast), (columns, text) in zip(
            strips, inks, levels, run_strips(network, inks), strict=True
        )
    ]


def _turned_over(course: Course) -> Course:
    run = course.baseline[-1] - course.baseline[0]
    up = np.array([run[1], -run[0]]) / np.hypot(*run)
    return Course((course.baseline[::-1] + 0.55 * course.em * up).astype(np.float32), course.em)


def see_lines(network: LineNetwork, grey: Pixels, courses: list[Course]) -> list[SeenLine]:
    courses = [replace(course, em=max(course.em, _SMALLEST_EM)) for course in courses]
    shear = camera_shear(grey, courses)
    lines = _look(network, grey, [replace(course, shear=shear) for course in courses])
    for index, course in enumerate(courses):
        run = abs(course.baseline[-1] - course.baseline[0])
        if run[1] > run[0]:  # it may run up the page or down
            other = _look(network, grey, [_turned_over(course)])[0]
            lines[index] = max(lines[index], other, key=lambda line: line.legibility)

    doubtful = list(range(len(lines)))
    for _ in range(_RECUTS):
        better = {index: found for index in doubtful if (found := lines[index].better_course())}
        for index, line in zip(better, _look(network, grey, list(better.values())), strict=True):
            lines[index] = line
        doubtful = list(better)
    return lines
