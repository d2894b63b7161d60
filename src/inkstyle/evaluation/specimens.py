"""A born-digital page as a simulated device gives it, with its true words moved to match."""

import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inkstyle.document import Box, Line, Word
from inkstyle.pages import PageImage, naming
from inkstyle.pages.pdf import PDFIUM_LOCK, PdfPages, open_pdf
from inkstyle.pdf import read_lines
from inkstyle.scanner import capture, draw_device, move_points


@dataclass(frozen=True)
class Specimen:
    name: str
    image: PageImage
    truth: list[Line]

    @property
    def unstyled(self) -> list[Line]:
        """The words and boxes, as an OCR engine would give them."""
        return [Line(words=[Word(text=word.text, box=word.box) for word in line.words]) for line in self.truth]


def moved_box(box: Box, transform: NDArray[np.float64]) -> Box:
    x0, y0, x1, y1 = box
    corners = move_points(np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], float), transform)
    x0, y0, x1, y1 = np.concatenate([corners.min(0), corners.max(0)]).round().astype(int).tolist()
    return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)


def specimens(path: Path, kind: str) -> Iterator[Specimen]:
    """Each page that has text of its own, through a device of `kind` that the file's name and the page decide."""
    with naming(path):
        pages = PdfPages(path)
    with closing(pages):
        for number in range(1, pages.count + 1):
            rng = np.random.default_rng(zlib.crc32(f"{path.name} {number} {kind}".encode()))
            device = draw_device(kind, rng)
            with PDFIUM_LOCK, open_pdf(path) as pdf, closing(pdf[number - 1]) as page:
                lines = read_lines(page, device.dpi)
            if not lines:
                continue
            with naming(path, number):
                image = pages.load(number, device.dpi)
            pixels, transform = capture(image.pixels, device.dpi, device, rng)
            for word in (word for line in lines for word in line.words):
                word.box = moved_box(word.box, transform)
            yield Specimen(f"{path.stem}-p{number}-{kind}", PageImage(number, pixels, device.dpi), lines)
