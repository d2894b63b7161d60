"""A page's colours: few, steady, and with what the capture did to black and white undone."""

from typing import NamedTuple

import numpy as np

from inkstyle.lines.strips import Floats, Pixels
from inkstyle.ocr.words import Span
from inkstyle.style.modes import settle
from inkstyle.style.paper import Paper
from inkstyle.style.seen import SeenLine
from inkstyle.style.swatches import measure_line

_SAME_INK, _SAME_BACKGROUND = 30.0, 16.0
_WHITE_ENOUGH, _BLACK_ENOUGH = 228, 84
_OFF_THE_WAY = 28  # how far an ink may lie from the way to black or white and still be one of them
_MOST_OF_THE_WAY, _HALF_THE_WAY = 0.72, 0.5
_PALING = 0.4  # the power of the size by which type pales
_GAINS = (0.85, 1.4)
# How often, on simulated pages of our own, these were within 40 of 255 in every channel:
# black or white ink, any other ink, a white background, any other background.
_RIGHT_IF_EXACT, _RIGHT_IF_CAPTURED = (0.998, 0.96, 0.999, 0.999), (0.975, 0.7, 0.999, 0.7)


class Colors(NamedTuple):
    ink: str
    background: str
    confidence: dict[str, float]


def _towards(target: int, backgrounds: Floats, steps: Floats) -> tuple[Floats, np.ndarray]:
    """What share of the way to black (0) or white (255) each step goes, and whether it keeps to that way."""
    way = target - backgrounds
    length = np.square(way).sum(1)
    share = (steps * way).sum(1) / np.maximum(length, 1)
    astray = abs(steps - share[:, None] * way).max(1)
    return share, (astray < _OFF_THE_WAY) & (length > 40**2)


def _to_hex(colors: Floats) -> list[str]:
    return ["#" + row.tobytes().hex() for row in colors.round().clip(0, 255).astype(np.uint8)]


def page_colors(page: Pixels, lines: list[tuple[SeenLine, list[Span]]]) -> list[Colors]:
    """The colours of every span of an RGB page, in order."""
    paper = Paper(page)
    measured = np.array([pair for line, spans in lines for pair in measure_line(page, paper, line, spans)])
    weights = np.array([span.letter_count for _, spans in lines for span in spans])
    backgrounds, steps = measured[:, 0].clip(0, 255), measured[:, 1]
    backgrounds = settle(backgrounds, weights, _SAME_BACKGROUND)
    backgrounds[backgrounds.min(1) >= (250 if paper.is_exact else _WHITE_ENOUGH)] = 255

    if not paper.is_exact:  # blur pales small type more than the model allows for
        sizes = np.array([line.strip.scale for line, spans in lines for _ in spans])
        steps = steps * ((np.median(sizes) / sizes) ** _PALING).clip(1, 1.3)[:, None]
    darkness, greyish = _towards(0, backgrounds, steps)
    body = greyish & (darkness > 0.55)
    if not paper.is_exact and weights[body].sum() > weights.sum() / 3:  # then the body text is taken to be black
        steps = steps * np.clip(1 / np.median(darkness[body]), *_GAINS)
    room = np.where(steps < 0, backgrounds, 255 - backgrounds)
    steps = steps / np.maximum((abs(steps) / (room + 30)).max(1, keepdims=True), 1)

    inks = (backgrounds + steps).clip(0, 255)
    # No paper shows how much light falls on a dark area, so white ink there may look dimmer.
    for target, enough in ((0, _MOST_OF_THE_WAY), (255, _MOST_OF_THE_WAY if paper.is_exact else _HALF_THE_WAY)):
        share, on_the_way = _towards(target, backgrounds, steps)
        inks[on_the_way & (share > enough)] = target
    inks = settle(inks, weights, _SAME_INK)
    inks[(inks.max(1) < _BLACK_ENOUGH) & (np.ptp(inks, axis=1) < _OFF_THE_WAY)] = 0
    inks[inks.max(1) < (_BLACK_ENOUGH / 2 if paper.is_exact else _BLACK_ENOUGH - 12)] = 0  # too dark to show a hue
    inks[inks.min(1) > _WHITE_ENOUGH] = 255
    plain_ink, other_ink, white, shaded = _RIGHT_IF_EXACT if paper.is_exact else _RIGHT_IF_CAPTURED
    return [
        Colors(
            ink,
            ground,
            {
                "color": plain_ink if ink in ("#000000", "#ffffff") else other_ink,
                "background": white if ground == "#ffffff" else shaded,
            },
        )
        for ink, ground in zip(_to_hex(inks), _to_hex(backgrounds), strict=True)
    ]
