"""A head for attributes of the user's own, on what the adapted model sees in each word."""

from collections.abc import Iterable

import numpy as np
from torch.nn import functional

from inkstyle.errors import InputError
from inkstyle.evaluation.specimens import Specimen
from inkstyle.perceptron import Perceptron
from inkstyle.style.columns import LineNetwork
from inkstyle.training.adapt.corrected import see_truth
from inkstyle.training.perceptrons import fit_perceptron

_HIDDEN = 32


def require_labels(specimens: Iterable[Specimen], names: Iterable[str]) -> None:
    """Fail before the training, not after it."""
    words = [word for each in specimens for line in each.truth for word in line.words]
    for name in names:
        if len(stated := {word.attributes.get(name, False) for word in words}) < 2:
            raise InputError(f"{name}: {'every' if True in stated else 'no'} word to train on has this attribute")


def fit_attributes(network: LineNetwork, specimens: Iterable[Specimen], names: list[str]) -> Perceptron:
    """A word that does not state an attribute does not have it."""
    lines = [line for each in specimens for line in see_truth(network, each)]
    words = [word for line in lines for word in line.given or ()]
    targets = np.array([[word.attributes.get(name, False) for name in names] for word in words], np.float32)
    facts = np.concatenate([line.means for line in lines])
    return fit_perceptron(facts, targets, [_HIDDEN, len(names)], functional.binary_cross_entropy_with_logits)
