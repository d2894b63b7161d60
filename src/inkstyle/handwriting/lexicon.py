"""Whole words and how common they are, which a model of six characters cannot tell."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import takewhile

import numpy as np

_LETTERS = re.compile(r"[^\W\d_]+")
_COMMON = 1e-5  # the frequency from which a word costs nothing
_UNKNOWN = 10.0  # the cost of a word that is not listed, in nats
_CAPITALIZED = 0.75  # of the cost, since no list has every name


def count_words(texts: Iterable[tuple[str, float]]) -> Counter[str]:
    """Of texts that each have a weight. A word is a run of letters, whatever their case."""
    counts = Counter[str]()
    for text, weight in texts:
        for word in _LETTERS.findall(text):
            counts[word.casefold()] += weight  # type: ignore[assignment]
    return counts


def last_word(text: str) -> str:
    """The letters that it ends with."""
    return "".join(takewhile(str.isalpha, reversed(text)))[::-1]


class Lexicon:
    def __init__(self, counts: Mapping[str, float]) -> None:
        self.counts, self._words = counts, sorted(counts)
        times = np.array([counts[word] for word in self._words])
        self._costs = np.log(_COMMON * times.sum() / times).clip(0, _UNKNOWN)

    def cost(self, letters: str, is_whole: bool) -> float:
        """Of a word, or of the commonest that starts so. A search thus drops a wrong word before it ends."""
        if not letters:
            return 0.0
        first = bisect_left(self._words, folded := letters.casefold())
        stop = first + (folded in self.counts) if is_whole else bisect_left(self._words, folded + "\U0010ffff", first)
        cost = float(self._costs[first:stop].min()) if stop > first else _UNKNOWN
        return cost * _CAPITALIZED if letters[0].isupper() else cost
