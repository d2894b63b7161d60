"""A network so small that NumPy runs it sooner than ONNX Runtime would load it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inkstyle.errors import SetupError

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Perceptron:
    layers: list[tuple[Floats, Floats]]
    """Each layer's weights and biases, with ReLU between them."""

    def __call__(self, facts: Floats) -> Floats:
        for weights, biases in self.layers[:-1]:
            facts = np.maximum(facts @ weights + biases, 0)
        return np.asarray(facts @ self.layers[-1][0] + self.layers[-1][1])

    def to_bytes(self) -> bytes:
        return json.dumps([[part.astype(float).round(5).tolist() for part in layer] for layer in self.layers]).encode()

    @staticmethod
    def load(path: Path) -> Perceptron:
        try:
            layers = json.loads(path.read_bytes())
            return Perceptron([(np.array(weights, np.float32), np.array(bias, np.float32)) for weights, bias in layers])
        except (OSError, ValueError, TypeError) as error:
            raise SetupError(f"{path}: the model is missing or cannot be loaded") from error


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + np.tanh(logits / 2) / 2, np.float32)
