"""Boxes on the page for stretches of a strip."""

import numpy as np

from inkstyle.document import Box
from inkstyle.lines.fit import ink_extent
from inkstyle.lines.strips import BASELINE, EM, HEIGHT
from inkstyle.ocr.words import Span
from inkstyle.style.seen import SeenLine

_SLACK = 0.13  # ems by which a font's letters may pass the typical extent


def _inked(profile: np.ndarray, first: float, last: float) -> tuple[float, float]:
    """The part of `first` to `last` that holds ink; all of it if none does."""
    start = max(round(first), 0)
    found = np.flatnonzero(profile[start : max(round(last), start)] > 0.35)
    return (start + found[0], start + found[-1] + 1) if found.size else (first, last)


def ink_box(line: SeenLine, span: Span, raised_or_lowered: bool, size: tuple[int, int]) -> Box:
    """Tight around the letters, without the underline or the lines above and below. `size` is the page's."""
    middle = line.column_at((span.left + span.right) / 2)
    em, baseline = EM * np.exp(middle["log_em"]), BASELINE + EM * middle["baseline"]
    rise, drop = (0.9, 0.2) if raised_or_lowered else ink_extent(span.text)
    top, bottom = max(baseline - (rise + _SLACK) * em, 0), min(baseline + (drop * 1.2 + 0.03) * em, HEIGHT)
    rows = line.ink[int(top) : max(int(bottom) + 1, int(top) + 1)]
    left, right = _inked(rows.max(0, initial=0), span.left - 1, span.right + 1)
    top, bottom = _inked(line.ink[:, max(int(left), 0) : int(right)].max(1, initial=0), top, bottom)
    corners = line.strip.to_page([left, right, left, right], [top, top, bottom, bottom])
    x0, y0 = corners.min(0).round().clip(0, np.subtract(size, 1)).astype(int).tolist()
    x1, y1 = corners.max(0).round().clip((x0 + 1, y0 + 1), size).astype(int).tolist()
    return x0, y0, x1, y1
