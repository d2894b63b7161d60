"""Cutting a line out of a page as a straight strip. Training and reading share this code."""

import statistics
from dataclasses import dataclass
from math import ceil

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]

HEIGHT = 32
BASELINE = 22.0  # leaves 0.43 em below it, for underlines and the rules that resemble them
EM = 23.0
MARGIN = 0.7  # ems beyond each end of the text, where a rule goes on and an underline stops
COLUMN = 4  # strip pixels for each feature column of the encoder
WIDTH_STEP = 16  # the encoder takes multiples of this width
GAP = 8  # blank columns between strips that go through the encoder together
LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # the weights of `to_grey`
_LEAST_CONTRAST = 24.0


@dataclass(frozen=True)
class Course:
    """Where a line runs on the page. Pixel `i` covers the coordinates from `i` to `i + 1`."""

    baseline: Floats
    """Two or more `(x, y)` points, from the start of the text to its end."""
    em: float
    """The font size, in page pixels."""
    shear: float = 0.0
    """How far upright strokes lean forward for each pixel of height, as perspective makes them."""
    shadowed: bool = False
    """Whether the light on it has to be evened out."""
    dark_text: bool = False
    """Whether that is known. Otherwise the ink is what differs most from the paper."""


@dataclass(frozen=True)
class Strip:
    """A straightened line, with the way back to the page for each of its pixel columns."""

    pixels: Pixels
    course: Course
    origins: Floats
    """The page point at which each column's left edge meets the baseline."""
    down: Floats
    """The step on the page for one row down the strip."""

    @property
    def scale(self) -> float:
        """Page pixels for each strip pixel."""
        return self.course.em / EM

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    def to_page(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Page points for strip coordinates of any one shape."""
        edges = np.arange(len(self.origins))
        on_baseline = np.stack([np.interp(np.asarray(x), edges, self.origins[:, axis]) for axis in (0, 1)], axis=-1)
        return np.asarray(on_baseline + (np.asarray(y)[..., None] - BASELINE) * self.down, np.float32)

    def from_page(self, points: ArrayLike) -> tuple[Floats, Floats]:
        """Strip coordinates `x, y` of page points."""
        run = self.origins[-1] - self.origins[0]
        inverse = np.linalg.inv(np.stack([run, self.down]))
        path, placed = self.origins @ inverse, np.asarray(points) @ inverse
        x = np.interp(placed[..., 0], path[:, 0], np.arange(len(path)))
        y = placed[..., 1] - np.interp(placed[..., 0], path[:, 0], path[:, 1]) + BASELINE
        return x.astype(np.float32), y.astype(np.float32)


def median(values: NDArray[np.floating]) -> float:
    """Of a few values, for which NumPy's own spends most of its time on checks."""
    return float(statistics.median(values.tolist()))


def smooth_along(
    x: NDArray[np.floating], y: NDArray[np.floating], trust: NDArray[np.floating], ends: tuple[float, float], em: float
) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """Points from end to end of a smooth curve through `x, y`. Longer lines may slope, and then bend."""
    degree = min(int(np.searchsorted([4, 16, 32], np.ptp(x) / em)), len(x) // 3)
    centre, reach = float(ends[0] + ends[1]) / 2, max(float(ends[1] - ends[0]) / 2, 1e-3)
    powers, count = np.arange(degree + 1), 2 if degree < 2 else 4 * degree
    basis = ((x - centre) / reach).astype(float)[:, None] ** powers
    weighted = basis.T * np.square(trust / trust.max(), dtype=float)
    curve = np.linalg.solve(
        weighted @ basis + 1e-12 * np.eye(degree + 1), weighted @ y
    )  # polyfit takes 5 times as long
    steps = np.arange(count) * (2 / (count - 1)) - 1
    return centre + reach * steps, np.asarray(steps[:, None] ** powers @ curve, float)


def turned_over(course: Course) -> Course:
    """The course of the same text if it lies the other way up."""
    run = course.baseline[-1] - course.baseline[0]
    up = np.array([run[1], -run[0]]) / max(np.hypot(*run), 1e-6)
    return Course((course.baseline[::-1] + 0.58 * course.em * up).astype(np.float32), course.em)


def cut_strip(page: Pixels, course: Course, zoom: float = 1.0) -> Strip:
    """Straighten a line of a grey or RGB page. `zoom` enlarges the pixels only, not the strip's coordinates."""
    scale = course.em / EM
    run = course.baseline[-1] - course.baseline[0]
    along = run / max(float(np.hypot(*run)), 1e-6) if run.any() else np.array([1, 0], np.float32)
    margin = along * MARGIN * course.em
    path = np.vstack([course.baseline[0] - margin, course.baseline, course.baseline[-1] + margin])
    travelled = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(path, axis=0).T))]) / scale
    width = int(travelled[-1])

    def points_at(columns: NDArray[np.floating]) -> Floats:
        return np.stack([np.interp(columns, travelled, path[:, axis]) for axis in (0, 1)], 1).astype(np.float32)

    down = ((np.array([-along[1], along[0]]) - course.shear * along) * scale).astype(np.float32)
    # Large text is sampled finely and averaged down, or its thin strokes would fall between the samples.
    oversample = min(ceil(scale / zoom / 1.4), 6)
    size = round(width * zoom), round(HEIGHT * zoom)
    density = zoom * oversample
    rows = ((np.arange(size[1] * oversample, dtype=np.float32) + 0.5) / density - BASELINE)[:, None]
    centres = np.asfortranarray(points_at((np.arange(size[0] * oversample) + 0.5) / density) - 0.5)
    pieces = []
    for start in range(0, len(centres), 30_000):  # remap takes under 2**15 columns
        piece = centres[start : start + 30_000]
        map_x, map_y = piece[:, 0] + rows * down[0], piece[:, 1] + rows * down[1]
        pieces.append(cv2.remap(page, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
    pixels = cv2.resize(cv2.hconcat(pieces), size, interpolation=cv2.INTER_AREA)
    return Strip(np.asarray(pixels, np.uint8), course, points_at(np.arange(width + 1.0)), down)


def to_grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)


def to_rgb(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 3 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB), np.uint8)


