"""The way from a page's pixels to its styled blocks."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inkstyle.document import Line, Page, Word, is_right_to_left
from inkstyle.finding import own_lines, with_hands
from inkstyle.layout import lay_out
from inkstyle.lines.fit import fit_courses
from inkstyle.lines.strips import Course, Pixels, to_grey
from inkstyle.models import Models
from inkstyle.orientation import find_rotation
from inkstyle.pages import PageImage
from inkstyle.settings import Settings
from inkstyle.style.characters import style_characters
from inkstyle.style.hands import spot_hands
from inkstyle.style.seen import see_lines, without_false_small_caps
from inkstyle.style.wording import word_lines
from inkstyle.style.words import WordedLine, style_lines
from inkstyle.turning import turn, turn_page, turn_pixels

_FEWEST_LINES = 5  # that make an image a page, and not a crop, a sign or a logo
_FEWEST_WRITTEN, _MUCH_WRITTEN = 10, 0.3  # words, and their share of the page
_FLAT = 24  # grey levels, within which an image is blank


class FoundLines(NamedTuple):
    page: Page
    """Without blocks."""
    lines: list[Line]


class _Located(NamedTuple):
    image: PageImage
    grey: Pixels
    courses: list[Course]
    given: list[list[Word]] | None
    """For each course."""


def _turned(line: Line, rotation: int, image: PageImage) -> Line:
    """Words that were put in order from left to right on a page that is upside down are put in order again."""
    line = turn(line, rotation, image.width, image.height)
    if line.words[0].box[0] > line.words[-1].box[0] and not is_right_to_left(line.text):
        line.words.reverse()
    return line


def _unread_script(count: int) -> str:
    return (
        f"{count} {'word is' if count == 1 else 'words are'} in a script or a hand that the OCR cannot read; give the "
        "words with --words, read a hand with --handwriting, or give a PaddleOCR recogniser with --ocr-model"
    )


def _unread_hand(lines: list[Line]) -> list[str]:
    """A signature or a note in the margin is no reason to fail a printed page."""
    words = [word for line in lines for word in line.words]
    written = sum(word.style.handwritten for word in words)
    if written < max(_FEWEST_WRITTEN, _MUCH_WRITTEN * len(words)):
        return []
    return [f"{written} words are handwritten, and many will be misread; read them with --handwriting"]


class Engine:
    """Reads pages, from any number of threads."""

    def __init__(self, settings: Settings) -> None:
        self.models = Models(settings)

    def read_page(self, image: PageImage, given: list[Line] | None) -> Page:
        """Style the `given` lines, or find and read the page's own if that is None."""
        located = self._locate(image, given)
        if rotation := find_rotation(self.models, image.pixels, located.grey, located.courses):
            given = given and [_turned(line, rotation, image) for line in given]
            image = replace(image, pixels=turn_pixels(image.pixels, rotation))
            located = self._locate(image, given)
        found = self._style(located)
        return turn_page(lay_out(found.page, found.lines, image.pixels), -rotation)

    def read_lines(self, image: PageImage, given: list[Line] | None = None) -> FoundLines:
        """The same for a part of a page: before layout, taken as it lies, and with our own detector alone."""
        return self._style(self._locate(image, given, thorough=False))

    def _locate(self, image: PageImage, given: list[Line] | None, thorough: bool = True) -> _Located:
        grey = to_grey(image.pixels)
        if given is not None:
            fitted = fit_courses(given)
            return _Located(image, grey, [course for _, course in fitted], [words for words, _ in fitted])
        courses = own_lines(self.models, grey)
        if thorough and len(courses) < _FEWEST_LINES and np.ptp(image.pixels) > _FLAT:
            courses = self.models.general_detector(image.pixels) or courses
        return _Located(image, grey, courses, None)

    def _style(self, located: _Located) -> FoundLines:
        (image, grey, courses, given), models, unread = located, self.models, 0
        seen = without_false_small_caps(models.style.line, grey, see_lines(models.style.line, grey, courses))
        if given is None:
            seen = with_hands(models, grey, seen)
            gate = None if models.settings.ocr_model else models.gate
            worded, unread = word_lines(gate, lambda: models.general_reader, models.hand_reader, image.pixels, seen)
        else:
            worded = list(map(WordedLine.of_given, spot_hands(models.spotter, seen), given, strict=True))
        lines, dpi = style_lines(models.style, models.catalogue, image.pixels, worded, image.dpi)
        if models.characters:
            style_characters(models.characters, models.catalogue, image.pixels, worded, lines)
        problems = [_unread_script(unread)] if unread else []
        if given is None and not models.hand_reader:
            problems = problems or _unread_hand(lines)
        page = Page(
            number=image.number,
            width=image.width,
            height=image.height,
            dpi=dpi,
            dpi_source="stated" if image.dpi else "estimated",
            problems=problems,
        )
        return FoundLines(page, lines)
