"""Text-Aug, with the ranges of the paper's appendix. Images are grey, dark on white, and keep their size."""

from collections.abc import Callable
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstyle.lines.strips import Pixels

Rng = np.random.Generator
Step = Callable[[Pixels, Rng], NDArray[Any]]
_FULL_HEIGHT = 96  # pixels of the scans that we take the appendix's kernel sizes to be meant for
_WORD_SHAPE = 100 / 32


def _words_long(image: Pixels) -> float:
    """A line gets the distortion of a word at each place, not a word's over its whole length."""
    return max(float(image.shape[1] / image.shape[0]) / _WORD_SHAPE, 1)


def _kernel_size(image: Pixels, full_size: float) -> float:
    """A kernel reaches `size - 1` pixels beyond its own, and it is the reach that scales."""
    return 1 + (full_size - 1) * len(image) / _FULL_HEIGHT


def _warp(image: Pixels, linear: Any, shift: Any = (0, 0), border: int = cv2.BORDER_CONSTANT) -> NDArray[Any]:
    centre = (np.array(image.shape[::-1]) - 1) / 2
    matrix = np.column_stack([linear, centre - linear @ centre + shift])
    return cv2.warpAffine(image, matrix, image.shape[::-1], borderMode=border, borderValue=(255,))


def _rotation(image: Pixels, degrees: float) -> NDArray[Any]:
    return cv2.getRotationMatrix2D((0, 0), degrees / _words_long(image), 1)[:, :2]


def scale(image: Pixels, rng: Rng) -> NDArray[Any]:
    return _warp(image, rng.uniform(0.5, 1.05) * np.eye(2))


def translate(image: Pixels, rng: Rng) -> NDArray[Any]:
    reach = 0.03 * image.shape[1] / _words_long(image), 0.07 * len(image)
    return _warp(image, np.eye(2), rng.uniform(-1, 1, 2) * reach)


def rotate(image: Pixels, rng: Rng) -> NDArray[Any]:
    return _warp(image, _rotation(image, rng.uniform(-3, 3)))


def shear(image: Pixels, rng: Rng) -> NDArray[Any]:
    across, down = np.tan(np.radians(rng.uniform(-1, 1, 2) * (30, 10 / _words_long(image))))
    return _warp(image, np.array([[1, across], [down, 1]]))


def sharpen(image: Pixels, rng: Rng) -> NDArray[Any]:
    alpha, lightness = rng.uniform((0.3, 0.6), (0.7, 1.4))
    kernel = np.full((3, 3), -alpha, np.float32)
    kernel[1, 1] = 1 - alpha + alpha * (8 + lightness)
    return cv2.filter2D(image, -1, kernel)


