"""Blocks as flowing text: the step that Markdown, text, HTML, DOCX and Docling share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from inkstyle.document import Block, Line, Page, Run, Struck, Style, Word
from inkstyle.formats.joining import Joiner, Joint, clings
from inkstyle.formats.palette import Palette
from inkstyle.formats.spans import Span, cut, join_words, printable, text_of
from inkstyle.formats.writing import Result
from inkstyle.layout.continuation import open_paragraph
from inkstyle.layout.lists import SYMBOL_BULLETS, is_bullet, leading_marker
from inkstyle.turning import upright

_SYMBOL_BULLETS = str.maketrans(SYMBOL_BULLETS)


class Sequel(NamedTuple):
    """A later part of a paragraph."""

    page_number: int
    block: Block


@dataclass(frozen=True)
class Passage:
    """The text of a block, and of the blocks in which it goes on."""

    block: Block
    marker: list[Span]
    """A list item's bullet or number, which is not repeated in `cells`."""
    cells: list[list[Span]]
    """One entry for each cell of a row, none for a table, and one in all for any other block."""
    table: list[list[Passage]] = field(default_factory=list)
    """For each cell of a table, its paragraphs."""
    sequels: list[Sequel] = field(default_factory=list)

    @property
    def spans(self) -> list[Span]:
        inner = (paragraph.marker + paragraph.spans for cell in self.table for paragraph in cell)
        return [span for cell in (*self.cells, *inner) for span in cell]

    @property
    def plain_marker(self) -> str | None:
        """The marker, if a format's own list numbering can stand in for it without hiding a redline."""
        if self.marker and not any(span.style.strike or span.style.underline for span in self.marker):
            return text_of(self.marker)
        return None


class FlowingPage(NamedTuple):
    page: Page
    """Upright."""
    passages: list[Passage | None]
    """One for each block. None if no text is left of it, or if it is the sequel of an earlier one."""


