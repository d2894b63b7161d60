"""A page's words: our own reader's where the gate trusts them, and both readers' together elsewhere."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inkstyle.lines.strips import COLUMN, EM, MARGIN, Floats, Pixels, cut_strip
from inkstyle.ocr.alphabet import FOREIGN
from inkstyle.ocr.ctc import Frames
from inkstyle.ocr.gate import line_facts, page_facts, risks_of
from inkstyle.ocr.general import ZOOM, GeneralReader
from inkstyle.ocr.words import Span, find_words, is_believed
from inkstyle.perceptron import Perceptron
from inkstyle.style.seen import SeenLine
from inkstyle.style.words import WordedLine

RISK = 0.03  # that the general engine would change a word, above which it is asked
_BRIDGED = 2.5 * EM  # sure words this short, between doubtful ones, are read with them
_BEYOND = 8  # strip pixels of the gap that a stretch takes in
_FEWEST_UNREAD = 5  # letters, for a line to be reported
# A short line that no reader believes is taken for a smudge or an ornament, unless much of the page is like it.
_LONGEST_SMUDGE, _MOSTLY_UNREAD = 20, 0.3


class Wording(NamedTuple):
    lines: list[WordedLine]
    unread: int
    """The number of lines with text that no reader could read."""


def gate_facts(lines: list[SeenLine]) -> tuple[Floats, list[str]]:
    """Of all the words that our reader sees in `lines`, of which there must be one."""
    texts = [word.text for line in lines for word in line.words]
    return page_facts(
        [line_facts(line.frames, line.words, line.strip.course.em) for line in lines if line.words], texts
    ), texts


def _stretches(words: list[Span], doubtful: np.ndarray) -> Iterator[tuple[int, int]]:
    """The first and last word of each stretch to ask about."""
    indices = np.flatnonzero(doubtful).tolist()
    first = 0
    for place, index in enumerate(indices):
        if place + 1 == len(indices) or words[indices[place + 1]].left - words[index].right > _BRIDGED:
            yield indices[first], index
            first = place + 1


def read_stretch(general: GeneralReader, pixels: Pixels, line: SeenLine, left: int, right: int) -> list[Span] | None:
    """Both readers' words between two strip pixels; None if neither believes that there is text."""
    frames = line.frames
    own = Frames(
        frames.probabilities[int(left / frames.width) : int(right / frames.width) + 1], frames.alphabet, frames.width
    )
    theirs = general(pixels[:, round(left * ZOOM) : round(right * ZOOM)])
    if right - left == line.strip.width and not is_believed(own, theirs):
        return None
    spans = find_words(own, theirs, right - left, lambda start, stop: line.is_unusual(left + start, left + stop))
    return [replace(span, left=span.left + left, right=span.right + left) for span in spans]


def _line_words(general: Callable[[], GeneralReader], page: Pixels, line: SeenLine, risks: Floats) -> list[Span] | None:
    words = [replace(word, confidence=float(1 - risk)) for word, risk in zip(line.words, risks, strict=True)]
    if words and risks.max() <= RISK:
        return words
    pixels, width = cut_strip(page, line.strip.course, ZOOM).pixels, line.strip.width
    if not words or np.mean(risks > RISK) > 0.6:
        return read_stretch(general(), pixels, line, 0, width)
    for first, last in reversed(list(_stretches(line.words, risks > RISK))):
        start, stop = words[first].left, words[last].right
        left = max(start - _BEYOND, words[first - 1].right + 1) if first else 0
        right = min(stop + _BEYOND, line.words[last + 1].left - 1) if last + 1 < len(line.words) else width
        left = int(-(-left // line.frames.width) * line.frames.width)
        words[first : last + 1] = (
            read_stretch(general(), pixels, line, left, max(int(right), left + COLUMN)) or words[first : last + 1]
        )
    return words


def _is_cut_off(span: Span, width: int) -> bool:
    """A strip's margin can take in the edge of the next column."""
    return (span.left < 2 and span.right < MARGIN * EM - 2) or (
        span.right > width - 3 and span.left > width - MARGIN * EM + 2
    )


def word_lines(
    gate: Perceptron | None, general: Callable[[], GeneralReader], page: Pixels, lines: list[SeenLine]
) -> Wording:
    """Without a `gate` the general engine reads everything. It is loaded only if it is asked."""
    counts = [len(line.words) for line in lines]
    risks = risks_of(gate, *gate_facts(lines)) if gate and any(counts) else np.ones(sum(counts), np.float32)
    read = [
        _line_words(general, page, line, own_risks)
        for line, own_risks in zip(lines, np.split(risks, np.cumsum(counts)[:-1]), strict=False)
    ]
    letters = np.array([sum(sign.isalpha() or sign == FOREIGN for sign in line.frames.reading.text) for line in lines])
    lost = letters * np.array([spans is None for spans in read])
    shortest = _FEWEST_UNREAD if lost.sum() > _MOSTLY_UNREAD * letters.sum() else _LONGEST_SMUDGE
    worded = []
    for line, spans, count in zip(lines, read, lost, strict=True):
        if count >= shortest:
            spans = [replace(word, text=FOREIGN * len(word.text), confidence=0.0) for word in line.words]
        if spans := [span for span in spans or () if not _is_cut_off(span, line.strip.width)]:
            worded.append(WordedLine(line, spans))
    return Wording(
        worded, sum(sum(span.text.count(FOREIGN) for span in line.spans) >= _FEWEST_UNREAD for line in worded)
    )
