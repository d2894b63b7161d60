"""How likely each family is for a sample of text, and how likely that it is none of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkstyle.lines.strips import Floats

_NEIGHBOURS = 6
_MOST_CROWDED = 0.75  # neighbours nearer than this are copies of one design, as of Times, and no sign of a stranger


class Sample(NamedTuple):
    """Some text in one font, as the line model sees it."""

    embedding: Floats
    """A unit vector."""
    strength: float
    """Its length before it was made one: the more its columns agree, the longer."""
    traits: Floats
    """The logits of bold and italic, and the log of the stems' width."""
    length: float
    """In ems."""
    em: float
    """In page pixels."""


def evidence(samples: list[Sample], similarities: Floats) -> Floats:
    """What bears on how near a sample can be expected to lie to its own font."""
    count = min(_NEIGHBOURS, similarities.shape[1])
    others = np.sort(np.partition(similarities, -count, axis=1)[:, -count:], axis=1)[:, :-1]
    crowding = others.mean(1).clip(max=_MOST_CROWDED) if count == _NEIGHBOURS else np.full(len(samples), 0.6)
    length, strength, em = np.array([(sample.length, sample.strength, sample.em) for sample in samples]).T
    brevity = 1 / np.sqrt(length + 1)
    return np.stack(
        [np.ones_like(em), brevity, brevity**2, np.log(strength), 10 / em.clip(8), crowding], axis=1
    ).astype(np.float32)


def log_priors(popularity: Floats, common: float) -> Floats:
    """`common` is the share of text that is expected in the popular families; the rest is spread evenly."""
    return np.asarray(np.log(common * popularity / max(float(popularity.sum()), 1e-9) + (1 - common) / len(popularity)))


@dataclass(frozen=True)
class Calibration:
    """Weights of the `evidence`, fitted when the catalogue is built."""

    sharpness: list[float]
    """The log of the logits that a unit of similarity is worth."""
    stranger: list[float]
    """The similarity below which an unknown font is the likelier."""

    def logits(self, samples: list[Sample], similarities: Floats, priors: Floats) -> Floats:
        """For each sample and family, where that of an unknown font is 0."""
        facts = evidence(samples, similarities)
        above = similarities - (facts @ self.stranger)[:, None]
        return np.asarray(np.exp(facts @ self.sharpness)[:, None] * above + priors, np.float32)


def chances_of(logits: Floats) -> Floats:
    """What each row lacks of 1 is the probability of an unknown font."""
    top = logits.max(1, keepdims=True).clip(0)
    odds = np.exp(logits - top)
    return np.asarray(odds / (odds.sum(1, keepdims=True) + np.exp(-top)), np.float32)
