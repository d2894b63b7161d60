"""Reading a handwritten word or line."""

from pathlib import Path

from inkstyle.errors import SetupError
from inkstyle.handwriting.framing import STRIDE, frame_line, input_width, to_input
from inkstyle.handwriting.language import LanguageModel
from inkstyle.handwriting.search import read_with
from inkstyle.lines.strips import Pixels
from inkstyle.ocr.alphabet import Alphabet
from inkstyle.ocr.ctc import Frames, Reading
from inkstyle.runtime import Network
from inkstyle.settings import HANDWRITING_FILE

LANGUAGE_FILE = "handwriting.npz"


class HandReader:
    """`folder` holds a model from `inkstyle train handwriting`, or the shipped one."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        self._network = Network(folder / HANDWRITING_FILE, threads)
        if "characters" not in self._network.metadata:
            raise SetupError(f"{folder}: not the folder of a handwriting model")
        self._alphabet = Alphabet("\0" + self._network.metadata["characters"])
        self.language = LanguageModel.load(folder / LANGUAGE_FILE)

    def frames(self, framed: Pixels, width: float = 1.0) -> Frames:
        """Of a framed line. Places are given as if it were `width` wide."""
        ink = to_input(framed, input_width(framed))
        return Frames(self._network(ink[None, None])[0][0], self._alphabet, width * STRIDE / ink.shape[1])

    def __call__(self, grey: Pixels, zoom: float = 1.0) -> Reading:
        """Read dark writing on light paper. Places are in the image's pixels, divided by `zoom`."""
        return read_with(self.language, self.frames(frame_line(grey), grey.shape[1] / zoom))
