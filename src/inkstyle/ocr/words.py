"""One line's words from two readings: the general engine knows more characters, ours sees gaps and struck text."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inkstyle.ocr.alphabet import FOREIGN
from inkstyle.ocr.ctc import Reading

_SAME_GAP = 9.0  # strip pixels by which the two readers may differ about a space
_SURE_SPACE = 0.9
_LEAST_CONFIDENCE = 0.5  # of a whole line, as in RapidOCR
_SURE_WORD = 0.9


@dataclass(frozen=True)
class Span:
    """A word, and the strip pixels that it covers."""

    text: str
    left: float
    right: float
    confidence: float | None = None

    @property
    def letter_count(self) -> float:
        """Signs count for a little, so that it is never 0."""
        return sum(map(str.isalnum, self.text)) + 0.01 * len(self.text)


def _spaces(reading: Reading) -> list[int]:
    return [index for index, character in enumerate(reading.text) if character == " "]


def _gaps(own: Reading, general: Reading) -> list[tuple[float, float, float]]:
    """Each gap between words: its edges, and where it divides the general engine's characters."""
    theirs = general.centres[_spaces(general)].tolist()
    gaps = []
    for index in _spaces(own):
        start, stop = float(own.starts[index]), float(own.stops[index])
        near = [x for x in theirs if start - _SAME_GAP <= x <= stop + _SAME_GAP]
        theirs = [x for x in theirs if x not in near]
        at_edge = index in (0, len(own.text) - 1)
        if near or at_edge or own.confidences[index] >= _SURE_SPACE:
            gaps.append((start - 1, stop + 1, near[0] if near else (start + stop) / 2))
    return sorted(gaps + [(x - 1, x + 1, x) for x in theirs])


def _choose(own: Reading, general: Reading, struck: bool) -> Reading:
    if not own.text or FOREIGN in own.text:
        return general
    sure = own.confidences.min()
    if not general.text:
        return own if struck or sure >= _SURE_WORD else general
    if struck:
        return own if own.text != general.text else general
    return own if sure >= _SURE_WORD > general.confidences.min() else general


def find_words(own: Reading, general: Reading, width: int, is_struck: Callable[[float, float], bool]) -> list[Span]:
    """The words of a strip `width` pixels wide; none if neither reader believes that it holds text."""
    gaps = [(0.0, 0.0, -np.inf), *_gaps(own, general), (width, width, np.inf)]
    if own.text.startswith(" "):
        del gaps[0]
    if own.text.endswith(" ") and len(gaps) > 1:
        del gaps[-1]
    spans, confidences = [], []
    for (_, left, first), (right, _, last) in itertools.pairwise(gaps):
        if right > left:
            theirs = general.letters_between(first, last)
            word = _choose(own.letters_between(left, right), theirs, is_struck(left, right))
            if word.text:
                spans.append(Span(word.text, left, right, float(word.confidences.min())))
                confidences += word.confidences.tolist()
    return spans if spans and np.mean(confidences) >= _LEAST_CONFIDENCE else []
