"""Looking at lines: cut each, run the line model, and cut again where it says that the first guess was off."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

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
    evened,
    grey_levels,
    median,
    smooth_along,
    to_ink,
    turned_over,
)
from inkstyle.ocr.alphabet import FRAME, OWN_ALPHABET
from inkstyle.ocr.ctc import Frames, Reading
from inkstyle.ocr.words import Span, own_words
from inkstyle.style.attributes import OUTPUT
from inkstyle.style.columns import LineNetwork, run_strips

_RECUTS = 2
_SIZE_TOLERANCE, _BASELINE_TOLERANCE = 0.11, 0.07  # what training made the model used to
_LEAST_LEGIBILITY = 0.5  # sure letters to the em; plain text has two
_SMALLEST_EM = 4.0
_SMALL_CAPS = 0.76  # their size, beside that of capitals
_UNUSUAL = ("strike", "super", "sub")


class Hand(NamedTuple):
    """A handwritten stretch of a strip."""

    left: float
    right: float
    evidence: float


@dataclass(frozen=True)
class SeenLine:
    strip: Strip
    ink: Floats
    contrast: float
    columns: Floats
    frames: Frames
    hands: tuple[Hand, ...] = ()

    def hand_at(self, span: Span) -> Hand | None:
        return next((hand for hand in self.hands if hand.left <= (span.left + span.right) / 2 <= hand.right), None)

    @property
    def is_all_handwritten(self) -> bool:
        return bool(self.hands) and self.hands[0][:2] == (0, self.strip.width)

    def is_unusual(self, left: float, right: float) -> bool:
        """Whether a stretch holds struck, raised or lowered text, which general engines misread."""
        flags = self.columns[int(left) // COLUMN : int(right) // COLUMN + 1, [OUTPUT[name] for name in _UNUSUAL]]
        return bool((flags > 0).any(1).sum() >= 2)

    @cached_property
    def words(self) -> list[Span]:
        """As our reader alone has them."""
        return own_words(self.frames.reading, self.strip.width)

    @cached_property
    def _letters(self) -> Reading:
        return self.frames.reading.letters_between(MARGIN * EM / 2, self.strip.width - MARGIN * EM / 2)

    def at_letters(self, name: str) -> Floats:
        return np.asarray(self.columns[:, OUTPUT[name]].take((self._letters.centres // COLUMN).astype(int)))

    @property
    def is_in_small_caps(self) -> bool:
        """Whether most of its letters are, and none is a plain small letter."""
        flagged, text = self.at_letters("small_caps") > 0, self._letters.text
        return (
            2 * int(flagged.sum()) > sum(map(str.isalpha, text))
            and sum(sign.islower() for sign, flag in zip(text, flagged, strict=True) if not flag) < 2
        )

    @property
    def legibility(self) -> float:
        return float(np.sum(self._letters.confidences**4))

    @property
    def is_illegible(self) -> bool:
        return self.legibility < _LEAST_LEGIBILITY * (self.strip.width / EM - 2 * MARGIN)

    def better_course(self, strictness: float = 1) -> Course | None:
        """Where the model sees the line to be; None if the strip was cut well enough."""
        course, x = self.strip.course, self._letters.centres
        if not len(x):
            return None
        log_em, drops = median(self.at_letters("log_em")), self.at_letters("baseline")
        trust = 1 / (0.05 + abs(drops - median(drops)))
        points, drop = smooth_along(x, drops, trust, (MARGIN * EM, self.strip.width - MARGIN * EM), EM)
        if strictness * abs(log_em) < _SIZE_TOLERANCE and strictness * abs(drop).max() < _BASELINE_TOLERANCE:
            return None
        baseline = self.strip.to_page(points, BASELINE + drop.clip(-0.5, 0.5) * EM)
        return replace(course, baseline=baseline, em=course.em * float(np.exp(np.clip(log_em, -0.6, 0.6))))


def look(network: LineNetwork, grey: Pixels, courses: list[Course]) -> list[SeenLine]:
    strips = [cut_strip(grey, course) for course in courses]
    pixels = [evened(strip.pixels) if strip.course.shadowed else strip.pixels for strip in strips]
    levels = list(map(grey_levels, pixels, [course.dark_text for course in courses], strict=True))
    inks = [to_ink(each, *level) for each, level in zip(pixels, levels, strict=True)]
    return [
        SeenLine(strip, ink, contrast, columns, Frames(text, OWN_ALPHABET, FRAME))
        for strip, ink, (_, contrast), (columns, text) in zip(
            strips, inks, levels, run_strips(network, inks), strict=True
        )
    ]


def see_lines(network: LineNetwork, grey: Pixels, courses: list[Course], strictness: float = 1) -> list[SeenLine]:
    """`strictness` divides the errors of size and baseline that a strip may keep."""
    courses = [replace(course, em=max(course.em, _SMALLEST_EM)) for course in courses]
    shear = camera_shear(grey, courses)
    lines = look(network, grey, [replace(course, shear=shear) for course in courses])
    for index, course in enumerate(courses):
        run = abs(course.baseline[-1] - course.baseline[0])
        if run[1] > run[0]:  # it may run up the page or down
            other = look(network, grey, [turned_over(course)])[0]
            lines[index] = max(lines[index], other, key=lambda line: line.legibility)
        if lines[index].contrast < 0:  # the paper around a highlight can pass for light text
            other = look(network, grey, [replace(lines[index].strip.course, dark_text=True)])[0]
            lines[index] = max(lines[index], other, key=lambda line: line.legibility)
        if lines[index].is_illegible:  # and a strong shadow for ink
            other = look(network, grey, [replace(lines[index].strip.course, shadowed=True)])[0]
            lines[index] = other if other.legibility > 1.5 * lines[index].legibility else lines[index]

    doubtful = list(range(len(lines)))
    for _ in range(_RECUTS):
        better = {index: found for index in doubtful if (found := lines[index].better_course(strictness))}
        for index, line in zip(better, look(network, grey, list(better.values())), strict=True):
            lines[index] = line
        doubtful = list(better)
    return lines


def without_false_small_caps(network: LineNetwork, grey: Pixels, lines: list[SeenLine]) -> list[SeenLine]:
    """Alone on a line, capitals pass for the small capitals of a larger size. Take the plainer of the two readings."""
    small = [index for index, line in enumerate(lines) if line.is_in_small_caps]
    smaller = [replace(lines[index].strip.course, em=_SMALL_CAPS * lines[index].strip.course.em) for index in small]
    plain = {
        index: line
        for index, line in zip(small, look(network, grey, smaller), strict=True)
        if not line.is_in_small_caps
    }
    return [plain.get(index, line) for index, line in enumerate(lines)]
