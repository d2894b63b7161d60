"""A page's words: our own reader's where the gate trusts them, and both readers' together elsewhere."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from inkstyle.handwriting.reader import HandReader
from inkstyle.lines.strips import COLUMN, EM, Floats, Pixels, cut_strip
from inkstyle.ocr.ctc import Frames, place
from inkstyle.ocr.gate import line_facts, page_facts, risks_of
from inkstyle.ocr.general import ZOOM, GeneralReader
from inkstyle.ocr.words import Span, find_words, is_believed
from inkstyle.perceptron import Perceptron
from inkstyle.style.attributes import OUTPUT
from inkstyle.style.hands import hand_words
from inkstyle.style.seen import SeenLine
from inkstyle.style.sifting import Wording, sift

RISK = 0.1  # that the general engine would change a word, above which it is asked
_BRIDGED = 2.5 * EM  # sure words this short, between doubtful ones, are read with them
_SHORTEST_LEADER = 6  # dots
_LEFT_OF_UNDERLINE = re.compile(r"([^_/@]+)(?:(?<=[gjpqy,;)])_|_(?=[jpy(]))([^_/@]+)")
_BEYOND = 8  # strip pixels of the gap that a stretch takes in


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
    for position, index in enumerate(indices):
        if position + 1 == len(indices) or words[indices[position + 1]].left - words[index].right > _BRIDGED:
            yield indices[first], index
            first = position + 1


def read_stretch(general: GeneralReader, pixels: Pixels, line: SeenLine, left: int, right: int) -> list[Span] | None:
    """Both readers' words between two strip pixels; None if neither believes that there is text."""
    frames = line.frames
    own = Frames(
        frames.probabilities[int(left / frames.width) : int(right / frames.width) + 1], frames.alphabet, frames.width
    )
    theirs = general(pixels[:, round(left * ZOOM) : round(right * ZOOM)], not line.is_unusual(left, right))
    if right - left == line.strip.width and not is_believed(own, theirs):
        return None
    spans = find_words(own, theirs, right - left, lambda start, stop: line.is_unusual(left + start, left + stop))
    return [replace(span, left=span.left + left, right=span.right + left) for span in spans]


def _line_words(general: Callable[[], GeneralReader], page: Pixels, line: SeenLine, risks: Floats) -> list[Span] | None:
    words = [replace(word, confidence=float(1 - risk)) for word, risk in zip(line.words, risks, strict=True)]
    dots = np.array([len(word.text) * (not word.text.strip(".")) for word in words])
    if dots.sum() >= _SHORTEST_LEADER:  # the readers differ only in how many dots they count
        risks = risks * (dots == 0)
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


def _parted_at_underline(line: SeenLine, span: Span) -> list[Span]:
    """A browser breaks an underline at descenders, and what is left of it in a space looks like an underscore."""
    if not (match := _LEFT_OF_UNDERLINE.fullmatch(span.text)):
        return [span]
    if np.median(line.columns[int(span.left) // COLUMN : int(span.right) // COLUMN + 1, OUTPUT["underline"]]) < 0:
        return [span]
    left, right = place(span.text, line.frames.reading, span.left, span.right)[match.end(1) :][:2].tolist()
    return [replace(span, text=match[1], right=left), replace(span, text=match[2], left=right)]


def _with_hands(
    general: Callable[[], GeneralReader], hand: HandReader, page: Pixels, line: SeenLine, risks: Floats
) -> list[Span]:
    is_print = np.array([not line.hand_at(word) for word in line.words], bool)
    printed = _line_words(general, page, line, risks * is_print) if is_print.any() else None
    words = [*(span for span in printed or () if not line.hand_at(span)), *hand_words(hand, page, line)]
    return sorted(words, key=lambda span: span.left)


def word_lines(
    gate: Perceptron | None,
    general: Callable[[], GeneralReader],
    hand: HandReader | None,
    page: Pixels,
    lines: list[SeenLine],
) -> Wording:
    """Without a `gate` the general engine reads all that `hand` does not. It is loaded only if it is asked."""
    counts = [len(line.words) for line in lines]
    risks = risks_of(gate, *gate_facts(lines)) if gate and any(counts) else np.ones(sum(counts), np.float32)
    read = [
        _with_hands(general, hand, page, line, own_risks)
        if hand and line.hands
        else _line_words(general, page, line, own_risks)
        for line, own_risks in zip(lines, np.split(risks, np.cumsum(counts)[:-1]), strict=False)
    ]
    parted = (
        spans and [part for span in spans for part in _parted_at_underline(line, span)]
        for line, spans in zip(lines, read, strict=True)
    )
    return sift(lines, list(parted))
