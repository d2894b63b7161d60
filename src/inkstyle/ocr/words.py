"""One line's words from two readings: the general engine knows more characters, ours sees gaps and struck text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import east_asian_width

import numpy as np

from inkstyle.document import is_wide
from inkstyle.ocr.alphabet import ALPHABET, FOREIGN
from inkstyle.ocr.ctc import Frames, Reading

_SAME_GAP = 9.0  # strip pixels by which the two readers may differ about a space
_SURE_SPACE = 0.9
_WIDEST_UNSPACED = 22.0  # Chinese and Japanese leave room around punctuation and Latin words, and mean no space
_LEAST_CONFIDENCE = (0.85, 0.5)  # in a line's letters: ours, or the general engine's at RapidOCR's own threshold
_SURE_WORD = 0.9
_SURE_FOREIGN = 0.6
_OWN_SHARE, _OWN_SHARE_IF_UNUSUAL = 0.3, 0.7  # of the say, where the readers differ
_DOUBT_LEFT_BY_AGREEMENT = 0.2
_FULL_WIDTH_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # it takes a typewriter's signs for these

_Ends = tuple[float, float, float, float]
"""Where a word starts and stops for our reader, and for the general engine."""


@dataclass(frozen=True)
class Span:
    """A word, and the strip pixels that it covers."""

    text: str
    left: float
    right: float
    confidence: float | None = None
    if_foreign: str | None = None
    """What can be said of it if it is in a script that the general engine lacks, as it seems to be."""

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
        before, after = (general.letters_between(x - 2 * _SAME_GAP, x + 2 * _SAME_GAP).text for x in (start, stop))
        unspaced = stop - start < _WIDEST_UNSPACED and any(is_wide(sign) for sign in before + after)
        if near or at_edge or (own.confidences[index] >= _SURE_SPACE and not unspaced):
            gaps.append((start - 1, stop + 1, near[0] if near else (start + stop) / 2))
    return sorted(gaps + [(x - 1, x + 1, x) for x in theirs])


def _as_foreign(ours: Reading, theirs: Reading) -> str | None:
    """The general engine gives look-alikes or scraps of other scripts, and leaves out Vietnamese letters."""
    foreign = sum(
        sign == FOREIGN and sure for sign, sure in zip(ours.text, ours.confidences > _SURE_FOREIGN, strict=True)
    )
    if not foreign or any(is_wide(sign) for sign in theirs.text):
        return None
    if 2 * foreign >= len(ours.text) and (set(theirs.text) <= set(ALPHABET) or 2 * len(theirs.text) <= foreign):
        return FOREIGN * len(ours.text)
    if len(theirs.text) < len(ours.text):
        return ours.text
    return None


def _choose(
    own: Frames, general: Frames, ours: Reading, theirs: Reading, ends: _Ends, unusual: bool
) -> tuple[str, float]:
    """The reading that both readers together find likelier, and the confidence in it."""
    beyond_ours = any(
        sign not in ALPHABET and sure > _SURE_WORD for sign, sure in zip(theirs.text, theirs.confidences, strict=True)
    )
    if not ours.text or FOREIGN in ours.text or ours.text == theirs.text or (beyond_ours and not unusual):
        doubt = 1 - float(theirs.confidences.min(initial=1))
        return theirs.text, 1 - doubt * (_DOUBT_LEFT_BY_AGREEMENT if ours.text == theirs.text else 1)
    if not theirs.text and ours.confidences.min() < _SURE_WORD:
        return "", 0.0
    own_share = _OWN_SHARE_IF_UNUSUAL if unusual else _OWN_SHARE
    lead = sum(
        share * (frames.log_likelihood(ours.text, *stretch) - frames.log_likelihood(theirs.text, *stretch))
        for share, frames, stretch in ((own_share, own, ends[:2]), (1 - own_share, general, ends[2:]))
    )
    winner = ours if lead > 0 else theirs
    return winner.text, float(winner.confidences.min(initial=1) ** 0.5 / (1 + np.exp(-abs(lead))))


def find_words(own: Frames, general: Frames, width: int, is_unusual: Callable[[float, float], bool]) -> list[Span]:
    """The words of a strip `width` pixels wide."""
    gaps = [(0.0, 0.0, 0.0), *_gaps(own.reading, general.reading), (width, width, width + _SAME_GAP)]
    if own.reading.text.startswith(" "):
        gaps[:2] = [(0.0, gaps[1][1], 0.0)]
    if own.reading.text.endswith(" ") and len(gaps) > 2:
        gaps[-2:] = [(gaps[-2][0], width, width + _SAME_GAP)]
    east_asian = any(sign.isalpha() and east_asian_width(sign) == "W" for sign in general.reading.text)
    spans, narrowing = [], {} if east_asian else _FULL_WIDTH_TO_ASCII
    for (_, left, first), (right, _, last) in pairwise(gaps):
        if right > left:
            ours, theirs = own.reading.letters_between(left, right), general.reading.letters_between(first, last)
            text, confidence = _choose(own, general, ours, theirs, (left, right, first, last), is_unusual(left, right))
            if (if_foreign := _as_foreign(ours, theirs)) or text:
                spans.append(Span(text.translate(narrowing), left, right, confidence, if_foreign))
    return spans


def is_believed(own: Frames, general: Frames) -> bool:
    """Whether either reader believes that a strip holds text that it can read."""
    letters = (frames.reading.letters_between(0, np.inf).confidences for frames in (own, general))
    return any(len(sure) and sure.mean() >= least for sure, least in zip(letters, _LEAST_CONFIDENCE, strict=True))


def own_words(reading: Reading, width: int) -> list[Span]:
    """The words of our reader alone, each from gap to gap."""
    starts, stops = [*reading.starts.tolist(), width - 1], [*reading.stops.tolist(), -1]  # the last is the edge of both
    return [
        Span(word[0], stops[word.start() - 1] + 1, max(starts[word.end()] - 1, stops[word.start() - 1] + 2))
        for word in re.finditer("[^ ]+", reading.text)
    ]
