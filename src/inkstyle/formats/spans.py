"""Words as merged, styled spans of running text."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from inkstyle.document import Struck, Style
from inkstyle.formats.palette import WHITE

_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_CLOSING_PUNCTUATION = ".,;:!?)]"
_SHARED_FLAGS = ("bold", "italic", "underline", "strike", "double_underline", "double_strike", "small_caps")


class Span(NamedTuple):
    """Text in one style."""

    text: str
    style: Style


def join_words(words: list[list[Span]], struck: Struck) -> list[Span]:
    """The words with spaces between them, and with struck text treated as `struck` says."""
    spans: list[Span] = []
    for word in words:
        kept = _apply_struck(word, struck)
        if not kept:
            continue
        orphaned = struck == "drop" and kept[0] != word[0] and not text_of(kept).strip(_CLOSING_PUNCTUATION)
        if spans and not orphaned:
            before, after = spans[-1].style, kept[0].style
            spans.append(Span(" ", before if before is after else _space_style(before, after)))
        spans += kept
    return [Span(text_of(same), style) for style, same in groupby(spans, key=lambda span: span.style)]


def text_of(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans)


def printable(text: str) -> str:
    """`text` on one line, without the characters that XML forbids or that a terminal would obey."""
    return " ".join(_NOT_TEXT.sub("", text).split())


def marked_text(spans: list[Span]) -> str:
    """Plain text in which struck wording cannot pass as current."""
    stretches = groupby(spans, key=lambda span: span.style.strike)
    return "".join(f"[struck: {text_of(same)}]" if strike else text_of(same) for strike, same in stretches)


def base_style(spans: Iterable[Span]) -> Style:
    """The font, size and colour that most of the letters have."""
    letters: Counter[Style] = Counter()
    for span in spans:
        letters[_base(span.style)] += len(span.text)
    return letters.most_common(1)[0][0] if letters else Style()


def cut(spans: list[Span], position: int) -> tuple[list[Span], list[Span]]:
    """The spans before and after the letter at `position`."""
    before, after = [], []
    for text, style in spans:
        before.append(Span(text[: max(position, 0)], style))
        after.append(Span(text[max(position, 0) :], style))
        position -= len(text)
    return [span for span in before if span.text], [span for span in after if span.text]


def _apply_struck(word: list[Span], struck: Struck) -> list[Span]:
    if struck == "drop":
        return [span for span in word if not span.style.strike]
    if struck == "keep":
        return [Span(span.text, unstruck(span.style)) if span.style.strike else span for span in word]
    return word


def unstruck(style: Style) -> Style:
    return style.model_copy(update={"strike": False, "double_strike": False})


@lru_cache(maxsize=1024)
def _base(style: Style) -> Style:
    return Style(font=style.font, font_class=style.font_class, size=style.size, color=style.color)


@lru_cache(maxsize=1024)
def _space_style(before: Style, after: Style) -> Style:
    """A space has only the decoration that both of its neighbours have, and joins a neighbour's span if it can."""
    shared: dict[str, object] = {flag: getattr(before, flag) and getattr(after, flag) for flag in _SHARED_FLAGS}
    shared["script"] = before.script if before.script == after.script else "normal"
    shared["background"] = before.background if before.background == after.background else WHITE
    return after if after.model_copy(update=shared) == after else before.model_copy(update=shared)
