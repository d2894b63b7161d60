"""RapidOCR's recogniser, run on our own strips so that its characters fall on our columns."""

import cv2

from inkstyle.lines.strips import HEIGHT, Course, Pixels, cut_strip
from inkstyle.ocr.alphabet import Alphabet
from inkstyle.ocr.ctc import Frames
from inkstyle.runtime import Network, rapidocr_model

_ZOOM = 48 / HEIGHT  # it takes lines 48 pixels high
_FRAME = 8
_NARROWEST = 96  # it was trained with padding, and misreads a short line that has none


class GeneralReader:
    def __init__(self, threads: int = 1) -> None:
        self._network = Network(rapidocr_model("PP-OCRv6_rec_small.onnx"), threads)
        self._alphabet = Alphabet(["", *self._network.metadata["character"].removesuffix("\n").split("\n"), " "])

    def __call__(self, page: Pixels, course: Course) -> Frames:
        pixels = cut_strip(page, course, _ZOOM).pixels
        width = pixels.shape[1]
        padding = max(_NARROWEST - width, -width % _FRAME)
        padded = cv2.copyMakeBorder(pixels, 0, 0, 0, padding, cv2.BORDER_CONSTANT, value=(127,) * 3)
        blob = cv2.dnn.blobFromImage(padded, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
        return Frames(self._network(blob)[0][0], self._alphabet, _FRAME / _ZOOM)
