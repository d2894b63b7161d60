"""A model's folder: the line network, the page context and the font catalogue."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from inkstyle.errors import SetupError
from inkstyle.fonts.catalogue import Catalogue
from inkstyle.lines.strips import Floats
from inkstyle.perceptron import Perceptron
from inkstyle.runtime import Network

MODEL_FORMAT = "2"
LINE_FILE, CONTEXT_FILE, FONTS_FILE, INKS_FILE = "line.onnx", "context.onnx", "fonts.npz", "inks.json"
ATTRIBUTES_FILE = "attributes.json"
_WORDS_AT_ONCE = 500  # attention is quadratic


@dataclass(frozen=True)
class Verdicts:
    """What the page context concludes about each word. Flags and `size_is_right` are logits."""

    flags: Floats
    log_em: Floats
    size_is_right: Floats
    font: Floats


class StyleModel:
    def __init__(self, folder: Path, threads: int = 1) -> None:
        self._folder = folder
        self.line, self._context = Network(folder / LINE_FILE, threads), Network(folder / CONTEXT_FILE)
        if (found := self.line.metadata.get("inkstyle_format")) != MODEL_FORMAT:
            raise SetupError(f"{folder}: the model's format is {found}, but this Inkstyle reads format {MODEL_FORMAT}")
        self.embedding = int(self.line.metadata["embedding"])
        self.fingerprint = self.line.metadata["fingerprint"]
        """Embeddings can be compared only if the models that made them agree in this."""
        self.attributes: list[str] = json.loads(self.line.metadata.get("attributes", "[]"))
        """Those of the user's own that it was adapted to."""

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.load(self._folder / FONTS_FILE)

    @cached_property
    def inks(self) -> Perceptron:
        return Perceptron.load(self._folder / INKS_FILE)

    @cached_property
    def attribute_head(self) -> Perceptron:
        return Perceptron.load(self._folder / ATTRIBUTES_FILE)

    def judge(self, words: Floats, places: Floats) -> Verdicts:
        """Run the page context on each word's mean column and its `PLACES`."""
        groups = np.array_split(np.arange(len(words)), -(-len(words) // _WORDS_AT_ONCE))
        parts = [
            self._context(words[None, rows], places[None, rows], np.ones((1, len(rows)), np.float32)) for rows in groups
        ]
        return Verdicts(*(np.concatenate(outputs, axis=1)[0] for outputs in zip(*parts, strict=True)))
