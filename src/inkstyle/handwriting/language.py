"""A language model of characters and words, kept as counts so that a user's transcriptions can be added to it."""

import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import log, sqrt
from pathlib import Path
from typing import Any

import numpy as np

from inkstyle.errors import SetupError
from inkstyle.handwriting.lexicon import Lexicon, count_words, last_word

ORDER = 6
_ANY = "\0"  # after a context, it stands for every character that followed it
_UNSEEN = 1e-3  # the probability of a character before any evidence
_DOUBT = 4.0  # times the root of a context's count: what the next shorter context counts for
_USUAL_COST = 2.6  # of a character, in nats
_REMEMBERED = 500_000


def count_sequences(texts: Iterable[tuple[str, float]]) -> Counter[str]:
    """Of texts that each have a weight. A space stands before and after each."""
    counts = Counter[str]()
    for text, weight in texts:
        spaced = f" {text} "
        for stop in range(2, len(spaced) + 1):
            for start in range(max(stop - ORDER, 0), stop):
                counts[spaced[start:stop]] += weight  # type: ignore[assignment]
                counts[spaced[start : stop - 1] + _ANY] += weight  # type: ignore[assignment]
    return counts


def _packed(name: str, counts: Mapping[str, float]) -> dict[str, Any]:
    keys = sorted(counts)
    text = np.frombuffer("".join(f"{key}\n" for key in keys).encode(), np.uint8)
    return {name: text, f"{name}_counts": np.array([counts[key] for key in keys], np.float32)}


def _unpacked(name: str, file: Any) -> dict[str, float]:
    return dict(zip(file[name].tobytes().decode().split("\n")[:-1], file[f"{name}_counts"].tolist(), strict=True))


@dataclass(frozen=True)
class LanguageModel:
    """The weights are those of the sequences' and the lexicon's say, beside the network's."""

    sequences: Mapping[str, float] = field(default_factory=dict)
    lexicon: Lexicon = field(default_factory=lambda: Lexicon({}))
    weight: float = 0.0
    word_weight: float = 0.0
    _steps: dict[str, tuple[str, float]] = field(default_factory=dict, init=False)

    def with_texts(self, texts: Sequence[tuple[str, float]]) -> LanguageModel:
        """That has counted these too, each with its weight."""
        sequences, words = count_sequences(texts), count_words(texts)
        sequences.update(self.sequences)
        words.update(self.lexicon.counts)
        return replace(self, sequences=sequences, lexicon=Lexicon(words))

    def log_probability(self, sequence: str) -> float:
        """Of the last character after those before it."""
        count, chance, sequence = self.sequences.get, _UNSEEN, sequence[-ORDER:]
        for start in range(len(sequence) - 1, -1, -1):
            if not (total := count(sequence[start:-1] + _ANY)):
                break
            doubt = _DOUBT * sqrt(total)
            chance = (count(sequence[start:], 0) + doubt * chance) / (total + doubt)
        return log(chance)

    def step(self, text: str) -> tuple[str, float]:
        """The end of `text` that bears on what follows, and what its last character adds to a reading's score."""
        if (step := self._steps.get(text)) is None:
            if len(self._steps) > _REMEMBERED:
                self._steps.clear()
            before = last_word(text[:-1])
            word = before + text[-1] if text[-1].isalpha() else ""
            cost = self.lexicon.cost(word or before, is_whole=not word) - self.lexicon.cost(before, is_whole=False)
            score = self.weight * (self.log_probability(text) + _USUAL_COST) - self.word_weight * cost
            step = self._steps[text] = text[-max(ORDER - 1, len(word)) :], score
        return step

    def save(self, path: Path) -> None:
        counts = _packed("sequences", self.sequences) | _packed("words", self.lexicon.counts)
        np.savez_compressed(path, weights=[self.weight, self.word_weight], **counts)

    @staticmethod
    def load(path: Path) -> LanguageModel:
        try:
            with np.load(path) as file:
                lexicon = Lexicon(_unpacked("words", file))
                return LanguageModel(_unpacked("sequences", file), lexicon, *file["weights"].tolist())
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise SetupError(f"{path}: the language model is missing or cannot be loaded") from error
