"""A page's colours: few, steady, and with what the capture did to them undone."""

from typing import NamedTuple

import numpy as np

from inkstyle.lines.strips import LUMA, Floats, Pixels
from inkstyle.ocr.words import Span
from inkstyle.perceptron import Perceptron, sigmoid
from inkstyle.style.modes import settle
from inkstyle.style.paper import Paper
from inkstyle.style.seen import SeenLine
from inkstyle.style.swatches import measure_line

_SAME_INK, _SAME_BACKGROUND, _SIMILAR_STEP = 30.0, 16.0, 24.0
_WHITE_ENOUGH, _BLACK_ENOUGH = 228, 84
_OFF_THE_WAY = 28  # how far an ink may lie from the way to black or white and still be one of them
_MOST_OF_THE_WAY = 0.72
_PALEST_BLACK = 40
# How often, on simulated pages of our own, these were within 40 of 255 in every channel.
_RIGHT_IF_EXACT = {"plain ink": 0.998, "other ink": 0.96, "white": 0.999, "shade": 0.999}
_RIGHT_IF_CAPTURED = {"white": 0.999, "shade": 0.7}


class Colors(NamedTuple):
    ink: str
    background: str
    confidence: dict[str, float]


class Swatches(NamedTuple):
    """What was measured of each span of a page."""

    is_exact: bool
    backgrounds: Floats
    steps: Floats
    """From the background to the ink."""
    circumstances: Floats
    weights: Floats
    lines: np.ndarray

    @staticmethod
    def of(page: Pixels, lines: list[tuple[SeenLine, list[Span]]]) -> Swatches:
        paper = Paper(page)
        backgrounds, steps, circumstances = map(
            np.concatenate, zip(*(measure_line(page, paper, *line) for line in lines), strict=True)
        )
        weights = np.array([span.letter_count for _, spans in lines for span in spans], np.float32)
        backgrounds = settle(backgrounds.clip(0, 255), weights, _SAME_BACKGROUND)
        backgrounds[backgrounds.min(1) >= (250 if paper.is_exact else _WHITE_ENOUGH)] = 255
        numbers = np.repeat(np.arange(len(lines)), [len(spans) for _, spans in lines])
        return Swatches(paper.is_exact, backgrounds, steps, circumstances, weights, numbers)

    @property
    def facts(self) -> Floats:
        """For a captured page: each span beside the spans like it, its neighbours, and the page's usual text."""
        like = settle(self.steps, self.weights, _SIMILAR_STEP)
        depth = abs(self.steps @ LUMA) / np.where(
            self.steps @ LUMA < 0, self.backgrounds @ LUMA, 255 - self.backgrounds @ LUMA
        ).clip(40)
        own = np.column_stack([depth, self.circumstances])
        usual = np.median(own, axis=0)
        neighbours = np.zeros_like(self.steps)
        for side in (-1, 1):
            neighbours += (
                np.where((np.roll(self.lines, side) == self.lines)[:, None], np.roll(self.steps, side, 0), self.steps)
                / 2
            )
        _, kind = np.unique(like, axis=0, return_inverse=True)
        shares = np.bincount(kind, self.weights)[kind] / self.weights.sum()
        page = [
            *usual,
            *np.percentile(depth, [10, 95]),
            *np.median(self.steps - (self.steps @ LUMA)[:, None], axis=0) / 64,
        ]
        colors = np.hstack([self.backgrounds, self.steps, like, neighbours]) / 255
        hues = np.column_stack([np.ptp(self.steps, axis=1), np.ptp(like, axis=1)]) / 64
        relative = [
            own - usual,
            np.tile(page, (len(own), 1)),
            shares,
            np.log1p(self.weights),
            depth / usual[0].clip(0.1),
        ]
        return np.column_stack([colors, hues, *relative]).astype(np.float32)


def _towards(target: int, backgrounds: Floats, steps: Floats) -> np.ndarray:
    """Whether each step goes most of the way to black (0) or white (255), and keeps to that way."""
    way = target - backgrounds
    length = np.square(way).sum(1)
    share = (steps * way).sum(1) / np.maximum(length, 1)
    astray = abs(steps - share[:, None] * way).max(1)
    return np.asarray((share > _MOST_OF_THE_WAY) & (astray < _OFF_THE_WAY) & (length > 40**2))


def _exact_inks(swatches: Swatches) -> tuple[Floats, Floats]:
    backgrounds, steps = swatches.backgrounds, swatches.steps
    room = np.where(steps < 0, backgrounds, 255 - backgrounds)
    steps = steps / np.maximum((abs(steps) / (room + 30)).max(1, keepdims=True), 1)
    inks = (backgrounds + steps).clip(0, 255)
    for target in (0, 255):
        inks[_towards(target, backgrounds, steps)] = target
    inks = settle(inks, swatches.weights, _SAME_INK)
    inks[(inks.max(1) < _BLACK_ENOUGH) & (np.ptp(inks, axis=1) < _OFF_THE_WAY)] = 0
    inks[inks.max(1) < _BLACK_ENOUGH / 2] = 0  # too dark to show a hue
    inks[inks.min(1) > _WHITE_ENOUGH] = 255
    plain = (inks.max(1) == 0) | (inks.min(1) == 255)
    return inks, np.where(plain, _RIGHT_IF_EXACT["plain ink"], _RIGHT_IF_EXACT["other ink"]).astype(np.float32)


def captured_inks(network: Perceptron, swatches: Swatches) -> tuple[Floats, Floats]:
    """Blur pales thin strokes, and a scanner's black is grey. A network says what the ink was, and how surely."""
    answers = network(swatches.facts)
    black, white, right = sigmoid(answers[:, 3:]).T
    inks = (swatches.backgrounds + swatches.steps + 255 * answers[:, :3]).clip(0, 255)
    inks[black > 0.5], inks[white > 0.5] = 0, 255
    inks = settle(inks, swatches.weights, _SAME_INK)
    inks[inks.max(1) < _BLACK_ENOUGH / 2], inks[inks.min(1) > _WHITE_ENOUGH] = 0, 255
    return inks, np.select([inks.max(1) == 0, inks.min(1) == 255], [black, white], right * (1 - black))


def _unveiled(backgrounds: Floats, page: Pixels) -> Floats:
    """A device's grey black pales the backgrounds too. The page's darkest pixels show by how much."""
    black = min(float(np.percentile(page[::4, ::4, 1], 0.1)), _PALEST_BLACK)
    return (backgrounds - black) * (255 / (255 - black))


def _to_hex(colors: Floats) -> list[str]:
    return ["#" + row.tobytes().hex() for row in colors.round().clip(0, 255).astype(np.uint8)]


def page_colors(network: Perceptron, page: Pixels, lines: list[tuple[SeenLine, list[Span]]]) -> list[Colors]:
    """The colours of every span of an RGB page, in order."""
    swatches = Swatches.of(page, lines)
    inks, chances = _exact_inks(swatches) if swatches.is_exact else captured_inks(network, swatches)
    right = _RIGHT_IF_EXACT if swatches.is_exact else _RIGHT_IF_CAPTURED
    backgrounds = swatches.backgrounds if swatches.is_exact else _unveiled(swatches.backgrounds, page)
    return [
        Colors(
            ink, ground, {"color": round(chance, 3), "background": right["white" if ground == "#ffffff" else "shade"]}
        )
        for ink, ground, chance in zip(_to_hex(inks), _to_hex(backgrounds), chances.tolist(), strict=True)
    ]
