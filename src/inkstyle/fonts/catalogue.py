"""The fonts that a model can name, each a direction in its embedding."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inkstyle.document import FontClass
from inkstyle.errors import SetupError


@dataclass(frozen=True)
class Catalogue:
    families: list[str]
    classes: list[FontClass]
    prototypes: NDArray[np.float32]
    priors: NDArray[np.float32]
    """Added to each family's score, so that a font that documents use wins over an obscure look-alike."""

    def identify(self, embeddings: NDArray[np.float32]) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The best family's index for each embedding, and its probability."""
        scores = embeddings @ self.prototypes.T + self.priors
        return scores.argmax(1), 1 / np.exp(scores - scores.max(1, keepdims=True)).sum(1)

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
