"""The fonts that a model can name, each a direction in its embedding."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inkstyle.document import FontClass
from inkstyle.errors import SetupError

_COMMON = 32


@dataclass(frozen=True)
class Catalogue:
    families: list[str]
    """The commonest first."""
    classes: list[FontClass]
    prototypes: NDArray[np.float32]
    priors: NDArray[np.float32]
    """Added to each family's score, so that a font that documents use wins over an obscure look-alike."""

    def identify(self, embeddings: NDArray[np.float32]) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """A family's index for each embedding, and its probability.

        Where no family is likelier than not, the answer is the nearest common one: a guess that the reader of
        a Word file has installed serves better than an obscure one.
        """
        scores = embeddings @ self.prototypes.T + self.priors
        chances = np.exp(scores - scores.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        chosen = np.where(chances.max(1) > 0.5, chances.argmax(1), chances[:, :_COMMON].argmax(1))
        return chosen, chances[np.arange(len(chosen)), chosen]

    def save(self, path: Path) -> None:
        np.savez(path, families=self.families, classes=self.classes, prototypes=self.prototypes, priors=self.priors)

    @staticmethod
    def load(path: Path) -> "Catalogue":
        try:
            with np.load(path) as file:
                return Catalogue(
                    file["families"].tolist(), file["classes"].tolist(), file["prototypes"], file["priors"]
                )
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise SetupError(f"{path}: the font catalogue is missing or cannot be loaded") from error
