"""A PaddleOCR recogniser, run on our own strips so that its characters fall on our columns."""

from math import ceil
from pathlib import Path

import cv2
import numpy as np

from inkstyle.errors import SetupError
from inkstyle.lines.strips import HEIGHT, Pixels
from inkstyle.ocr.alphabet import Alphabet
from inkstyle.ocr.ctc import Frames
from inkstyle.runtime import Network, rapidocr_model

ZOOM = 48 / HEIGHT  # it takes lines 48 pixels high
_FRAME = 8
_SQUEEZE = 0.8  # RapidOCR's reads plain text as well when it is narrower, and its time goes by the width
_NARROWEST = 96  # it was trained with padding, and misreads a short line that has none


def _characters(network: Network, path: Path) -> list[str]:
    """RapidOCR's files carry them. PaddleOCR's own exports come with a dictionary."""
    listed, dictionary = network.metadata.get("character"), path.with_suffix(".txt")
    if listed is None:
        try:
            listed = dictionary.read_text(encoding="utf-8-sig")
        except (OSError, ValueError) as error:
            raise SetupError(
                f"{path}: the model lists no characters; put its dictionary, in UTF-8, at {dictionary}"
            ) from error
    return listed.removesuffix("\n").split("\n")


class GeneralReader:
    def __init__(self, path: Path | None = None, threads: int = 1) -> None:
        model = path or rapidocr_model("PP-OCRv6_rec_small.onnx")
        self._network = Network(model, threads)
        self._alphabet = Alphabet(["", *_characters(self._network, model), " "])
        self._squeeze = 1.0 if path else _SQUEEZE
        if path:
            self._check(path)

    def _check(self, path: Path) -> None:
        try:
            _, classes = self(np.zeros((48, _NARROWEST, 3), np.uint8)).probabilities.shape
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise SetupError(f"{path}: not a PaddleOCR recogniser for lines 48 pixels high") from error
        if classes != (listed := len(self._alphabet.characters)):
            raise SetupError(f"{path}: the model has {classes - 2} characters, but its dictionary {listed - 2}")

    def __call__(self, pixels: Pixels, plain: bool = False) -> Frames:
        """Read an RGB strip, or a stretch of one, that was cut with `ZOOM`. `plain` text is read faster."""
        width = ceil(pixels.shape[1] * (self._squeeze if plain else 1))
        narrowed = cv2.resize(pixels, (width, len(pixels)), interpolation=cv2.INTER_AREA)
        stretch = pixels.shape[1] / width
        padding = max(_NARROWEST - width, -width % _FRAME)
        padded = cv2.copyMakeBorder(narrowed, 0, 0, 0, padding, cv2.BORDER_CONSTANT, value=(127,) * 3)
        blob = cv2.dnn.blobFromImage(padded, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
        probabilities = self._network(blob)[0][0]
        return Frames(probabilities, self._alphabet, stretch * (width + padding) / len(probabilities) / ZOOM)
