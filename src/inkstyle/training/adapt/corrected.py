"""Results that a user has corrected, with the pages that they were read from, as a source of labelled strips."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from inkstyle.clones import known_name
from inkstyle.document import Document, Page, Word, is_right_to_left
from inkstyle.errors import InputError
from inkstyle.evaluation.specimens import Specimen
from inkstyle.lines.fit import fit_courses
from inkstyle.lines.strips import BASELINE, EM, Floats, Strip, grey_levels, to_grey
from inkstyle.ocr.ctc import place
from inkstyle.pages import PageImage, open_pages
from inkstyle.scanner import Device, capture, move_points
from inkstyle.style.attributes import FLAGS
from inkstyle.style.columns import LineNetwork
from inkstyle.style.seen import see_lines
from inkstyle.style.words import WordedLine
from inkstyle.training.cutting import cut_line, pack_lines
from inkstyle.training.labels import CHARACTER, UNKNOWN, Rows, Sheet
from inkstyle.training.pool import PoolPage
from inkstyle.training.redline import redline
from inkstyle.turning import turn_pixels, upright

_COPIES = 4  # of each page: as it is, and then a little damaged


def _source_of(path: Path, document: Document) -> Path:
    """Beside the result, as when both were moved; or where it was when it was read."""
    if document.source:
        for source in (path.with_name(PureWindowsPath(document.source).name), Path(document.source)):
            if source.is_file():
                return source
    raise InputError(f"{path}: its source, {document.source}, is not there; put it beside the result")


def see_truth(network: LineNetwork, specimen: Specimen) -> list[WordedLine]:
    fitted = fit_courses(specimen.truth)
    seen = see_lines(network, to_grey(specimen.image.pixels), [course for _, course in fitted])
    return [WordedLine.of_given(line, words) for line, (words, _) in zip(seen, fitted, strict=True)]


def _rows(line: WordedLine, dpi: float, fonts: dict[str, int]) -> Iterator[tuple[object, ...]]:
    """In strip pixels. No colour is taken for true: the ink as it was printed is unknown."""
    for word, span in zip(line.given or (), line.spans, strict=True):
        order = -1 if is_right_to_left(word.text) else 1
        styles = word.character_styles
        edges = place(word.text[::order], line.seen.frames.reading, span.left, span.right)
        for index, (letter, style) in enumerate(zip(word.text[::order], styles[::order], strict=True)):
            box = edges[index], BASELINE - 0.8 * EM, edges[index + 1], BASELINE + 0.2 * EM
            em = (style.size or 0) * dpi / 72 / line.seen.strip.scale
            font = fonts.setdefault(known_name(style.font), len(fonts)) if style.font else UNKNOWN
            flags = [getattr(style, name, style.script == name) for name in FLAGS]
            yield ord(letter), box, BASELINE, em, style.size or 0, font, 0, 0, flags, index == 0


def _as_truth(word: Word) -> Word:
    """All that it states counts as true, however sure the model was.

    Someone who corrects a word's style rarely corrects its runs too. Then none of them has that style.
    """
    unknown = {name: 0.0 for name in ("font", "size") if getattr(word.style, name) is None}
    runs = word.runs if any(run.style == word.style for run in word.parts) else None
    return word.model_copy(update={"runs": runs, "confidence": unknown})


def _on_page(strip: Strip, transform: NDArray[np.float64], points: NDArray[np.floating]) -> Floats:
    return move_points(strip.to_page(points[..., 0], points[..., 1]), transform)


def _add_rules(strip: Strip, rows: Rows, rng: np.random.Generator) -> None:
    """From pages without struck words, the model would learn that such print is never struck."""
    paper, contrast = grey_levels(strip.pixels)
    rows["color"] = np.clip(paper - contrast, 0, 255)
    redline(Sheet(strip.pixels, 0, [rows], []), rng)


class CorrectedPages:
    def __init__(self, files: list[Path], network: LineNetwork) -> None:
        self.network = network
        self.pages: list[tuple[Path, Path, Page]] = []
        for file in files:
            document = Document.load(file)
            source = _source_of(file, document)
            self.pages += [(file, source, page) for page in document.pages if page.words]

    def __len__(self) -> int:
        return len(self.pages)

    def specimen(self, index: int) -> Specimen:
        file, source, page = self.pages[index]
        (image,) = open_pages(source, page.dpi, numbers=[page.number])
        if max(abs(image.width - page.width), abs(image.height - page.height)) > 1:
            raise InputError(f"{file}: page {page.number} is not of the size of that in {source}")
        lines = [
            line.model_copy(update={"words": words})
            for line in upright(page).lines
            if (words := [_as_truth(word) for word in line.words if word.text.strip()])
        ]
        pixels = turn_pixels(image.pixels, page.rotation)
        return Specimen(f"{file.stem}-p{page.number}", PageImage(page.number, pixels, page.dpi), lines)

    def make(self, index: int, rng: np.random.Generator) -> list[PoolPage | None]:
        specimen, dpi, fonts = self.specimen(index), self.pages[index][2].dpi, dict[str, int]()
        grey = to_grey(specimen.image.pixels)
        labelled: list[tuple[Strip, Rows]] = []
        for line in see_truth(self.network, specimen):
            rows = np.array(list(_rows(line, dpi, fonts)), CHARACTER)
            labelled.append((line.seen.strip, rows[np.argsort(rows["box"][:, 0], kind="stable")]))
        made, device = [], Device(dpi)
        for copy in range(_COPIES):
            page, transform = capture(grey, dpi, device, rng)
            cut = [cut_line(page, rows, partial(_on_page, strip, transform), rng) for strip, rows in labelled]
            kept = [line for line in cut if line]
            for strip, rows in kept if copy == _COPIES - 1 else ():
                _add_rules(strip, rows, rng)
            made.append(pack_lines(kept, list(fonts)))
            optics = {"blur": rng.uniform(0.1, 0.7), "gamma": rng.uniform(0.75, 1.3), "noise": rng.uniform(0, 6)}
            device = replace(device, dpi=dpi * rng.uniform(0.8, 1), **optics)  # type: ignore[arg-type]
        return made
