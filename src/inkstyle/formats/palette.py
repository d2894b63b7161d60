"""A document's few sizes and colours, recovered from measurements that wobble."""

import math
from collections import Counter
from collections.abc import Callable

from inkstyle.document import Style

BLACK, WHITE = "#000000", "#ffffff"


class Palette:
    """Maps each style to one whose size and colours are the commonest of those that measure nearly the same."""

    def __init__(self, letters: Counter[Style]) -> None:
        """`letters` counts the document's letters by their style."""
        sizes = _settle(letters, _half_points, lambda one, other: abs(one - other) < 0.05 * max(one, other))
        inks = _settle(letters, _ink, lambda one, other: _distance(one, other) < 40)
        papers = _settle(letters, _paper, lambda one, other: _distance(one, other) < 20)
        distinct: dict[Style, Style] = {}  # so that equal styles are one object, and quick to compare
        self._settled = {}
        for style in letters:
            size, color, background = sizes[_half_points(style)] or None, inks[_ink(style)], papers[_paper(style)]
            settled = style.model_copy(update={"size": size, "color": color, "background": background})
            self._settled[style] = distinct.setdefault(settled, settled)

    def __getitem__(self, style: Style) -> Style:
        return self._settled[style]


def _settle[Value](
    letters: Counter[Style], value_of: Callable[[Style], Value], alike: Callable[[Value, Value], bool]
) -> dict[Value, Value]:
    counts: Counter[Value] = Counter()
    for style, count in letters.items():
        counts[value_of(style)] += count
    kept: list[Value] = []
    settled = {}
    for value, _ in counts.most_common():
        settled[value] = next((other for other in kept if alike(value, other)), value)
        if settled[value] == value:
            kept.append(value)
    return settled


def _half_points(style: Style) -> float:
    return round(2 * (style.size or 0)) / 2


def _ink(style: Style) -> str:
    channels = _channels(style.color)
    return BLACK if max(channels) <= 48 and max(channels) - min(channels) <= 20 else style.color


def _paper(style: Style) -> str:
    return WHITE if min(_channels(style.background)) >= 244 else style.background


def _channels(color: str) -> bytes:
    return bytes.fromhex(color[1:])


def _distance(one: str, other: str) -> float:
    return math.dist(_channels(one), _channels(other))
