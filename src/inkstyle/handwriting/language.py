"""A character language model, kept as counts so that a user's transcriptions can be added to it."""

import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import log, sqrt
from pathlib import Path

import numpy as np

from inkstyle.errors import SetupError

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


@dataclass(frozen=True)
class LanguageModel:
    counts: Mapping[str, float]
    weight: float
    """Of its say, beside the network's."""
    _scores: dict[str, float] = field(default_factory=dict, init=False)

    def log_probability(self, sequence: str) -> float:
        """Of the last character after those before it."""
        count, chance = self.counts.get, _UNSEEN
        for start in range(len(sequence) - 1, -1, -1):
            if not (total := count(sequence[start:-1] + _ANY)):
                break
            doubt = _DOUBT * sqrt(total)
            chance = (count(sequence[start:], 0) + doubt * chance) / (total + doubt)
        return log(chance)

    def score(self, sequence: str) -> float:
        """What the last character adds to a reading. One of the usual likelihood adds nothing."""
        if (score := self._scores.get(sequence)) is None:
            if len(self._scores) > _REMEMBERED:
                self._scores.clear()
            score = self._scores[sequence] = self.weight * (self.log_probability(sequence) + _USUAL_COST)
        return score

    def save(self, path: Path) -> None:
        sequences = sorted(self.counts)
        text = np.frombuffer("\n".join(sequences).encode(), np.uint8)
        counts = np.array([self.counts[each] for each in sequences], np.float32)
        np.savez_compressed(path, sequences=text, counts=counts, weight=self.weight)

    @staticmethod
    def load(path: Path) -> LanguageModel:
        try:
            with np.load(path) as file:
                sequences = file["sequences"].tobytes().decode().split("\n")
                return LanguageModel(dict(zip(sequences, file["counts"].tolist(), strict=True)), float(file["weight"]))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise SetupError(f"{path}: the language model is missing or cannot be loaded") from error
