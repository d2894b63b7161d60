"""Straight lines in the pixels: rules, dark or light, and the edges of shading."""

import cv2

from inkstyle.layout.canvas import Canvas, Plane, kernel
from inkstyle.layout.grid import Rule, Rules

_CONTRAST = 12
"""Grey levels across a rule, once noise is averaged out along it."""
_MOST_RULES = 1000
"""In one direction. Only hatching has more, and the longest are kept."""


def find_rules(canvas: Canvas) -> Rules:
    blank, clear = canvas.without_words(across=0, down=0), canvas.without_words(across=3, down=2)
    return Rules(_rules(canvas, blank, clear, level=True), _rules(canvas, blank, blank, level=False))


def _rules(canvas: Canvas, blank: Plane, clear: Plane, level: bool) -> list[Rule]:
    """A rule lies in `blank`. The tops and feet of letters make an edge there too, so some of it must be in `clear`."""

    def shape(along: int, across: int) -> tuple[int, int]:
        return (along, across) if level else (across, along)

    contrast = cv2.morphologyEx(cv2.blur(canvas.grey, shape(3, 1)), cv2.MORPH_GRADIENT, kernel(*shape(1, 3)))
    edges = cv2.bitwise_and(cv2.threshold(contrast, _CONTRAST, 255, cv2.THRESH_BINARY)[1], blank)
    straight = cv2.morphologyEx(edges, cv2.MORPH_OPEN, kernel(*shape(canvas.length(1.5 if level else 1.1), 1)))
    mended = cv2.morphologyEx(straight, cv2.MORPH_CLOSE, kernel(*shape(canvas.length(0.6), 1)))
    sure = cv2.bitwise_and(mended, clear)
    rules = []
    for contour in cv2.findContours(mended, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        extent = (x, y, width, height) if level else (y, x, height, width)
        start, side, length, thickness = (value / canvas.scale for value in extent)
        straight_enough = thickness < 0.7 * canvas.em + 0.04 * length
        if length < (2.5 if level else 1.2) * canvas.em or not straight_enough:
            continue
        if cv2.countNonZero(sure[y : y + height, x : x + width]) > 0.5 * extent[2]:
            along, across = contour[:, 0].T[:: 1 if level else -1]
            slope = float(across[along.argmax()] - across[along.argmin()]) / extent[2]
            rules.append(Rule(side + thickness / 2, start, start + length, thickness / 2, slope))
    return sorted(sorted(rules, key=lambda rule: rule.start - rule.end)[:_MOST_RULES])
