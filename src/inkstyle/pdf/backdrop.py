"""What shows on the page, found by rendering it with and without its text.

Clipping, layers, masks and later drawing can all hide text or change what lies behind it. The renderer knows them all.
"""

from itertools import chain, compress
from operator import attrgetter

import cv2
import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from inkstyle.pdf.characters import Character
from inkstyle.pdf.objects import Floats, Rect, left_out, turn_points, turn_rects, turning

_MAX_SIDE = 2000
_MIN_CONTRAST = 12
_SAME_COLOR = 10
_MAX_LAYERS = 4
_FLAT = "_-‐–—−"
_WHITE, _PALE = 235, 190
# Where the background is sampled, in ems above the baseline: a strike covers too few of these to matter.
_SAMPLE_HEIGHTS = np.array([0.12, 0.2, 0.42, 0.52, 0.6, 0.66, 0.7])


class Backdrop:
    """A page without the text objects `texts`, and what they add to it."""

    def __init__(self, page: pdfium.PdfPage, texts: list[int]) -> None:
        self._page, self.texts = page, texts
        self._size = np.array(page.get_size())
        self.pixels = self._render(without=texts)
        self._shape = np.array(self.pixels.shape[1::-1])
        self._scale = self._shape / self._size

    def keep_visible(self, characters: list[Character], originals: dict[int, int]) -> list[Character]:
        """The characters that leave ink on the page, each given its background.

        `originals` names, for each text object that repeats another, the one whose characters are listed.
        """
        upright = np.fromiter(chain.from_iterable(map(attrgetter("box"), characters)), float).reshape(-1, 4)
        baselines, ems, sources = (np.array(list(map(attrgetter(name), characters))) for name in ("y", "em", "source"))
        pens = {pen: index for index, pen in enumerate(dict.fromkeys(map(attrgetter("pen"), characters)))}
        drawn_by = np.array([pens[character.pen] for character in characters])
        angles, colors = np.array([pen.angle for pen in pens])[drawn_by], np.array([p.color for p in pens])[drawn_by]

        # A letter shows if its middle does: the tips that stick out from under a redaction cannot be read.
        is_letter = np.array([c.text.isascii() and c.text.isalnum() for c in characters])
        trim = 0.25 * is_letter * (upright[:, 3] - upright[:, 1])
        boxes = turn_rects(upright + trim[:, None] * (0, 1, 0, -1), angles)
        middles = (boxes[:, :2] + boxes[:, 2:]) / 2
        cores = self._pixel_boxes(boxes)
        ink = self._ink(cores, self._pixel_boxes(turn_rects(upright, angles)), sources, originals)
        area = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) * self._scale.prod()
        visible = (np.abs(ink).max(axis=1) > 2 * area) & ((middles >= 0) & (middles < self._size)).all(axis=1)
        # A hyphen may lie wholly on a strike, and an underscore on an underline.
        for index in np.flatnonzero(~visible[1:-1] & visible[:-2] & visible[2:]) + 1:
            visible[index] = characters[index].text in _FLAT and drawn_by[index] in drawn_by[[index - 1, index + 1]]
        white = visible & (colors.min(axis=1) >= _WHITE)
        if self._lie_on_print(cores[white]):
            visible &= ~white

        x = (upright[:, :1] + upright[:, 2:3]) / 2
        backgrounds, even = self._backgrounds(
            *turn_points(x, baselines[:, None] - ems[:, None] * _SAMPLE_HEIGHTS, angles[:, None])
        )
        tinted = (backgrounds != 255).any(axis=1)
        for character, (red, green, blue) in zip(
            compress(characters, tinted), backgrounds[tinted].tolist(), strict=True
        ):
            character.background = red, green, blue
        # Gradients and blending show as ink of another hue than the fill colour promises.
        promised = colors - backgrounds
        lengths = np.linalg.norm(ink, axis=1) * np.linalg.norm(promised, axis=1)
        for field, is_sure in ("background", even), ("color", (ink * promised).sum(axis=1) > 0.9 * lengths):
            for index in np.flatnonzero(~is_sure):
                characters[index].unknown |= {field}
        return list(compress(characters, visible.tolist()))

    def shows(self, rect: Rect, beside: Character) -> bool:
        """Whether anything but text stands out from a character's background within `rect`, in its coordinates."""
        x0, y0, x1, y1 = self._pixel_boxes(np.array([turning(beside.pen.angle).rect(*rect)]))[0]
        contrast = np.abs(self.pixels[y0:y1, x0:x1] - np.array(beside.background))
        return bool(contrast.max(initial=0) > _MIN_CONTRAST)

    def erase(self, characters: list[Character]) -> None:
        """Paint over characters that cannot be left out of a rendering, as an annotation's cannot."""
        paint_over(self.pixels, characters, self._scale)

    def _render(self, without: list[int]) -> NDArray[np.uint8]:
        with left_out(without):
            bitmap = self._page.render(min(1.0, _MAX_SIDE / self._size.max()), rev_byteorder=True, may_draw_forms=False)
        pixels = np.array(bitmap.to_numpy()[..., :3], np.uint8)
        bitmap.close()
        return pixels

    def _ink(
        self, cores: NDArray[np.intp], boxes: NDArray[np.intp], sources: NDArray[np.intp], originals: dict[int, int]
    ) -> Floats:
        """What each character adds to its core. Texts in one place are drawn apart, lest one show for the other."""
        ink = -_sum_inside(self.pixels, cores)
        layers = self._layers(cores, boxes, sources)
        layer_of = dict(zip(sources.tolist(), layers.tolist(), strict=True))
        for layer in set(layer_of.values()):
            others = [text for text in self.texts if layer_of.get(originals.get(text, text), 0) != layer]
            ink[layers == layer] += _sum_inside(self._render(without=others), cores[layers == layer])
        return ink

    def _layers(self, cores: NDArray[np.intp], boxes: NDArray[np.intp], sources: NDArray[np.intp]) -> NDArray[np.intp]:
        """For each character, how many text objects lie over its own."""
        firsts = np.flatnonzero(np.diff(sources, prepend=0))
        owners = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(sources)))
        # Neighbours in a line, and lines set tight, share the pixels at their edges.
        spans = np.hstack(
            [np.minimum.reduceat(boxes[:, :2], firsts) + 1, np.maximum.reduceat(boxes[:, 2:], firsts) - 1]
        )
        x, y = ((cores[:, :2] + cores[:, 2:] - 1) // 2).clip(0, self._shape - 1).T
        layers = np.zeros(len(firsts), np.intp)
        remaining = np.arange(len(firsts))
        for layer in range(1, _MAX_LAYERS):
            topmost = np.full(self.pixels.shape[:2], -1, np.int32)
            for index, (x0, y0, x1, y1) in zip(remaining.tolist(), spans[remaining].clip(0).tolist(), strict=True):
                topmost[y0:y1, x0:x1] = index
            remaining = np.unique(owners[(topmost[y, x] > owners) & (layers[owners] == layer - 1)])
            if not len(remaining):
                break
            layers[remaining] = layer
        return layers[owners]

    def _lie_on_print(self, cores: NDArray[np.intp]) -> bool:
        """Whether white characters are an OCR layer, which shows only where it nicks the letters of a scan."""
        if not len(cores):
            return False
        pale = np.asarray(cv2.inRange(self.pixels, np.full(3, _PALE), np.full(3, 255)), np.uint8)
        areas = (cores[:, 2:] - cores[:, :2]).prod(axis=1)
        sums = _sum_inside(pale, cores)
        return bool(np.mean(sums > 0.2 * 255 * areas) > 0.6 and np.mean(sums < 0.95 * 255 * areas) > 0.5)

    def _pixel_boxes(self, boxes: Floats) -> NDArray[np.intp]:
        corners = np.hstack([np.floor(boxes[:, :2] * self._scale), np.ceil(boxes[:, 2:] * self._scale)])
        return np.asarray(corners.clip(0, np.tile(self._shape, 2)), np.intp)

    def _backgrounds(self, x: Floats, y: Floats) -> tuple[NDArray[np.int16], NDArray[np.bool_]]:
        """The commonest colour at each row of points, and whether most of them have it."""
        width, height = self._shape
        rows, columns = (y * self._scale[1]).clip(0, height - 1), (x * self._scale[0]).clip(0, width - 1)
        samples = self.pixels.reshape(-1, 3).take(rows.astype(int) * width + columns.astype(int), 0).astype(np.int16)
        colors, even = samples[:, 0].copy(), np.ones(len(samples), bool)
        mixed = (samples != samples[:, :1]).reshape(len(samples), -1).any(axis=1)
        samples = samples[mixed]
        apart = np.abs(samples[:, :, None] - samples[:, None]) > _SAME_COLOR
        votes = (~(apart[..., 0] | apart[..., 1] | apart[..., 2])).sum(axis=2)
        colors[mixed] = samples[np.arange(len(samples)), votes.argmax(axis=1)]
        even[mixed] = votes.max(axis=1) > len(_SAMPLE_HEIGHTS) / 2
        return colors, even


def paint_over(pixels: NDArray[np.uint8], characters: list[Character], scale: Floats) -> None:
    """Cover characters with their backgrounds in a rendering that has `scale` pixels a point, across and down."""
    for character in characters:
        box = turn_rects(np.array([character.box]), np.array([character.pen.angle]))[0] * np.tile(scale, 2)
        x0, y0, x1, y1 = np.maximum(box + np.array([-1, -1, 2, 2]), 0).astype(int)
        pixels[y0:y1, x0:x1] = character.background


def _sum_inside(image: NDArray[np.uint8], boxes: NDArray[np.intp]) -> Floats:
    x0, y0, x1, y1 = boxes.T
    sums = cv2.integral(image)
    return np.asarray(sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0], np.float64)
