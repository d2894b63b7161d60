"""From words' embeddings to the few fonts of a page."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkstyle.fonts.catalogue import Catalogue, Family, unit
from inkstyle.fonts.odds import Sample, chances_of, log_priors
from inkstyle.lines.strips import EM, Floats
from inkstyle.style.attributes import OUTPUT

_SAME_FONT = 0.8  # the cosine of two words, once the page context has pooled them
_COMMON_IN_DOCUMENTS = 0.95
_KNOWN_IN_DOCUMENTS = 2.0  # logits; unknown fonts are rarer there than in pictures
_ELSEWHERE_ON_THE_PAGE = 10.0  # what it adds to a family's prior that all of the page is in it


class Marks(NamedTuple):
    """What tells the font of each word."""

    embeddings: Floats
    traits: Floats
    lengths: Floats
    ems: Floats

    @staticmethod
    def of(columns: Floats, embedding: int, widths: Floats, scales: Floats) -> Marks:
        """From each word's mean column, its width in the strip, and the strip's scale."""
        bold, italic, ink, edges, log_em = (
            columns[:, OUTPUT[name]] for name in ("bold", "italic", "ink", "edges", "log_em")
        )
        traits = np.stack([bold, italic, np.log(ink.clip(0.01) / edges.clip(0.01)) - log_em], axis=1)
        return Marks(
            columns[:, len(OUTPUT) :][:, :embedding], traits, widths.clip(1) / EM, EM * scales * np.exp(log_em)
        )

    def sample(self, words: NDArray[np.bool_] | slice = slice(None)) -> Sample:
        lengths = self.lengths[words]
        shares = lengths / lengths.sum()
        mean = shares @ self.embeddings[words]
        strength = max(float(np.linalg.norm(mean)), 1e-6)
        return Sample(
            mean / strength,
            strength,
            shares @ self.traits[words],
            float(lengths.sum()),
            float(shares @ self.ems[words]),
        )


def group_words(pooled: Floats, weights: Floats, same: float = _SAME_FONT) -> NDArray[np.intp]:
    """A number from 0 for each word, shared by those of one font. The largest groups claim their members first."""
    pooled, groups = unit(pooled), np.full(len(pooled), -1)
    centres: list[Floats] = []
    while (free := np.flatnonzero(groups < 0)).size:
        tried = free[:: len(free) // 32 + 1]
        near = pooled[tried] @ pooled[free].T > same
        near[np.arange(len(tried)), np.searchsorted(free, tried)] = True
        members = near[np.argmax(near @ weights[free])]
        centres.append(unit(weights[free[members]] @ pooled[free[members]]))
        groups[free[members | (pooled[free] @ centres[-1] > same)]] = len(centres)
    return np.asarray(np.unique((pooled @ np.array(centres).T).argmax(1), return_inverse=True)[1])


class Named(NamedTuple):
    family: Family
    chance: float
    unknown: float
    """The probability that the font is in no catalogue."""
    size_bias: float


def name_fonts(catalogue: Catalogue, marks: Marks, pooled: Floats) -> list[Named]:
    """Each word's family.

    Where none is likelier than not, it is the nearest popular one: a guess that the reader of a Word file has
    installed serves better than an obscure one.
    """
    groups = group_words(pooled, marks.lengths)
    samples = [marks.sample(groups == group) for group in range(groups.max() + 1)]
    similarities, priors = catalogue.similarities(samples), log_priors(catalogue.popularity, _COMMON_IN_DOCUMENTS)
    lengths = np.bincount(groups, marks.lengths)
    used = lengths[:, None] * chances_of(catalogue.calibration.logits(samples, similarities, priors))
    elsewhere = (used.sum(0) - used) / lengths.sum()
    priors = np.log(np.exp(priors) + _ELSEWHERE_ON_THE_PAGE * elsewhere.clip(0))
    chances = chances_of(catalogue.calibration.logits(samples, similarities, priors) + _KNOWN_IN_DOCUMENTS)
    is_common = catalogue.popularity >= min(float(catalogue.popularity.max()), 1)
    usual = np.where(is_common, 20 * similarities + priors, -np.inf)
    named = []
    for sample, chance, fallback in zip(samples, chances, usual.argmax(1), strict=True):
        family = int(chance.argmax() if chance.max() > 0.5 else fallback)
        bias = catalogue.size_biases[catalogue.nearest_face(sample, family)]
        if catalogue.families[family].popularity and not catalogue.families[family].added:
            bias = 0  # the model knows a common font's size better than one specimen can tell it
        named.append(
            Named(
                catalogue.families[family], float(chance[family]), float(1 - chance.sum()), float(bias * chance[family])
            )
        )
    return [named[group] for group in groups]
