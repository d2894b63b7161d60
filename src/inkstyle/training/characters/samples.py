"""Windows of a pool's tape, with the cell and the labels of each character in them."""

import numpy as np

from inkstyle.lines.strips import HEIGHT, encoder_input
from inkstyle.style.characters import WINDOW
from inkstyle.training.batches import Arrays
from inkstyle.training.characters.cells import cells_of
from inkstyle.training.pool import Pool
from inkstyle.training.taco.six_heads import labels_of
from inkstyle.training.windows import Windows, font_classes

_MOST = 48  # characters in a window; only rows of dots have more


class CharacterWindows:
    def __init__(self, pool: Pool, fonts: list[str], color: bool) -> None:
        self._pool, self._color, self._classes = pool, color, font_classes(pool, fonts)
        self._windows, self._cells = Windows(pool, fonts), cells_of(pool.characters)
        self._offsets = np.repeat(pool.line_starts[:-1], pool.lines["characters"])

    def draw(self, count: int, rng: np.random.Generator) -> Arrays:
        """Boxes and labels are padded; `counts` says how many are true."""
        starts = rng.integers(len(self._pool.tape) - WINDOW, size=count)
        first, last = np.searchsorted(self._windows.centres, [starts, starts + WINDOW])
        rows = (first[:, None] + np.arange(_MOST)).clip(max=len(self._cells) - 1)
        boxes = self._cells[rows] + (self._offsets[rows] - starts[:, None])[..., None] * [1, 0, 1, 0]
        return {
            "ink": self._rgb(starts) if self._color else self._windows.ink(starts, WINDOW),
            "boxes": boxes.clip([0, 0, 1, 0], [WINDOW - 1, HEIGHT, WINDOW, HEIGHT]).astype(np.float32),
            "labels": labels_of(self._pool.characters[rows.ravel()], self._classes).reshape(count, _MOST, -1),
            "counts": np.minimum(last - first, _MOST),
        }

    def _rgb(self, starts: np.ndarray) -> np.ndarray:
        windows = (np.broadcast_to(self._pool.tape[start : start + WINDOW], (WINDOW, HEIGHT, 3)) for start in starts)
        return np.array([encoder_input(window.swapaxes(0, 1), color=True) for window in windows])