class Flow:
    """Turns the blocks of one document into passages. It goes through the pages once to learn styles and spellings."""

    def __init__(self, result: Result, struck: Struck) -> None:
        self._result, self._struck = result, struck
        self._joiner = Joiner()
        letters: Counter[Style] = Counter()
        for page in result.pages:
            words = page.words
            self._joiner.learn(word.text for word in words)
            for part in (part for word in words for part in _parts(word)):
                letters[part.style] += len(part.text)
        self._palette = Palette(letters)
        self.commonest_style = self._palette[letters.most_common(1)[0][0]] if letters else Style()

    def __iter__(self) -> Iterator[Passage]:
        """The flowing text, which has no running heads, page numbers or line numbers."""
        for _, passages in self.pages():
            yield from (passage for passage in passages if passage and not passage.block.is_furniture)

    def pages(self) -> Iterator[FlowingPage]:
        """Each page, as soon as its last paragraph has ended."""
        waiting: list[tuple[Page, list[list[Sequel] | None]]] = []
        unfinished: list[Sequel] | None = None
        for page in map(upright, self._result.pages):
            sequels: list[list[Sequel] | None] = []
            chains: list[list[Sequel]] = []
            for index, block in enumerate(page.blocks):
                host = None
                if block.continues and block.kind == "paragraph":
                    before = open_paragraph(page.blocks[:index])
                    host = unfinished if before is None else chains[before]
                if host is not None:
                    host.append(Sequel(page.number, block))
                chains.append([] if host is None else host)
                sequels.append(chains[-1] if host is None else None)
            last = open_paragraph(page.blocks)
            carried, unfinished = unfinished, None if last is None else chains[last]
            if unfinished is None or unfinished is not carried:
                yield from (self._page(*each) for each in waiting)
                waiting.clear()
            waiting.append((page, sequels))
        yield from (self._page(*each) for each in waiting)

    def spans(self, lines: list[Line]) -> list[Span]:
        return join_words(self._words(lines), self._struck)

    def _page(self, page: Page, sequels: list[list[Sequel] | None]) -> FlowingPage:
        pairs = zip(page.blocks, sequels, strict=True)
        return FlowingPage(page, [None if rest is None else self._passage(block, rest) for block, rest in pairs])

    def _passage(self, block: Block, sequels: list[Sequel]) -> Passage | None:
        if block.table:
            cells = [self._cell(lines) for lines in block.cells]
            return Passage(block, [], [], cells) if any(cells) or not block.lines else None
        if block.picture:
            return Passage(block, [], [self.spans(block.lines)])
        *others, last = block.cells
        words = [self._words(cell) for cell in (*others, last + [line for _, rest in sequels for line in rest.lines])]
        marker: list[Span] = []
        if block.kind == "list_item" and block.marker and words[0]:
            marker, words[0][0] = _take_marker(block.marker, words[0][0])
        cells_spans = [join_words(cell, self._struck) for cell in words]
        passage = Passage(block, join_words([marker], self._struck), cells_spans, sequels=sequels)
        return passage if passage.spans or (passage.marker and not is_bullet(block.marker or "")) else None

    def _cell(self, lines: list[Line]) -> list[Passage]:
        paragraphs: list[list[Line]] = []
        for line in lines:
            if line.new_paragraph or not paragraphs:
                paragraphs.append([])
            paragraphs[-1].append(line)
        passages = []
        for paragraph in paragraphs:
            marker = leading_marker(paragraph[0].text)
            listed = marker and is_bullet(marker) and any(map(str.isalpha, paragraph[0].text))
            block = Block(kind="list_item", marker=marker, lines=paragraph) if listed else Block(lines=paragraph)
            passages.append(self._passage(block, []))
        return [passage for passage in passages if passage]

    def _words(self, lines: list[Line]) -> list[list[Span]]:
        """The words of the lines, with those that a line end broke made whole."""
        words: list[list[Span]] = []
        for line in lines:
            following = self._line(line)
            if words and following and words[-1][-1].style.strike == following[0][0].style.strike:
                end = text_of(words[-1])
                joint = self._joiner.joint(end, text_of(following[0]))
                if joint is Joint.WITHOUT_HYPHEN:
                    words[-1], _ = cut(words[-1], len(end) - 1)
                if joint is not Joint.SPACE:
                    words[-1] += following.pop(0)
            words += following
        return words

    def _line(self, line: Line) -> list[list[Span]]:
        words: list[list[Span]] = []
        before, (_, top, _, bottom) = None, line.box
        for word in line.words:
            if spans := self._word(word):
                if before and clings(before, word, bottom - top):
                    words[-1] += spans
                else:
                    words.append(spans)
                before = word
        return words

    def _word(self, word: Word) -> list[Span]:
        return [Span(text, self._palette[part.style]) for part in _parts(word) if (text := printable(part.text))]


def _parts(word: Word) -> Sequence[Word | Run]:
    """As `word.parts`, but without the cost of making a run."""
    return word.current_runs or (word,)


def _take_marker(marker: str, first_word: list[Span]) -> tuple[list[Span], list[Span]]:
    """The marker, and what is left of the word."""
    if text_of(first_word).startswith(marker):
        spans, rest = cut(first_word, len(marker))
        return [Span(span.text.translate(_SYMBOL_BULLETS), span.style) for span in spans], rest
    text = first_word[0].style  # only the pixels showed the marker
    style = Style(
        font=text.font, font_class=text.font_class, size=text.size, color=text.color, background=text.background
    )
    return [Span(printable(marker), style)], first_word


def cell_spans(paragraphs: list[Passage]) -> list[Span]:
    """A cell of a table on one line."""
    parts = [part for paragraph in paragraphs for part in (paragraph.marker, paragraph.spans) if part]
    return join_words(parts, "mark")


def table_rows(passage: Passage) -> list[list[list[Passage]]]:
    """For each row and column, the paragraphs of the cell that starts there."""
    table = passage.block.table
    assert table
    rows: list[list[list[Passage]]] = [[[] for _ in table.widths] for _ in table.heights]
    for cell, paragraphs in zip(table.cells, passage.table, strict=True):
        rows[cell.row][cell.column] += paragraphs
    return rows
