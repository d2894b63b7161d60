"""The paper's tint and the light that falls on it."""

import cv2
import numpy as np

from inkstyle.lines.strips import Floats, Pixels

_SAMPLES, _CELLS = 384, 48  # along the longer side
_WIDEST_SHADING = 9  # cells; anything darker than its surroundings and narrower than this is printed, not shadow
_DEEPEST_SHADOW, _OTHER_HUE = 0.4, 0.2
_DARKEST_PAPER, _STRONGEST_TINT = 90, 0.4


class Paper:
    """What blank paper looks like at each place of an RGB page."""

    def __init__(self, page: Pixels) -> None:
        stride = max(max(page.shape[:2]) // _SAMPLES, 1)
        samples = np.ascontiguousarray(page[::stride, ::stride])
        self._size = np.array(page.shape[1::-1])
        self._map = np.full((1, 1, 3), 255, np.float32)
        packed = samples.reshape(-1, 3) @ np.array([65536, 256, 1])
        values, counts = np.unique(packed, return_counts=True)
        self.is_exact = bool(np.sort(counts)[-4:].sum() > 0.6 * len(packed))
        """Whether the image is rendered, not captured, so that its colours are the document's own."""
        if self.is_exact and values[counts.argmax()] % 0x010101 == 0 and values[counts.argmax()] < 0xE0E0E0:
            self.is_exact = values[counts.argmax()] < 0x808080  # flat mid grey is a scanner's rendering of white
        if not self.is_exact:
            self._estimate(samples)

    def _estimate(self, samples: Pixels) -> None:
        size = np.maximum(np.array(samples.shape[1::-1]) * _CELLS // max(samples.shape[:2]), 1).tolist()
        without_text = cv2.morphologyEx(cv2.medianBlur(samples, 3), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        cells = cv2.resize(without_text, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        brightness = cells.min(2)
        white = np.median(cells[brightness >= np.percentile(brightness, 90)], axis=0)
        if white.max() < _DARKEST_PAPER or np.ptp(white) > _STRONGEST_TINT * white.max():
            return  # a dark or coloured design, not paper
        shares = cells / white
        light = shares.max(2)
        blank = (np.ptp(shares, axis=2) < _OTHER_HUE * light) & (light > _DEEPEST_SHADOW)
        closed = cv2.morphologyEx(light * blank, cv2.MORPH_CLOSE, np.ones((_WIDEST_SHADING,) * 2, np.uint8))
        self._map = np.where(closed < _DEEPEST_SHADOW, 1, closed)[..., None] * white

    def at(self, points: Floats) -> Floats:
        """The colour of blank paper at each `(x, y)`."""
        shape = np.array(self._map.shape[1::-1])
        x, y = (points / self._size * shape).astype(int).clip(0, shape - 1).T
        return np.asarray(self._map[y, x], np.float32)
