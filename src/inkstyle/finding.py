"""Which lines to believe. The line model judges, by how much of them it can read."""

from dataclasses import replace
from math import inf

from inkstyle.lines.detect import mend
from inkstyle.lines.strips import BASELINE, EM, Course, Pixels
from inkstyle.models import Models
from inkstyle.style.hands import spot_hands
from inkstyle.style.seen import Hand, SeenLine, look, see_lines

_TINY_EM, _TINY_SHARE = 8.0, 1 / 250  # in pixels, and of the image's longer side
_PROBES = 16
_MOSTLY = 0.8
_MUCH_HARDER = 0.6
_STROKE = 2  # letters, as which a descender or a loop may be read
_WIDEST_STROKE, _STROKE_REACH = 3.0, 0.9  # ems: of its strip, and from the baseline of its line
_WIDEST_GAP, _SAME_LINE = 2.0, 0.6  # ems, along a handwritten line and across it


def own_lines(models: Models, grey: Pixels) -> list[Course]:
    """Our detector's, without the thousands of tiny ones that it can see in water, grass or cloth."""
    courses, limit = models.page_detector(grey), max(_TINY_EM, _TINY_SHARE * max(grey.shape))
    tiny = [course for course in courses if course.em < limit]
    if len(tiny) < 2 * _PROBES:
        return courses
    probes = look(models.style.line, grey, tiny[:: len(tiny) // _PROBES])
    is_texture = sum(line.is_illegible for line in probes) > _MOSTLY * len(probes)
    return [course for course in courses if course.em >= limit] if is_texture else courses


def _lies_in(line: SeenLine, other: SeenLine, reach: float = _SAME_LINE) -> bool:
    x, y = other.strip.from_page(line.strip.course.baseline)
    return line.strip.width < other.strip.width and bool(
        x.min() > 0 and x.max() < other.strip.width and abs(y - BASELINE).max() < reach * EM
    )


def with_hands(models: Models, grey: Pixels, lines: list[SeenLine]) -> list[SeenLine]:
    """Found lines with their handwriting marked. The detector breaks a hand at wide gaps, and sees parts twice."""
    lines = spot_hands(models.spotter, lines)
    written = [line for line in lines if line.is_all_handwritten]
    kept = {id(line.strip.course): line for line in written if not any(_lies_in(line, other) for other in written)}
    courses = mend([line.strip.course for line in kept.values()], _WIDEST_GAP)
    joined = see_lines(models.style.line, grey, [course for course in courses if id(course) not in kept])
    whole = [kept[id(course)] for course in courses if id(course) in kept]
    whole += [replace(line, hands=(Hand(0, line.strip.width, inf),)) for line in joined]

    def is_stroke(line: SeenLine) -> bool:
        is_short = len(line.frames.reading.text.replace(" ", "")) <= _STROKE and line.strip.width < _WIDEST_STROKE * EM
        return is_short and any(_lies_in(line, other, _STROKE_REACH) for other in lines if other.hands)

    lines = [line for line in lines if not line.is_all_handwritten] + whole
    return [line for line in lines if not is_stroke(line)]


def whole_lines(lines: list[SeenLine], height: int) -> list[SeenLine]:
    """Without those that a crop's edge cuts through. Half a letter passes for a whole one, large and narrow."""
    ease = [line.legibility / sum(len(word.text) or 1 for word in line.words) for line in lines]

    def is_at_edge(course: Course) -> bool:
        levels = course.baseline[:, 1]
        return bool(levels.min() < 0.6 * course.em or levels.max() > height - 0.1 * course.em)

    return [
        line
        for line, own in zip(lines, ease, strict=True)
        if own >= _MUCH_HARDER * max(ease) or not is_at_edge(line.strip.course)
    ]
