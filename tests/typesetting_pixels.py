"""The pixels of pages that `typesetting` sets: words as stems, with rules and photographs."""

import cv2
import numpy as np
from typesetting import HEIGHT, WIDTH, line

from inkstyle.document import Line

MERGED = [
    ((0, 0, 1, 1), "Region"),
    ((0, 1, 1, 2), "Sales by half"),
    ((1, 0, 2, 1), "North"),
    ((1, 1, 1, 1), "12"),
    ((1, 2, 1, 1), "a|b"),
    ((2, 1, 1, 1), ""),
    ((2, 2, 1, 1), "40"),
    ((3, 0, 1, 1), "South"),
    ((3, 1, 1, 1), "7"),
    ((3, 2, 1, 1), ""),
]
"""Row, column, their spans, and the text of each cell of `ruled_table`."""


def blank() -> np.ndarray:
    return np.full((HEIGHT, WIDTH, 3), 255, np.uint8)


def drawn(lines: list[Line], pixels: np.ndarray | None = None, degrees: float = 0) -> np.ndarray:
    pixels = blank() if pixels is None else pixels.copy()
    for x0, y0, x1, y1 in (word.box for each in lines for word in each.words):
        pixels[y0:y1, x0:x1:6] = pixels[y0:y1, x0 + 1 : x1 : 6] = 0
    turn = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), -degrees, 1)
    return cv2.warpAffine(pixels, turn, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)


def photograph(width: int, height: int, seed: int = 0) -> np.ndarray:
    coarse = np.random.default_rng(seed).integers(0, 200, (height // 40, width // 40, 3), np.uint8)
    return cv2.resize(coarse, (width, height))


def ruled_table() -> tuple[np.ndarray, list[Line]]:
    """Its first row and its last cell are shaded."""
    pixels, lines = blank(), []
    for (row, column, rows, columns), text in MERGED:
        left, top = 250 + 400 * column, 500 + 80 * row
        corners = (left, top), (left + 400 * columns, top + 80 * rows)
        if row == 0 or (row, column) == (3, 2):
            cv2.rectangle(pixels, *corners, (200, 220, 255), -1)
        cv2.rectangle(pixels, *corners, (0, 0, 0), 2)
        if text:
            lines.append(line(text, left + 15, top + 50, background="#c8dcff" if row == 0 else "#ffffff"))
    return pixels, lines
