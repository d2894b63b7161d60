"""Decoding CTC output into placed characters, for our own reader and the general engine alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from inkstyle.lines.strips import Floats
from inkstyle.ocr.alphabet import BLANK


@dataclass(frozen=True)
class Reading:
    """Text, with the strip pixels over which each character was seen and the probability that it reached."""

    text: str
    starts: Floats
    stops: Floats
    confidences: Floats

    @property
    def centres(self) -> Floats:
        return (self.starts + self.stops) / 2

    def select(self, indices: np.ndarray) -> "Reading":
        text = "".join(self.text[index] for index in indices)
        return Reading(text, self.starts[indices], self.stops[indices], self.confidences[indices])

    def letters_between(self, left: float, right: float) -> "Reading":
        inside = np.flatnonzero((self.centres >= left) & (self.centres < right))
        return self.select(np.array([index for index in inside if self.text[index] != " "], int))


def decode(probabilities: Floats, alphabet: Sequence[str], frame: float) -> Reading:
    """The best path through `(frames, classes)` probabilities, whose frames are `frame` strip pixels wide."""
    path = probabilities.argmax(1)
    edges = np.flatnonzero(np.diff(path, prepend=-1, append=-1))
    peaks = np.maximum.reduceat(probabilities[np.arange(len(path)), path], edges[:-1])
    kept = path[edges[:-1]] != BLANK
    text = "".join(alphabet[index] for index in path[edges[:-1]][kept])
    places = (edges * frame).astype(np.float32)
    return Reading(text, places[:-1][kept], places[1:][kept], peaks[kept])


def place(text: str, seen: Reading, left: float, right: float) -> Floats:
    """The edges of the characters of `text`, a word known to lie between `left` and `right`, one more than it has.

    Characters that our reader saw too take its positions. The others share out the room between them.
    """
    seen = seen.letters_between(left, right)
    pairs = [(index, index) for index in range(len(text))]
    if len(seen.text) != len(text):
        blocks = SequenceMatcher(None, text, seen.text, autojunk=False).get_matching_blocks()
        pairs = [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]
    # A character is seen over the middle half of its ink.
    reach = np.maximum(seen.stops - seen.starts, 3)
    lefts, rights = np.full(len(text) + 1, np.nan), np.full(len(text) + 1, np.nan)
    for index, match in pairs:
        lefts[index], rights[index + 1] = seen.centres[match] - reach[match], seen.centres[match] + reach[match]
    edges = np.where(np.isnan(lefts), rights, np.where(np.isnan(rights), lefts, (lefts + rights) / 2))
    edges[0], edges[-1] = left, right
    known = np.flatnonzero(~np.isnan(edges))
    return np.maximum.accumulate(
        np.interp(np.arange(len(edges)), known, edges[known]).clip(left, right), dtype=np.float32
    )
