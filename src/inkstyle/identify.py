"""Naming the font in a picture."""

from contextlib import closing
from functools import lru_cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from inkstyle.document import Box, FontClass, enclose
from inkstyle.errors import InputError
from inkstyle.finding import own_lines, whole_lines
from inkstyle.fonts.catalogue import Catalogue
from inkstyle.fonts.odds import Sample, chances_of, log_priors
from inkstyle.lines.detect import ink_course
from inkstyle.lines.strips import Course, Pixels, to_grey
from inkstyle.models import Models
from inkstyle.orientation import find_rotation
from inkstyle.pages import Source, naming, open_pages, path_of
from inkstyle.pages.source import FilePath
from inkstyle.settings import Settings
from inkstyle.style.boxes import ink_boxes
from inkstyle.style.fonts import group_words
from inkstyle.style.seen import SeenLine, see_lines
from inkstyle.style.words import WordedLine, judge_words
from inkstyle.threads import usable_cores
from inkstyle.turning import turn_box, turn_pixels

MATCHES = 5
COMMON_IN_PICTURES = 0.15
STRICTNESS = 3  # a look more at each line costs little here
_SAME_FONT = 0.6
_MOST_LINES = 60
_SHORTEST_OTHER = 2.0  # ems of text that make another font worth listing
_LONGEST_TEXT = 60
_PAGE_PIXELS = 1_000_000  # from which on our own detector is tried first


class FontMatch(BaseModel):
    family: str
    style: str
    score: float
    """The probability that this is the family."""
    font_class: FontClass
    licence: str
    source: str
    """Where to get it."""
    stand_ins: list[str]


class FoundFont(BaseModel):
    """One font of a picture. If it is not `known`, the matches are its nearest look-alikes."""

    known: bool
    matches: list[FontMatch]
    text: str
    """The start of the text that is in it."""
    box: Box


class FontResult(FoundFont):
    """The most prominent font of a picture, and the others."""

    source: str | None
    others: list[FoundFont]


def rank(catalogue: Catalogue, sample: Sample) -> tuple[bool, list[FontMatch]]:
    """Whether the sample's font is in the catalogue, and the best families."""
    priors = log_priors(catalogue.popularity, COMMON_IN_PICTURES)
    logits = catalogue.calibration.logits([sample], catalogue.similarities([sample]), priors)
    chances, matches = chances_of(logits)[0], []
    for index in np.argsort(-logits[0])[:MATCHES].tolist():
        family = catalogue.families[index]
        matches.append(
            FontMatch(
                family=family.name,
                style=catalogue.styles[catalogue.nearest_face(sample, index)],
                score=round(float(chances[index]), 4),
                font_class=family.font_class,
                licence=family.licence,
                source=family.source,
                stand_ins=family.stand_ins,
            )
        )
    return bool(chances.sum() > 0.5), matches


def _prominence(em: float, length: float) -> float:
    """A heading counts for more than a few lines under it, but not for more than a page of them."""
    return float(em**2 * length**0.5)


def _locate(models: Models, pixels: Pixels) -> list[Course]:
    grey = to_grey(pixels)
    courses = own_lines(models, grey) if grey.size >= _PAGE_PIXELS else []
    if len(courses) < 2 * MATCHES:
        courses = models.general_detector(pixels) or courses or ink_course(grey)
    courses.sort(key=lambda course: -_prominence(course.em, float(np.ptp(course.baseline, axis=0).max()) / course.em))
    return sorted(courses[:_MOST_LINES], key=lambda course: course.baseline[0, 1])


def _see(models: Models, pixels: Pixels) -> tuple[list[SeenLine], int, Pixels]:
    courses = _locate(models, pixels)
    if rotation := find_rotation(models, pixels, to_grey(pixels), courses):
        pixels = turn_pixels(pixels, rotation)
        courses = _locate(models, pixels)
    lines = [line for line in see_lines(models.style.line, to_grey(pixels), courses, STRICTNESS) if line.words]
    if not (lines := whole_lines(lines, len(pixels))):
        raise InputError("no text was found in the picture")
    return lines, rotation, pixels


def most_prominent_line(models: Models, pixels: Pixels) -> tuple[Course, Pixels]:
    """Its course in the picture, which comes with it, grey and upright."""
    lines, _, upright = _see(models, pixels)
    line = max(lines, key=lambda line: _prominence(line.strip.course.em, line.legibility))
    return line.strip.course, to_grey(upright)


def find_fonts(models: Models, pixels: Pixels) -> list[FoundFont]:
    """The fonts of an RGB picture, the most prominent first."""
    lines, rotation, upright = _see(models, pixels)
    verdicts, marks = judge_words(models.style, [WordedLine(line, line.words) for line in lines])
    words, size = [word for line in lines for word in line.words], (upright.shape[1], upright.shape[0])
    boxes = [box for line in lines for box in ink_boxes(line, line.words, [False] * len(line.words), size)]
    groups = group_words(verdicts.font, marks.lengths, _SAME_FONT)
    by_family: dict[str, np.ndarray] = {}
    for group in range(groups.max() + 1):
        name = rank(models.catalogue, marks.sample(groups == group))[1][0].family
        by_family[name] = by_family.get(name, False) | (groups == group)

    found: list[FoundFont] = []
    samples = [(marks.sample(members), np.flatnonzero(members)) for members in by_family.values()]
    for sample, members in sorted(samples, key=lambda pair: -_prominence(pair[0].em, pair[0].length)):
        if not found or sample.length >= _SHORTEST_OTHER:
            known, matches = rank(models.catalogue, sample)
            box = turn_box(enclose([boxes[index] for index in members]), -rotation, *size)
            text = " ".join(words[index].text for index in members)[:_LONGEST_TEXT]
            found.append(FoundFont(known=known, matches=matches, text=text, box=box))
    return found


def identify_with(models: Models, source: Source) -> FontResult:
    with closing(open_pages(source)) as pages:
        pixels = next(pages).pixels
    with naming(source):
        first, *others = find_fonts(models, pixels)
    return FontResult(source=path_of(source), others=others, **dict(first))


def identify_font(source: Source, *, fonts: FilePath | None = None, model: FilePath | None = None) -> FontResult:
    """Name the font in a picture: a path, the bytes of a file, a PIL image or an array. Of several pages, the first.

    With `fonts`, a folder of font files, only those are considered.
    """
    folders = [None if folder is None else Path(folder).absolute() for folder in (model, fonts)]
    return identify_with(_models(Settings(model=folders[0], fonts=folders[1], threads=usable_cores())), source)


@lru_cache(maxsize=4)
def _models(settings: Settings) -> Models:
    return Models(settings)