def evened(grey: Pixels) -> Pixels:
    """A strip without the shadows on it, or the gradient behind it."""
    light = cv2.blur(cv2.medianBlur(grey, HEIGHT - 1), (HEIGHT, HEIGHT // 4)).astype(np.float32)
    return np.asarray((grey - light + light.mean()).clip(0, 255), np.uint8)


def grey_levels(grey: Pixels, dark_text: bool = False) -> tuple[float, float]:
    """A strip's paper level, and its contrast: how much darker its ink is (negative for light text)."""
    ranked = np.cumsum(np.bincount(grey[3:-3].ravel(), minlength=256))
    darkest, paper, lightest = np.searchsorted(ranked, ranked[-1] * np.array([0.01, 0.5, 0.99])).tolist()
    if dark_text or paper - darkest >= lightest - paper:
        return paper, max(paper - darkest, _LEAST_CONTRAST)
    return paper, -max(lightest - paper, _LEAST_CONTRAST)


def to_ink(grey: NDArray[np.uint8 | np.float32], paper: ArrayLike, contrast: ArrayLike) -> Floats:
    """What the encoder sees: 0 on paper and about 1 on ink, whatever their colours."""
    ink = (np.asarray(paper, np.float32) - grey) / np.asarray(contrast, np.float32)
    return np.asarray(ink.clip(-1.5, 1.5), np.float32)


def encoder_input(rgb: Pixels, color: bool) -> Floats:
    """A strip by channels: its ink, or for an encoder that sees colour, how much darker than white it is."""
    if color:
        return np.asarray(1 - rgb.transpose(2, 0, 1) / np.float32(255), np.float32)
    grey = to_grey(rgb)
    return to_ink(grey, *grey_levels(grey))[None]
