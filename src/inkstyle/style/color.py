"""Colour, measured from the pixels: each piece of text's ink against its own background."""

from dataclasses import dataclass

import numpy as np

from inkstyle.lines.strips import Floats, Pixels
from inkstyle.style.modes import settle

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_ROWS = slice(5, 27)  # of a strip: from the ascenders to the descenders
_SAME_INK, _SAME_BACKGROUND = 36.0, 14.0
_WHITE_ENOUGH, _BLACK_ENOUGH, _NEUTRAL = 226, 72, 30
_PALEST_BLACK = 150  # that a scanner or camera makes of black ink


@dataclass(frozen=True)
class Swatch:
    ink: Floats
    background: Floats


def measure(strip: Pixels, left: float, right: float, contrast: float, paper: Floats) -> Swatch:
    """The colours between two columns of an RGB strip, as they would be on white `paper` in even light.

    Blur mixes a thin stroke with its background. That keeps the direction from background to ink, which is
    measured here, but shortens the distance, so that comes from `contrast`, the model's estimate in grey levels
    (negative where the line as a whole is light on dark).
    """
    start = int(min(max(left - 1, 0), strip.shape[1] - 1))
    pixels = strip[_ROWS, start : max(int(right) + 2, start + 1)].reshape(-1, 3) * (255 / paper)
    luma = pixels @ _LUMA
    order = np.argsort(luma)
    count = len(order)
    darkest, usual, lightest = luma[order[[count // 30, count // 2, -1 - count // 30]]]
    if lightest - usual > usual - darkest and (contrast < 0 or lightest - usual > 3 * (usual - darkest)):
        order = order[::-1]  # light text on dark
    background = pixels[order[count * 6 // 10 : count * 9 // 10 + 1]].mean(0)
    if background.min() >= _WHITE_ENOUGH - 12 and np.ptp(background) < 2 * _NEUTRAL // 3:
        towards = pixels.mean(0) - background @ _LUMA  # JPEG smears the ink's hue over the paper around it
    else:
        towards = pixels[order[: count // 3 + 1]].mean(0) - background
    reached = abs(luma[order[: count // 40 + 1]].mean() - background @ _LUMA)
    distance = np.clip(abs(contrast) * 255 / (paper @ _LUMA), reached, 2.2 * reached)
    towards *= distance / max(abs(towards @ _LUMA), 1e-3)
    room = np.where(towards < 0, background, 255 - background).clip(0) + 24
    towards /= max(float((abs(towards) / room).max()), 1)
    return Swatch((background + towards).clip(0, 255), background.clip(0, 255))


def _is_neutral(colors: Floats) -> np.ndarray:
    return np.asarray(np.ptp(colors, axis=1) < _NEUTRAL)


def _to_hex(colors: Floats) -> list[str]:
    return ["#" + row.tobytes().hex() for row in colors.round().clip(0, 255).astype(np.uint8)]


def settle_colors(swatches: list[Swatch], weights: Floats, is_exact: bool) -> tuple[list[str], list[str]]:
    """The ink and background of each swatch of a page, with what the capture did to black and white undone."""
    inks = settle(np.array([swatch.ink for swatch in swatches]), weights, _SAME_INK)
    backgrounds = settle(np.array([swatch.background for swatch in swatches]), weights, _SAME_BACKGROUND)
    dark = _is_neutral(inks) & (inks @ _LUMA < _PALEST_BLACK)
    if not is_exact and weights[dark].sum() > weights.sum() / 3:
        black = np.median(inks[dark], axis=0)
        inks = (inks - black) * 255 / (255 - black)
    inks[_is_neutral(inks) & (inks.max(1) < _BLACK_ENOUGH)] = 0
    inks[inks.min(1) >= _WHITE_ENOUGH] = 255
    backgrounds[backgrounds.min(1) >= (250 if is_exact else _WHITE_ENOUGH)] = 255
    return _to_hex(inks), _to_hex(backgrounds)
