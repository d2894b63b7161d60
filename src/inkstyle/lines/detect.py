"""Finding lines with RapidOCR's detector, which marks a thin core along the middle of each."""

import cv2
import numpy as np

from inkstyle.lines.strips import Course, Floats, Pixels, smooth_along
from inkstyle.runtime import Network, rapidocr_model

_FIRST_SIDE, _LARGEST_SIDE = 1280, 3200  # of the image that the detector sees
_BAND, _BAND_OVERLAP = _LARGEST_SIDE + 64, 128  # a longer image goes in pieces, to bound the memory
_SMALLEST_EM = 13.0  # in that image; below it, neighbouring lines and columns run together
_CORE, _LEAST_PEAK = 0.1, 0.5  # lower than RapidOCR's, since it is unsure of struck lines; the readers drop false ones
_BASELINE_BELOW_CORE, _TEXT_BEYOND_CORE = 0.31, 0.16  # in ems, as measured on born-digital pages


class LineDetector:
    def __init__(self, threads: int = 1) -> None:
        self._network = Network(rapidocr_model("PP-OCRv6_det_small.onnx"), threads)

    def __call__(self, page: Pixels) -> list[Course]:
        """A first guess at the course of each line of an RGB page."""
        height, width = page.shape[:2]
        # A scroll or a banner, shrunk to fit, would have no text left. A banner may be one line of large type.
        side = min(max(height, width), max(min(2 * width, 6 * height), _FIRST_SIDE))
        scale = min(_FIRST_SIDE / side, 2.0)
        courses = self._detect(page, scale)
        if courses:
            small = float(np.percentile([course.em for course in courses], 20))
            finer = min(1.15 * _SMALLEST_EM / small, _LARGEST_SIDE / side, 2.0)
            if small * scale < _SMALLEST_EM and finer > 1.2 * scale:
                courses = self._detect(page, finer)
        return _mend_upright(courses)

    def _likelihood(self, padded: np.ndarray) -> Floats:
        axis = int(np.argmax(padded.shape[:2]))
        pieces = []
        for start in range(0, padded.shape[axis], _BAND):
            first = max(start - _BAND_OVERLAP, 0)
            band = padded.swapaxes(0, axis)[first : start + _BAND + _BAND_OVERLAP].swapaxes(0, axis)
            blob = cv2.dnn.blobFromImage(band, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
            pieces.append(self._network(blob)[0][0, 0].swapaxes(0, axis)[start - first :][:_BAND].swapaxes(0, axis))
        return np.concatenate(pieces, axis)

    def _detect(self, page: Pixels, scale: float) -> list[Course]:
        size = [max(round(length * scale), 1) for length in page.shape[1::-1]]
        scaled = cv2.resize(page, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        # Text that touches the edge, as in a cropped word, is found only with paper around it.
        border, paper = 16, np.median(scaled[::4, ::4], axis=(0, 1)).tolist()
        right, bottom = (border + -length % 32 for length in size)
        padded = cv2.copyMakeBorder(scaled, border, bottom, border, right, cv2.BORDER_CONSTANT, value=paper)
        likelihood = self._likelihood(padded)
        count, owners, stats, _ = cv2.connectedComponentsWithStats((likelihood > _CORE).view(np.uint8))
        courses = []
        for index in range(1, count):
            left, top, width, height, area = stats[index]
            window = np.s_[top : top + height, left : left + width]
            core = owners[window] == index
            if area >= 12 and likelihood[window][core].max() >= _LEAST_PEAK:
                points, em = _follow(core)
                points += (left - border, top - border)
                courses.append(Course(points * np.divide(page.shape[1::-1], size, dtype=np.float32), em / scale))
        return courses


def _mend_upright(courses: list[Course]) -> list[Course]:
    """The detector breaks lines that run up the page, and both parts would read the letters at the break."""
    level: list[Course] = []
    upright: list[Course] = []
    for course in courses:
        across, along = np.ptp(course.baseline, axis=0)
        (upright if along > across else level).append(course)
    mended: list[Course] = []
    for course in sorted(upright, key=lambda course: -course.baseline[0, 1]):
        for index, below in enumerate(mended):
            across, along = abs(course.baseline[0] - below.baseline[-1]) / below.em
            if across < 0.5 and along < 1.5:
                baseline = np.vstack([below.baseline[:-1], course.baseline[1:]])
                mended[index] = Course(baseline, max(below.em, course.em))
                break
        else:
            mended.append(course)
    return level + mended


def _follow(core: np.ndarray) -> tuple[Floats, float]:
    """The baseline under a core, and the size of its text. A core that stands upright is read upwards."""
    height, width = core.shape
    if height > 4 * width:
        points, em = _follow(np.rot90(core, -1))
        return np.stack([points[:, 1], height - points[:, 0]], axis=1), em
    thickness = core.sum(0)
    middle = (np.arange(height) + 0.5) @ core / thickness
    usual = float(np.median(thickness))
    em = usual * (1.2 + 1.35 * width / (width + 8 * usual))  # the longer a line, the thinner the detector draws it
    ends = -_TEXT_BEYOND_CORE * em, width + _TEXT_BEYOND_CORE * em
    x, y = smooth_along(np.arange(width) + 0.5, middle, thickness, ends, em)
    return np.stack([x, y + _BASELINE_BELOW_CORE * em], axis=1).astype(np.float32), em
