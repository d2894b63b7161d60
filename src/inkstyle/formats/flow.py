"""Blocks as flowing text in merged, styled spans: the step that Markdown, text, HTML and DOCX share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from inkstyle.document import Block, Line, Struck, Style, Word
from inkstyle.formats.joining import Joiner, Joint
from inkstyle.formats.palette import WHITE, Palette
from inkstyle.formats.writing import Result
from inkstyle.layout.lists import SYMBOL_BULLETS

_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_SYMBOL_BULLETS = str.maketrans(SYMBOL_BULLETS)
_CLOSING_PUNCTUATION = ".,;:!?)]"
_SHARED_FLAGS = ("bold", "italic", "underline", "strike", "double_underline", "double_strike", "small_caps")


class Span(NamedTuple):
    """Text in one style."""

    text: str
    style: Style


@dataclass(frozen=True)
class Passage:
    """The text of a block."""

    block: Block
    marker: list[Span]
    """A list item's bullet or number, which is not repeated in `cells`."""
    cells: list[list[Span]]
    """One entry for each cell of a row, or one in all for any other block."""

    @property
    def spans(self) -> list[Span]:
        return [span for cell in self.cells for span in cell]

    @property
    def plain_marker(self) -> str | None:
        """The marker, if a format's own list numbering can stand in for it without hiding a redline."""
        if self.marker and not any(span.style.strike or span.style.underline for span in self.marker):
            return text_of(self.marker)
        return None


class Flow:
    """Turns the blocks of one document into passages."""

    def __init__(self, document: Result, struck: Struck) -> None:
        words = document.words
        self._document = document
        self._struck = struck
        self._palette = Palette(words)
        self._joiner = Joiner(word.text for word in words)

    def __iter__(self) -> Iterator[Passage]:
        passages = (self.passage(block) for page in self._document.pages for block in page.blocks)
        return (passage for passage in passages if passage)

    def passage(self, block: Block) -> Passage | None:
        """None if no text is left of the block."""
        words = [self._words(cell) for cell in block.cells]
        marker: list[Span] = []
        if block.kind == "list_item" and block.marker and words[0] and text_of(words[0][0]).startswith(block.marker):
            marker, words[0][0] = _cut(words[0][0], len(block.marker))
            marker = [Span(span.text.translate(_SYMBOL_BULLETS), span.style) for span in marker]
        passage = Passage(block, self._join([marker]), [self._join(cell) for cell in words])
        return passage if passage.marker or passage.spans else None

    def spans(self, lines: list[Line]) -> list[Span]:
        return self._join(self._words(lines))

    def _words(self, lines: list[Line]) -> list[list[Span]]:
        """The words of the lines, with those that a line end broke made whole."""
        words: list[list[Span]] = []
        for line in lines:
            following = [spans for word in line.words if (spans := self._word(word))]
            if words and following and words[-1][-1].style.strike == following[0][0].style.strike:
                end = text_of(words[-1])
                joint = self._joiner.joint(end, text_of(following[0]))
                if joint is Joint.WITHOUT_HYPHEN:
                    words[-1], _ = _cut(words[-1], len(end) - 1)
                if joint is not Joint.SPACE:
                    words[-1] += following.pop(0)
            words += following
        return words

    def _word(self, word: Word) -> list[Span]:
        return [Span(text, self._palette[part.style]) for part in word.parts if (text := printable(part.text))]

    def _join(self, words: list[list[Span]]) -> list[Span]:
        spans: list[Span] = []
        for word in words:
            kept = self._apply_struck(word)
            if not kept:
                continue
            orphaned = kept[0] != word[0] and not text_of(kept).strip(_CLOSING_PUNCTUATION) and self._struck == "drop"
            if spans and not orphaned:
                spans.append(Span(" ", _space_style(spans[-1].style, kept[0].style)))
            spans += kept
        return [Span(text_of(same), style) for style, same in groupby(spans, key=lambda span: span.style)]

    def _apply_struck(self, word: list[Span]) -> list[Span]:
        if self._struck == "drop":
            return [span for span in word if not span.style.strike]
        if self._struck == "keep":
            return [Span(span.text, _unstruck(span.style)) if span.style.strike else span for span in word]
        return word


def text_of(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans)


def printable(text: str) -> str:
    """`text` on one line, without the characters that XML forbids or that a terminal would obey."""
    return " ".join(_NOT_TEXT.sub("", text).split())


def base_style(spans: Iterable[Span]) -> Style:
    """The font, size and colour that most of the letters have."""
    letters: Counter[Style] = Counter()
    for span in spans:
        letters[_base(span.style)] += len(span.text)
    return letters.most_common(1)[0][0] if letters else Style()


def _cut(word: list[Span], position: int) -> tuple[list[Span], list[Span]]:
    letters = [Span(letter, span.style) for span in word for letter in span.text]
    return letters[:position], letters[position:]


@lru_cache(maxsize=1024)
def _base(style: Style) -> Style:
    return Style(font=style.font, font_class=style.font_class, size=style.size, color=style.color)


def _unstruck(style: Style) -> Style:
    return style.model_copy(update={"strike": False, "double_strike": False})


@lru_cache(maxsize=1024)
def _space_style(before: Style, after: Style) -> Style:
    """A space has only the decoration that both of its neighbours have, and joins a neighbour's span if it can."""
    shared: dict[str, object] = {flag: getattr(before, flag) and getattr(after, flag) for flag in _SHARED_FLAGS}
    shared["script"] = before.script if before.script == after.script else "normal"
    shared["background"] = before.background if before.background == after.background else WHITE
    return after if after.model_copy(update=shared) == after else before.model_copy(update=shared)