def _displace(image: Pixels, shifts: NDArray[Any]) -> NDArray[Any]:
    across, down = (np.arange(length, dtype=np.float32) for length in image.shape[::-1])
    map_x, map_y = shifts[..., 0] + across, shifts[..., 1] + down[:, None]
    return cv2.remap(image, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def piecewise(image: Pixels, rng: Rng) -> NDArray[Any]:
    """Each point of a coarse grid strays by 1 to 5% of the word's size."""
    length = _words_long(image)
    grid = rng.integers(2, 5), round(rng.integers(4, 9) * length), 2
    shifts = rng.normal(0, rng.uniform(0.01, 0.05), grid) * (image.shape[1] / length, len(image))
    return _displace(image, cv2.resize(shifts.astype(np.float32), image.shape[::-1]))


def elastic(image: Pixels, rng: Rng) -> NDArray[Any]:
    """Severity 1 or 2 of ImageNet-C's, as it would be at full size."""
    reach, sigma = (12.5, 16.25)[rng.integers(2)] * 0.005 * len(image), 0.01 * len(image)
    shifts = (2 * rng.random((*image.shape, 2), np.float32) - 1) * np.float32(reach * min(len(image) / _FULL_HEIGHT, 1))
    across = 0.01 * image.shape[1] / _words_long(image)
    return _displace(image, cv2.GaussianBlur(shifts, (0, 0), sigmaX=across, sigmaY=sigma))


def overlap(image: Pixels, rng: Rng) -> NDArray[Any]:
    ghost = _warp(image, _rotation(image, rng.uniform(-8, 8)), border=cv2.BORDER_REPLICATE)
    alpha = rng.uniform(0, 0.5)
    return cv2.addWeighted(ghost, alpha, image, 1 - alpha, 0)


def _between_sizes(apply: Callable[[int], NDArray[Any]], size: float, step: int = 1) -> NDArray[Any]:
    """A filter of a fractional size, as a blend of the two whole sizes around it."""
    whole, share = divmod((size - 1) / step, 1)
    smaller = 1 + step * int(whole)
    return cv2.addWeighted(apply(smaller), 1 - share, apply(smaller + step), share, 0)


@cache
def _square(size: int) -> Pixels:
    return np.ones((size, size), np.uint8)


def _morphology(operation: int, full_size: int) -> Step:
    return lambda image, _: _between_sizes(
        lambda size: cv2.morphologyEx(image, operation, _square(size)), _kernel_size(image, full_size)
    )


thicken = _morphology(cv2.MORPH_ERODE, 7)  # 4x4, twice
thin = _morphology(cv2.MORPH_DILATE, 2)
join_strokes = _morphology(cv2.MORPH_OPEN, 5)
break_strokes = _morphology(cv2.MORPH_CLOSE, 4)


def sigmoid_contrast(image: Pixels, rng: Rng) -> NDArray[Any]:
    gain, cutoff = rng.uniform((2, 0.4), (8, 0.6))
    return cv2.LUT(image, (255 / (1 + np.exp(gain * (cutoff - np.linspace(0, 1, 256))))).astype(np.uint8))


def median_blur(image: Pixels, rng: Rng) -> NDArray[Any]:
    return _between_sizes(
        lambda size: cv2.medianBlur(image, size), _kernel_size(image, 3 + 2 * int(rng.integers(3))), 2
    )


def motion_blur(image: Pixels, rng: Rng) -> NDArray[Any]:
    size = round(_kernel_size(image, 9)) | 1
    streak = np.zeros((size, size), np.float32)
    streak[size // 2] = 1 + rng.uniform(-1, 1) * np.linspace(-1, 1, size)
    turned = cv2.warpAffine(streak, cv2.getRotationMatrix2D((size // 2,) * 2, rng.uniform(0, 360), 1), (size, size))
    return cv2.filter2D(image, -1, turned / turned.sum())


def gaussian_blur(image: Pixels, rng: Rng) -> NDArray[Any]:
    return cv2.GaussianBlur(image, (0, 0), rng.uniform(0.01, 2) * len(image) / _FULL_HEIGHT)


CHOICES: tuple[tuple[Step, ...], ...] = (
    (scale,),
    (translate,),
    (rotate, shear),
    (sharpen,),
    (piecewise,),
    (elastic,),
    (overlap,),
    (thicken, thin, sigmoid_contrast, median_blur, join_strokes, break_strokes, motion_blur, gaussian_blur),
)


def draw_steps(rng: Rng) -> list[Step]:
    """Two to four of the choices in a random order, and one step of each."""
    chosen = (CHOICES[index] for index in rng.permutation(len(CHOICES))[: rng.integers(2, 5)])
    return [steps[rng.integers(len(steps))] for steps in chosen]


def text_aug(image: Pixels, rng: Rng) -> Pixels:
    for step in draw_steps(rng):
        image = step(image, rng)
    return image


def moco_aug(image: Pixels, rng: Rng) -> Pixels:
    """What MoCo v2 does to a photograph, less the mirroring: the baseline that Text-Aug is measured against."""
    size = (np.array(image.shape) * np.sqrt(rng.uniform(0.2, 1))).astype(int).clip(1)
    top, left = rng.integers(image.shape - size + 1)
    view: NDArray[Any] = cv2.resize(image[top : top + size[0], left : left + size[1]], image.shape[::-1])
    if rng.random() < 0.8:
        brightness, contrast = rng.uniform(0.6, 1.4, 2)
        view = cv2.addWeighted(view, brightness * contrast, view, 0, brightness * (1 - contrast) * view.mean())
    return gaussian_blur(view, rng) if rng.random() < 0.5 else view


def _among_neighbours(image: Pixels, rng: Rng) -> NDArray[Any]:
    """With the lines above and below reaching in. Its own ink, moved, stands for theirs."""
    for side in (-1, 1):
        moved = np.roll(image, rng.integers(image.shape[1]), axis=1)
        image = np.minimum(image, _warp(moved, np.eye(2), (0, side * rng.uniform(0.6, 0.95) * len(image))))
    return image


def _scanned(image: Pixels, rng: Rng) -> NDArray[Any]:
    """Blurred, and with its contrast restored as framing would."""
    blurred = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.01, 0.028) * len(image))
    gain = 255 / max(255 - int(blurred.min()), 100) * rng.uniform(0.9, 1.3)
    return cv2.addWeighted(blurred, gain, blurred, 0, 255 - gain * rng.uniform(243, 255))


def page_aug(image: Pixels, rng: Rng) -> Pixels:
    """For framed lines: what a page and a scanner add, and for a third of them Text-Aug without its scaling."""
    if rng.random() < 0.2:
        image = _among_neighbours(image, rng)
    if rng.random() < 0.1:
        image = image.copy()
        image[int(rng.uniform(0.6, 0.85) * len(image))] //= rng.integers(2, 5).astype(np.uint8)  # a ruled line
    slant, height, drop = rng.normal((0, 0, 0), (0.18, 0.11, 0.035))
    margins = rng.uniform(0, min(len(image) / image.shape[1], 0.25)) * (rng.random() < 0.3)
    image = _warp(image, np.array([[1 - margins, slant], [0, np.exp(height)]]), (0, drop * len(image)))
    if (kind := rng.random()) < 0.35:
        for step in draw_steps(rng):
            image = image if step is scale else step(image, rng)
    elif kind < 0.75:
        image = piecewise(image, rng)
    return _scanned(image, rng) if kind >= 0.35 and rng.random() < 0.35 else image


AUGMENTATIONS: dict[str, Step] = {
    "text-aug": text_aug,
    "page": page_aug,
    "moco": moco_aug,
    "none": lambda image, _: image,
}
