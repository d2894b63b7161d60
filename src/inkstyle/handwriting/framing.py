"""Bringing a handwritten word or line to one size, place, slant and contrast. Training and reading share this code."""

import cv2
import numpy as np

from inkstyle.lines.strips import Floats, Pixels

FRAMED_HEIGHT = 48
INPUT_HEIGHT = 32
STRIDE = 4  # input pixels for each frame; there is one frame more than that gives
_SPREADS = 8.0  # in the framed height. The spread is the strokes' mean distance from the middle of the line
_ABOVE = 0.54  # the share of the height that lies above the middle
_NEAR = 3.2  # spreads, beyond which strokes count as the next line's
_GRAIN = 12  # grey levels by which paper varies from one pixel to the next
_LEAST_CONTRAST = 48
_INKED = 190  # grey level
_PITCH = 0.26  # of the height, from one stroke to the next
_EDGE = 0.3  # the least squared gradient, by Sobel, of a stroke's edge
_FEW_EDGES = 100  # in summed squared gradients: a letter or two tell little of the slant
_UPRIGHT = 0.1  # a slant that is left as it is


def _dark_on_white(grey: Pixels) -> Pixels:
    ranked = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]))
    ink, usual, light = np.searchsorted(ranked, ranked[-1] * np.array([0.005, 0.55, 0.9])).tolist()
    paper = usual - min(light - usual, 0.3 * (usual - ink))  # so that its grain turns white too
    gain = 255 / max(paper - ink, _LEAST_CONTRAST)
    return np.asarray(cv2.addWeighted(grey, gain, grey, 0, 255 - gain * paper), np.uint8)


def _middle_and_spread(grey: Pixels) -> tuple[float, float]:
    """By the changes along each row, to which a ruled line adds nothing."""
    changes = abs(np.diff(grey.astype(np.int16))).clip(_GRAIN) - _GRAIN
    strokes, rows = changes.sum(1) + 1e-3, np.arange(len(grey)) + 0.5
    weights = strokes
    for _ in range(3):
        middle = rows @ weights / weights.sum()
        spread = max(abs(rows - middle) @ weights / weights.sum(), len(grey) / 24)
        weights = strokes * (abs(rows - middle) < _NEAR * spread) + 1e-6
    return float(middle), float(spread)


def frame_line(grey: Pixels) -> Pixels:
    """The whole width of an image of dark writing, `FRAMED_HEIGHT` high and on white."""
    if len(grey) > 2 * FRAMED_HEIGHT:
        grey = _resized(grey, 2 * FRAMED_HEIGHT)
    grey = _dark_on_white(grey)
    middle, spread = _middle_and_spread(grey)
    height = max(round(_SPREADS * spread), 1)
    top = round(middle - _ABOVE * height)
    padded = cv2.copyMakeBorder(grey, height, height, 0, 0, cv2.BORDER_CONSTANT, value=(255,))
    window = np.asarray(padded[height + top : 2 * height + top], np.uint8)
    return _stood_upright(_resized(window, FRAMED_HEIGHT, _widening(window)))


def slant_of(framed: Pixels) -> float:
    """How far its steep strokes go to the right for each pixel that they rise."""
    smooth = cv2.GaussianBlur(framed, (0, 0), 1).astype(np.float32) / 255
    across, down = (np.asarray(cv2.Sobel(smooth, -1, *order), np.float32) for order in ((1, 0), (0, 1)))
    is_edge = across**2 + down**2 > _EDGE
    across, down, slant = across[is_edge], down[is_edge], 0.0
    for _ in range(3):
        steep = across * (abs(down - slant * across) < abs(across))
        slant = float(steep @ down) / (float(steep @ across) + _FEW_EDGES)
    return slant


def _stood_upright(framed: Pixels) -> Pixels:
    """Sheared about its middle, so that letters keep their places."""
    slant = slant_of(framed)
    if not (shear := slant - np.clip(slant, -_UPRIGHT, _UPRIGHT)):
        return framed
    matrix = np.array([[1, shear, -shear * _ABOVE * FRAMED_HEIGHT], [0, 1, 0]])
    sheared = cv2.warpAffine(framed, matrix, framed.shape[::-1], flags=cv2.INTER_CUBIC, borderValue=(255,))
    return np.asarray(sheared, np.uint8)


def _widening(window: Pixels) -> float:
    """Spreads a cramped hand and narrows a sprawling one, by how often its strokes cross the middle rows."""
    height, width = window.shape
    inked = window[int(0.46 * height) : int(0.62 * height) + 1] < _INKED
    crossings = (inked[:, 1:] > inked[:, :-1]).sum(1).mean()
    return float(np.clip((_PITCH * (crossings + 3) / (width / height + 1)) ** 0.8, 0.5, 1.5))


def _resized(grey: Pixels, height: int, widening: float = 1.0) -> Pixels:
    size = max(round(grey.shape[1] * widening * height / len(grey)), 1), height
    method = cv2.INTER_AREA if 1.2 * size[0] < grey.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(grey, size, interpolation=method), np.uint8)


def input_width(image: Pixels) -> int:
    """That keeps its proportions."""
    return STRIDE * max(round(image.shape[1] * INPUT_HEIGHT / len(image) / STRIDE), 4)


def to_input(image: Pixels, width: int) -> Floats:
    """0 on white, and 1 on black."""
    resized = cv2.resize(image, (width, INPUT_HEIGHT), interpolation=cv2.INTER_AREA)
    return np.asarray(1 - resized / np.float32(255), np.float32)
