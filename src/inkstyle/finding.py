"""Which lines to believe. The line model judges, by how much of them it can read."""

from inkstyle.lines.strips import Course, Pixels
from inkstyle.models import Models
from inkstyle.style.seen import SeenLine, look

_TINY_EM, _TINY_SHARE = 8.0, 1 / 250  # in pixels, and of the image's longer side
_PROBES = 16
_MOSTLY = 0.8
_MUCH_HARDER = 0.6


def own_lines(models: Models, grey: Pixels) -> list[Course]:
    """Our detector's, without the thousands of tiny ones that it can see in water, grass or cloth."""
    courses, limit = models.page_detector(grey), max(_TINY_EM, _TINY_SHARE * max(grey.shape))
    tiny = [course for course in courses if course.em < limit]
    if len(tiny) < 2 * _PROBES:
        return courses
    probes = look(models.style.line, grey, tiny[:: len(tiny) // _PROBES])
    is_texture = sum(line.is_illegible for line in probes) > _MOSTLY * len(probes)
    return [course for course in courses if course.em >= limit] if is_texture else courses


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
