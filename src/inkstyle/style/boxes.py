"""Boxes on the page for stretches of a strip."""

import numpy as np

from inkstyle.document import Box
from inkstyle.lines.fit import ink_extent
from inkstyle.lines.strips import BASELINE, COLUMN, EM, HEIGHT
from inkstyle.ocr.words import Span
from inkstyle.style.attributes import OUTPUT
from inkstyle.style.seen import SeenLine

_INK = 0.35
_SLACK = 0.13  # ems by which a font's letters may pass the typical extent


def _inked(mask: np.ndarray, first: float, last: float, axis: int) -> tuple[float, float]:
    """The part of `first` to `last`, along `axis`, that holds ink; all of it if none does."""
    start = max(round(first), 0)
    part = slice(start, max(round(last), start))
    found = (mask[part].any(1) if axis == 0 else mask[:, part].any(0)).tobytes()
    return (start + found.find(1), start + found.rfind(1) + 1) if 1 in found else (first, last)


def ink_boxes(line: SeenLine, spans: list[Span], raised_or_lowered: list[bool], size: tuple[int, int]) -> list[Box]:
    """Tight around the letters, without the underline or the lines above and below. `size` is the page's."""
    if not spans:
        return []
    middles = np.array([(span.left + span.right) / 2 for span in spans]).astype(int) // COLUMN
    log_ems, drops = line.columns[middles.clip(0, len(line.columns) - 1)][:, [OUTPUT["log_em"], OUTPUT["baseline"]]].T
    inked, edges = line.ink > _INK, []
    for span, shifted, em, baseline in zip(
        spans, raised_or_lowered, (EM * np.exp(log_ems)).tolist(), (BASELINE + EM * drops).tolist(), strict=True
    ):
        rise, drop = (0.9, 0.2) if shifted else ink_extent(span.text)
        top, bottom = max(baseline - (rise + _SLACK) * em, 0), min(baseline + (drop * 1.2 + 0.03) * em, HEIGHT)
        left, right = _inked(inked[int(top) : max(int(bottom), int(top)) + 1], span.left - 1, span.right + 1, axis=1)
        edges.append((left, right, *_inked(inked[:, max(int(left), 0) : int(right)], top, bottom, axis=0)))
    table = np.array(edges)
    corners = line.strip.to_page(table[:, [0, 1, 0, 1]], table[:, [2, 2, 3, 3]])
    starts = corners.min(1).round().clip(0, np.subtract(size, 1))
    return list(map(tuple, np.hstack([starts, corners.max(1).round().clip(starts + 1, size)]).astype(int).tolist()))
