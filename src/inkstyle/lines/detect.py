"""Finding lines with a network that marks a thin core along the middle of each: our own, or RapidOCR's."""

from abc import ABC, abstractmethod
from pathlib import Path

import cv2
import numpy as np

from inkstyle.lines.strips import Course, Floats, Pixels, smooth_along
from inkstyle.runtime import Network, rapidocr_model

CORE_RISE, TEXT_BEYOND_CORE = 0.31, 0.16  # in ems; RapidOCR's as measured on born-digital pages, and ours to match
CORE_HEIGHT = 0.36  # of ours
_WIDEST_BREAK = 0.4  # ems; the narrowest gutters are twice that
_FAINTEST = 40  # grey levels between ink and paper
_BAND_PIXELS, _BAND_OVERLAP = 2_200_000, 128  # a larger image goes in bands, to bound the memory
_LARGEST_SIDE = 3200  # of the image that a detector sees


class _Detector(ABC):
    first_side: int
    first_zoom: float
    smallest_em: float
    """In the image that it sees; below this, neighbouring lines and columns run together."""
    threshold: float
    least_peak: float
    least_area: int

    @abstractmethod
    def _maps(self, band: Pixels) -> list[Floats]:
        """The likelihood of a core at each place, and what else the network says."""

    @abstractmethod
    def _shape(self, core: np.ndarray, log_em: float | None) -> tuple[bool, float]:
        """Whether a core stands upright, and the size of its text."""

    def __call__(self, page: Pixels) -> list[Course]:
        """A first guess at the course of each line."""
        height, width = page.shape[:2]
        # A scroll or a banner, shrunk to fit, would have no text left. A banner may be one line of large type.
        side = min(max(height, width), max(min(2 * width, 6 * height), self.first_side))
        scale = min(self.first_side / side, self.first_zoom)
        courses = self._detect(page, scale)
        if courses:
            small = float(np.percentile([course.em for course in courses], 20))
            finer = min(1.3 * self.smallest_em / small, _LARGEST_SIDE / side, 2.0)
            if small * scale < self.smallest_em and finer > 1.2 * scale:
                courses = self._detect(page, finer)
        return mend(courses)

    def _maps_in_bands(self, padded: Pixels) -> list[Floats]:
        axis = int(np.argmax(padded.shape[:2]))
        pieces, length = [], min(max(_BAND_PIXELS // padded.shape[1 - axis] // 32, 8) * 32, _LARGEST_SIDE)
        for start in range(0, padded.shape[axis], length):
            first = max(start - _BAND_OVERLAP, 0)
            band = padded.swapaxes(0, axis)[first : start + length + _BAND_OVERLAP].swapaxes(0, axis)
            maps = [(each.swapaxes(0, axis), band.shape[0] // len(each)) for each in self._maps(band)]
            pieces.append([each[(start - first) // step :][: length // step].swapaxes(0, axis) for each, step in maps])
        return [np.concatenate(parts, axis) for parts in zip(*pieces, strict=True)]

    def _detect(self, page: Pixels, scale: float) -> list[Course]:
        size = [max(round(length * scale), 1) for length in page.shape[1::-1]]
        scaled = cv2.resize(page, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        # Text that touches the edge, as in a cropped word, is found only with paper around it.
        border, paper = 16, np.atleast_1d(np.median(scaled[::8, ::8], axis=(0, 1))).tolist()
        right, bottom = (border + -length % 32 for length in size)
        padded = cv2.copyMakeBorder(scaled, border, bottom, border, right, cv2.BORDER_CONSTANT, value=paper)
        likelihood, *sizes = self._maps_in_bands(np.asarray(padded, np.uint8))
        step = len(padded) // len(likelihood)
        log_ems = cv2.resize(sizes[0], likelihood.shape[::-1]) - np.log(step) if sizes else None
        count, owners, stats, _ = cv2.connectedComponentsWithStats(
            (likelihood > self.threshold).view(np.uint8), connectivity=4
        )
        courses = []
        for index in range(1, count):
            left, top, width, height, area = stats[index]
            window = np.s_[top : top + height, left : left + width]
            core = owners[window] == index
            weights = likelihood[window] * core
            if area >= self.least_area and weights.max() >= self.least_peak:
                upright, em = self._shape(core, None if log_ems is None else log_ems[window][core].mean())
                points = (_follow(weights, em, upright) + np.array([left, top])) * step - border
                courses.append(Course((points * page.shape[1::-1] / size).astype(np.float32), em * step / scale))
        return courses


class PageDetector(_Detector):
    """Ours, for grey pages."""

    first_side, first_zoom, smallest_em = 1120, 1.0, 8.5
    threshold, least_peak, least_area = 0.3, 0.55, 2

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._network = Network(path, threads)

    def _maps(self, band: Pixels) -> list[Floats]:
        return [output[0, 0] for output in self._network(band.astype(np.float32)[None, None])]

    def _shape(self, core: np.ndarray, log_em: float | None) -> tuple[bool, float]:
        em, (height, width) = float(np.exp(log_em or 0)), core.shape
        return height > max(1.5 * width, 1.2 * em), em


class GeneralDetector(_Detector):
    """RapidOCR's, for RGB images. It is ten times as slow, but has seen signs, logos and scenes."""

    first_side, first_zoom, smallest_em = 1280, 2.0, 13.0
    # Its thresholds are lower than RapidOCR's own, since it is unsure of struck lines; the readers drop false ones.
    threshold, least_peak, least_area = 0.1, 0.5, 12

    def __init__(self, threads: int = 1) -> None:
        self._network = Network(rapidocr_model("PP-OCRv6_det_small.onnx"), threads)

    def _maps(self, band: Pixels) -> list[Floats]:
        return [self._network(cv2.dnn.blobFromImage(band, 1 / 127.5, mean=(127.5,) * 3, swapRB=True))[0][0, 0]]

    def _shape(self, core: np.ndarray, log_em: float | None) -> tuple[bool, float]:
        upright = core.shape[0] > 4 * core.shape[1]
        thickness, length = float(np.median(core.sum(int(upright)))), core.shape[int(not upright)]
        return upright, thickness * (1.2 + 1.35 * length / (length + 8 * thickness))  # it draws long lines thinner


def ink_course(grey: Pixels) -> list[Course]:
    """All of an image's ink as one level line, for lettering that no detector knows; none if it is blank."""
    ink = abs(grey.astype(np.int16) - int(np.median(grey))) > _FAINTEST
    x, y, width, height = cv2.boundingRect(ink.view(np.uint8))
    baseline = np.array([[x, y + 0.85 * height], [x + width, y + 0.85 * height]], np.float32)
    return [Course(baseline, 1.2 * height)] if 6 <= height < width else []


def mend(courses: list[Course], widest_break: float = _WIDEST_BREAK) -> list[Course]:
    """Join the parts of a broken line, as both would read the letters at the break."""
    if not courses:
        return []
    starts, ends = (np.array([course.baseline[end] for course in courses]) for end in (0, -1))
    ems, runs = np.array([course.em for course in courses]), abs(ends - starts)
    upright = runs[:, 1] > runs[:, 0]
    following: dict[int, int] = {}
    for index, end in enumerate(ends):
        x, y = (starts - end).T / ems[index]
        along, across = (-y, x) if upright[index] else (x, y)
        near = (along > -0.6) & (along < (1.5 if upright[index] else widest_break)) & (abs(across) < 0.35)
        ahead = (starts - starts[index]) @ (end - starts[index]) > 0
        for other in np.flatnonzero(near & ahead & (upright == upright[index]) & (abs(np.log(ems / ems[index])) < 0.4)):
            if other not in following.values():
                following[index] = int(other)
                break
    mended = []
    for first in sorted(set(range(len(courses))) - set(following.values())):
        parts = [first]
        while parts[-1] in following:
            parts.append(following[parts[-1]])
        points = np.vstack([*(courses[part].baseline[:-1] for part in parts), ends[parts[-1]]])
        em = float(np.average(ems[parts], weights=runs[parts].max(1) + 1))
        mended.append(Course(points, em) if len(parts) > 1 else courses[first])
    return mended


def _follow(core: Floats, em: float, upright: bool) -> Floats:
    """The baseline under a core. One that stands upright is read upwards."""
    height, width = core.shape
    if upright:
        points = _follow(np.rot90(core, -1), em, False)
        return np.stack([points[:, 1], height - points[:, 0]], axis=1)
    thickness = core.sum(0)
    middle = (np.arange(height) + 0.5) @ core / thickness
    ends = -TEXT_BEYOND_CORE * em, width + TEXT_BEYOND_CORE * em
    x, y = smooth_along(np.arange(width) + 0.5, middle, thickness, ends, em)
    return np.stack([x, y + CORE_RISE * em], axis=1).astype(np.float32)
