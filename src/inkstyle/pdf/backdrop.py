"""What shows on the page, found by rendering it with and without its text.

Clipping, layers, masks and later drawing can all hide text or change what lies behind it. The renderer knows them all.
"""

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from numpy.typing import NDArray

from inkstyle.pdf.characters import Character, Rgb
from inkstyle.pdf.objects import PageObject, Rect

_MAX_SIDE = 2000
_MIN_CONTRAST = 12
_SAME_COLOR = 10
# Where the background is sampled, in ems above the baseline: a strike covers too few of these to matter.
_SAMPLE_HEIGHTS = np.array([0.12, 0.2, 0.42, 0.52, 0.6, 0.66, 0.7])


class Backdrop:
    """A page without its text, and what the text adds to it."""

    def __init__(self, page: pdfium.PdfPage, objects: list[PageObject]) -> None:
        self._size = np.array(page.get_size())
        scale = min(1.0, _MAX_SIDE / self._size.max())
        self._with_text = _render(page, scale)
        texts = [drawn.handle for drawn in objects if drawn.kind == pdfium_c.FPDF_PAGEOBJ_TEXT]
        try:
            for handle in texts:
                pdfium_c.FPDFPageObj_SetIsActive(handle, False)
            self._pixels = _render(page, scale)
        finally:
            for handle in texts:
                pdfium_c.FPDFPageObj_SetIsActive(handle, True)
        self._shape = np.array(self._pixels.shape[1::-1])
        self._scale = self._shape / self._size

    def keep_visible(self, characters: list[Character]) -> list[Character]:
        """The characters that leave ink on the page, each given its background."""
        boxes = np.array([character.box for character in characters])
        middles = (boxes[:, :2] + boxes[:, 2:]) / 2
        ink = self._sum_inside(self._with_text, boxes) - self._sum_inside(self._pixels, boxes)
        area = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) * self._scale.prod()
        visible = (np.abs(ink).max(axis=1) > 2 * area) & ((middles >= 0) & (middles < self._size)).all(axis=1)

        backgrounds, even = self._backgrounds(characters, middles[:, 0])
        # Gradients and blending show as ink of another hue than the fill colour promises.
        promised = np.array([character.pen.color for character in characters]) - backgrounds
        as_promised = (ink * promised).sum(axis=1) > 0.9 * np.linalg.norm(ink, axis=1) * np.linalg.norm(
            promised, axis=1
        )
        for character, (red, green, blue), is_even, is_as_promised in zip(
            characters, backgrounds.tolist(), even.tolist(), as_promised.tolist(), strict=True
        ):
            character.background = (red, green, blue)
            if not is_even:
                character.unknown |= {"background"}
            if not is_as_promised:
                character.unknown |= {"color"}
        return [character for character, shows in zip(characters, visible.tolist(), strict=True) if shows]

    def shows(self, rect: Rect, background: Rgb) -> bool:
        """Whether anything but text stands out from `background` within `rect`."""
        x0, y0, x1, y1 = self._pixel_boxes(np.array([rect]))[0]
        contrast = np.abs(self._pixels[y0:y1, x0:x1] - np.array(background))
        return bool(contrast.max(initial=0) > _MIN_CONTRAST)

    def _pixel_boxes(self, boxes: NDArray[np.float64]) -> NDArray[np.intp]:
        corners = np.hstack([np.floor(boxes[:, :2] * self._scale), np.ceil(boxes[:, 2:] * self._scale)])
        return np.asarray(corners.clip(0, np.tile(self._shape, 2)), np.intp)

    def _sum_inside(self, image: NDArray[np.uint8], boxes: NDArray[np.float64]) -> NDArray[np.float64]:
        x0, y0, x1, y1 = self._pixel_boxes(boxes).T
        sums = cv2.integral(image)
        return np.asarray(sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0], np.float64)

    def _backgrounds(
        self, characters: list[Character], middles: NDArray[np.float64]
    ) -> tuple[NDArray[np.int16], NDArray[np.bool_]]:
        """The colour behind each character, and whether it is one colour."""
        baselines, ems = np.array([(character.y, character.em) for character in characters]).T
        rows = (baselines[:, None] - ems[:, None] * _SAMPLE_HEIGHTS) * self._scale[1]
        columns = middles[:, None] * self._scale[0]
        width, height = self._shape
        samples = self._pixels[rows.clip(0, height - 1).astype(int), columns.clip(0, width - 1).astype(int)]
        alike = np.abs(samples[:, :, None].astype(np.int16) - samples[:, None]).max(axis=3) <= _SAME_COLOR
        votes = alike.sum(axis=2)
        commonest = samples[np.arange(len(samples)), votes.argmax(axis=1)]
        return commonest.astype(np.int16), np.asarray(votes.max(axis=1) > len(_SAMPLE_HEIGHTS) / 2)


def _render(page: pdfium.PdfPage, scale: float) -> NDArray[np.uint8]:
    bitmap = page.render(scale=scale, rev_byteorder=True, may_draw_forms=False)
    return np.array(bitmap.to_numpy()[..., :3], np.uint8)
