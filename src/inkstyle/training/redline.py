"""Striking and underlining words of a real page, as a redline does."""

import numpy as np

from inkstyle.lines.strips import to_grey
from inkstyle.style.attributes import FLAGS
from inkstyle.training.labels import Sheet

_UNDERLINE, _STRIKE = FLAGS.index("underline"), FLAGS.index("strike")


def redline(sheet: Sheet, rng: np.random.Generator) -> None:
    """Draw rules over random runs of words, and label them. Changes the sheet."""
    heights = {_UNDERLINE: rng.uniform(0.07, 0.16), _STRIKE: -rng.uniform(0.23, 0.35)}
    weight, rate = rng.uniform(0.035, 0.07), rng.uniform(0.1, 0.6)
    for rows in sheet.lines:
        starts = [*np.flatnonzero(rows["starts_word"]), len(rows)]
        if rng.random() > rate or not rows["em"].all() or rows["flags"][:, [_UNDERLINE, _STRIKE]].any():
            continue
        cuts = np.sort(rng.choice(starts, 3)) if rng.random() < 0.7 else (0, len(rows), len(rows))
        for flag, start, stop in zip(rng.permutation([_STRIKE, _UNDERLINE]), cuts, cuts[1:], strict=False):
            if start == stop:
                continue
            run, em = rows[start:stop], rows["em"][start]
            run["flags"][:, flag] = 1
            top, color = max(round(run["baseline"][0] + heights[int(flag)] * em), 0), run["color"][:1]
            left, right = max(round(run["box"][0, 0] - 0.04 * em), 0), round(run["box"][-1, 2] + 0.04 * em)
            ink = color if sheet.pixels.ndim == 3 else to_grey(color[None].copy())
            sheet.pixels[top : top + max(round(weight * em), 1), left:right] = ink
