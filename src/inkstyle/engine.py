"""The way from a page's pixels to its styled blocks."""

import threading
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from inkstyle.document import Line, Page, Word
from inkstyle.layout import lay_out
from inkstyle.lines.detect import GeneralDetector
from inkstyle.lines.fit import fit_courses
from inkstyle.lines.strips import Strip, to_grey
from inkstyle.ocr.general import GeneralReader
from inkstyle.ocr.words import Span, find_words
from inkstyle.pages import PageImage
from inkstyle.runtime import WEIGHTS
from inkstyle.settings import Settings
from inkstyle.style.model import StyleModel
from inkstyle.style.seen import see_lines
from inkstyle.style.words import WordedLine, style_lines

Loaded = TypeVar("Loaded")


class _OnFirstUse(Generic[Loaded]):
    def __init__(self, load: Callable[[], Loaded]) -> None:
        self._load, self._lock = load, threading.Lock()
        self._loaded: Loaded | None = None

    def get(self) -> Loaded:
        with self._lock:
            if self._loaded is None:
                self._loaded = self._load()
            return self._loaded


def _spans_of(words: list[Word], strip: Strip) -> list[Span]:
    x0, y0, x1, y1 = np.array([word.box for word in words]).T
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    along, _ = strip.from_page(np.array([[x0, y], [x1, y], [x, y0], [x, y1]]).swapaxes(1, 2))  # the sides' middles
    return list(map(Span, [word.text for word in words], along.min(0).tolist(), along.max(0).tolist()))


class FoundLines(NamedTuple):
    page: Page
    """Without blocks."""
    lines: list[Line]


class Engine:
    """Reads pages, from any number of threads."""

    def __init__(self, settings: Settings) -> None:
        model, threads = settings.model, settings.threads
        self._style = _OnFirstUse(lambda: StyleModel(model or WEIGHTS))
        self._detector = _OnFirstUse(lambda: GeneralDetector(threads))
        self._general = _OnFirstUse(lambda: GeneralReader(threads))

    def read_page(self, image: PageImage, given: list[Line] | None) -> Page:
        """Style the `given` lines, or find and read the page's own if that is None."""
        found = self.read_lines(image, given)
        return lay_out(found.page, found.lines, image.pixels)

    def read_lines(self, image: PageImage, given: list[Line] | None = None) -> FoundLines:
        """The same before layout, and with the page taken as it lies."""
        worded = self._find_words(image) if given is None else self._place_words(image, given)
        lines, dpi = style_lines(self._style.get(), image.pixels, worded, image.dpi)
        page = Page(
            number=image.number,
            width=image.width,
            height=image.height,
            dpi=dpi,
            dpi_source="stated" if image.dpi else "estimated",
        )
        return FoundLines(page, lines)

    def _place_words(self, image: PageImage, given: list[Line]) -> list[WordedLine]:
        fitted = fit_courses(given)
        seen = see_lines(self._style.get().line, to_grey(image.pixels), [course for _, course in fitted])
        return [
            WordedLine(line, _spans_of(words, line.strip), words) for line, (words, _) in zip(seen, fitted, strict=True)
        ]

    def _find_words(self, image: PageImage) -> list[WordedLine]:
        worded = []
        for line in see_lines(self._style.get().line, to_grey(image.pixels), self._detector.get()(image.pixels)):
            general = self._general.get()(image.pixels, line.strip.course)
            if spans := find_words(line.frames, general, line.strip.width, line.is_unusual):
                worded.append(WordedLine(line, spans))
        return worded
