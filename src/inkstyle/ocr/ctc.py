"""Decoding CTC output into placed characters, for our own reader and the general engine alike."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from inkstyle.lines.strips import Floats
from inkstyle.ocr.alphabet import BLANK, Alphabet


@dataclass(frozen=True)
class Reading:
    """Text, with the strip pixels over which each character was seen and the probability that it reached."""

    text: str
    starts: Floats
    stops: Floats
    confidences: Floats

    @cached_property
    def centres(self) -> Floats:
        return (self.starts + self.stops) / 2

    def select(self, indices: np.ndarray) -> Reading:
        text = "".join(self.text[index] for index in indices.tolist())
        return Reading(text, self.starts[indices], self.stops[indices], self.confidences[indices])

    def letters_between(self, left: float, right: float) -> Reading:
        inside = np.flatnonzero((self.centres >= left) & (self.centres < right))
        return self.select(np.array([index for index in inside.tolist() if self.text[index] != " "], int))


@dataclass(frozen=True)
class Frames:
    """A reader's `(frames, classes)` probabilities for a strip. Each frame is `width` strip pixels wide."""

    probabilities: Floats
    alphabet: Alphabet
    width: float

    @cached_property
    def reading(self) -> Reading:
        """The best path."""
        return self.along(self.probabilities.argmax(1))

    def along(self, path: np.ndarray) -> Reading:
        """What a class for each frame spells."""
        edges = np.flatnonzero(np.diff(path, prepend=-1, append=-1))
        peaks = np.maximum.reduceat(self.probabilities[np.arange(len(path)), path], edges[:-1])
        kept = path[edges[:-1]] != BLANK
        text = "".join(self.alphabet.characters[index] for index in path[edges[:-1]][kept].tolist())
        places = (edges * self.width).astype(np.float32)
        return Reading(text, places[:-1][kept], places[1:][kept], peaks[kept])

    def log_likelihood(self, word: str, left: float, right: float) -> float:
        """Of `word` between two strip pixels, over all of its paths. Spaces count as blanks."""
        classes = [self.alphabet.index(character) for character in word]
        window = self.probabilities[max(round(left / self.width), 0) : max(round(right / self.width), 0)]
        emissions = np.empty((len(window), 2 * len(word) + 1))
        emissions[:, ::2] = (window[:, BLANK] + window[:, self.alphabet.index(" ")])[:, None]
        emissions[:, 1::2] = window[:, classes]
        may_skip = np.zeros(emissions.shape[1])
        may_skip[3::2] = np.diff(classes) != 0
        reached, total = np.zeros(emissions.shape[1] + 2), 0.0
        reached[2] = 1
        for emitted in emissions + 1e-8:
            reached[2:] = (reached[2:] + reached[1:-1] + reached[:-2] * may_skip) * emitted
            total += np.log(scale := reached.sum())
            reached /= scale
        return float(total + np.log(reached[-2:].sum() + 1e-30))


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
    filled = np.interp(np.arange(len(edges)), known, edges[known]).clip(left, right)
    return np.asarray(np.maximum.accumulate(filled), np.float32)
