"""The labels of a character and of a line, as rows of arrays, and a clean page with its labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkstyle.lines.strips import Pixels
from inkstyle.style.attributes import FLAGS

Rows = NDArray[Any]
UNKNOWN = -1
PLAIN_HERE = -2
"""For bold: heavy, but no heavier than the page's body text. The page context learns it as 0; a line cannot tell."""

CHARACTER = np.dtype(
    [
        ("code", "i4"),  # the code point, or UNKNOWN
        ("box", "f4", 4),  # x0, y0, x1, y1 of the ink, with the side bearings where it is synthetic
        ("baseline", "f4"),
        ("em", "f4"),  # in pixels, 0 where unknown; that of the surrounding text for super- and subscripts
        ("size", "f2"),  # in points
        ("font", "i2"),  # index into the list of font names, or UNKNOWN
        ("color", "u1", 3),
        ("background", "u1", 3),
        ("flags", "i1", len(FLAGS)),  # 0, 1, UNKNOWN or PLAIN_HERE
        ("starts_word", "?"),
    ]
)

LINE = np.dtype(
    [
        ("page", "i4"),
        ("width", "i4"),  # pixel columns that it takes up in the pool
        ("characters", "i4"),
        ("paper", "f4"),
        ("contrast", "f4"),
        ("scale", "f4"),  # page pixels for each strip pixel
        ("origin", "f4", 2),  # where its baseline starts on the page
    ]
)


@dataclass(frozen=True)
class Sheet:
    """A clean page, and each line's `CHARACTER` rows in its pixels."""

    pixels: Pixels
    dpi: float
    lines: list[Rows]
    fonts: list[str]


def words_of(rows: NDArray[Any]) -> list[NDArray[Any]]:
    """A line's characters, word by word."""
    return np.split(rows, np.flatnonzero(rows["starts_word"])[1:])
