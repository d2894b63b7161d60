"""Which strikes and underlines of a redline are deletions, insertions and moves."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from inkstyle.document import Style
from inkstyle.formats.flow import Passage
from inkstyle.formats.palette import BLACK
from inkstyle.formats.spans import Span, text_of, unstruck

Change = Literal["del", "ins", "moveFrom", "moveTo"]
_LINK = re.compile(r"\W*(?:https?://|www\.|[\w.+-]+@[\w-]+\.)\S*\W*")


class Stretch(NamedTuple):
    change: Change | None
    spans: list[Span]
    """Without the marks and the colour that showed the change."""


class Changes:
    """Every strike is a deletion. An underline is an insertion if it is marked the way that the deletions are."""

    def __init__(self, passages: list[Passage]) -> None:
        spans = [span for passage in passages for span in passage.marker + passage.spans]
        colored: Counter[bool] = Counter()
        for span in spans:
            if span.style.strike:
                colored[span.style.color != BLACK] += len(span.text)
        self._in_color = colored[True] > colored[False] if colored else None
        """None if nothing is struck."""
        doubled = Counter(
            (change, text_of(same))
            for change, same in ((change, list(same)) for change, same in groupby(spans, key=_doubled))
            if change
        )
        self._moved = {text for _, text in doubled if doubled["del", text] == doubled["ins", text] == 1}

    def stretches(self, spans: list[Span], is_heading: bool) -> Iterator[Stretch]:
        changes = self._changes(spans, is_heading)
        plain = next((span.style.color for span, change in zip(spans, changes, strict=True) if not change), BLACK)
        for (change, double), pairs in groupby(
            zip(changes, spans, strict=True), lambda pair: (pair[0], _doubled(pair[1]))
        ):
            same = [span for _, span in pairs]
            if change and double and text_of(same) in self._moved:
                change = "moveFrom" if change == "del" else "moveTo"
            yield Stretch(change, [Span(text, _unmarked(style, plain)) for text, style in same] if change else same)

    def _changes(self, spans: list[Span], is_heading: bool) -> list[Change | None]:
        changes: list[Change | None] = []
        for index, span in enumerate(spans):
            around = spans[max(index - 2, 0) : index + 3]
            near = [other for other in around if other.text.strip()]
            replaces = span in near and any(
                other.style.strike for other in near[max(near.index(span) - 1, 0) : near.index(span) + 2]
            )
            inserted = span.style.underline and (replaces or self._is_inserted(span, is_heading))
            changes.append("del" if span.style.strike else "ins" if inserted else None)
        return changes

    def _is_inserted(self, span: Span, is_heading: bool) -> bool:
        color = span.style.color
        if _LINK.fullmatch(span.text):
            return False
        if color == BLACK:
            marked = self._in_color is not None and span.style.double_underline
            return marked or (self._in_color is False and not is_heading)
        red, green, blue = bytes.fromhex(color[1:])
        return bool(self._in_color) or span.style.double_underline or (blue <= max(red, green) and not is_heading)


def _doubled(span: Span) -> Change | None:
    return "del" if span.style.double_strike else "ins" if span.style.double_underline else None


def _unmarked(style: Style, color: str) -> Style:
    if style.strike:
        return unstruck(style).model_copy(update={"color": color})
    return style.model_copy(update={"underline": False, "double_underline": False, "color": color})
