"""Clean pages with the course of every line: collages of synthetic columns, PDFs, and real scans."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from inkstyle.lines.detect import GeneralDetector
from inkstyle.lines.strips import Course, Pixels, to_grey
from inkstyle.scanner import Device, capture, draw_device, move_points, smooth_noise
from inkstyle.training.cutting import still_visible
from inkstyle.training.labels import Rows, Sheet
from inkstyle.training.printed_pdfs import PrintedPdfs
from inkstyle.training.real_scans import RealScans
from inkstyle.training.sources import Source, any_kind
from inkstyle.training.synthetic_pages import SyntheticPages

_WIDEST_SPACE = 1.5  # ems; a wider gap ends a line


class MarkedPage(NamedTuple):
    grey: Pixels
    exact: list[Course]
    guessed: list[Course]
    """By the general detector, where no label says that there is text."""


@cache
def _teacher() -> GeneralDetector:
    return GeneralDetector()


def _courses(lines: list[Rows], device: Device) -> Iterator[Course]:
    for line in (rows for rows in lines if still_visible(rows, device) is not None):
        sizes = np.where(line["em"] > 0, line["em"], 1.1 * np.median(line["box"][:, 3] - line["box"][:, 1]))
        gaps = line["box"][1:, 0] - line["box"][:-1, 2] > _WIDEST_SPACE * np.median(sizes)
        for piece in np.split(np.arange(len(line)), np.flatnonzero(gaps) + 1):
            box, y = line["box"][piece], np.median(line["baseline"][piece])
            ends = np.array([[box[:, 0].min(), y], [box[:, 2].max(), y]], np.float32)
            yield Course(ends, max(float(np.median(sizes[piece])), 1))


def moved(courses: list[Course], transform: np.ndarray) -> list[Course]:
    scale = abs(float(np.linalg.det(transform[:2, :2]))) ** 0.5
    return [Course(move_points(course.baseline, transform), course.em * scale) for course in courses]


def _captured(page: MarkedPage, dpi: float, device: Device, rng: np.random.Generator) -> MarkedPage:
    grey, transform = capture(page.grey, dpi, device, rng)
    return MarkedPage(grey, moved(page.exact, transform), moved(page.guessed, transform))


def _texture(shape: tuple[int, int], rng: np.random.Generator) -> Pixels:
    """What a desk, a photograph or a halftone looks like from afar."""
    field = sum(rng.random() * smooth_noise(shape, cell, rng) for cell in rng.choice([2, 5, 12, 30, 90], 3).tolist())
    return (
        np.asarray(rng.uniform(20, 230) + rng.uniform(5, 70) * np.tanh(field * rng.uniform(0.3, 5)))
        .clip(0, 255)
        .astype(np.uint8)
    )


def _collage(sheets: list[Sheet], device: Device, rng: np.random.Generator) -> MarkedPage:
    """Columns side by side, as close as a newspaper sets them, and something that is not text beside them."""
    columns, courses, x = [], [], 0
    height = max(len(sheet.pixels) for sheet in sheets)
    for sheet in sheets:
        own = list(_courses(sheet.lines, device))
        margin = int(min((course.baseline[0, 0] for course in own), default=2) * rng.uniform(0, 0.55))
        right = int(max((course.baseline[1, 0] for course in own), default=40) + margin * 0.3 + 22)
        pixels = to_grey(sheet.pixels)[:, margin:right]
        columns.append(np.pad(pixels, ((0, height - len(pixels)), (0, 0)), "edge"))
        if rng.random() < 0.3:
            columns[-1][:, -int(rng.integers(2, 6)) :] = 0
        courses += [replace(course, baseline=course.baseline + np.array([x - margin, 0], np.float32)) for course in own]
        x += pixels.shape[1]
    if rng.random() < 0.5:
        columns.append(_texture((height, int(rng.integers(100, 700))), rng))
    return MarkedPage(np.hstack(columns), courses, [])


def _unlabelled(grey: Pixels, exact: list[Course]) -> list[Course]:
    covered = np.zeros(grey.shape, np.uint8)
    for course in exact:
        (x0, y), (x1, _) = course.baseline
        covered[
            max(int(y - course.em), 0) : int(y + course.em / 2), max(int(x0 - course.em), 0) : int(x1 + course.em)
        ] = 1

    def is_covered(course: Course) -> bool:
        x, y = (
            np.linspace(course.baseline[0], course.baseline[-1], 7)
            .astype(int)
            .clip(0, np.array(grey.shape[::-1]) - 1)
            .T
        )
        return bool(covered[y, x].any())

    return [course for course in _teacher()(np.dstack([grey] * 3)) if not is_covered(course)]


def marked_pages(source: Source, index: int, rng: np.random.Generator, guess: bool = True) -> Iterator[MarkedPage]:
    """The pages of one of a source's tasks, as devices give them."""
    if isinstance(source, SyntheticPages):
        kind = any_kind(source.recipe, rng)
        sheets = [
            source.compose(rng, old=kind == "worn", lone_signs=int(rng.choice([1, 15])))
            for _ in range(rng.integers(1, 4))
        ]
        device = draw_device(kind, rng)
        yield _captured(_collage(sheets, device, rng), 320, device, rng)
    elif isinstance(source, PrintedPdfs):
        guessed: list[Course] | None = None if guess else []
        for sheet, device in source.sheets(index, rng):
            in_points = np.diag([72 / sheet.dpi] * 2 + [1])
            grey = to_grey(sheet.pixels)
            if guessed is None:
                guessed = moved(_unlabelled(grey, list(_courses(sheet.lines, Device(0)))), in_points)
            page = MarkedPage(grey, list(_courses(sheet.lines, device)), moved(guessed, np.linalg.inv(in_points)))
            yield _captured(page, sheet.dpi, device, rng)
    elif isinstance(source, RealScans):
        image = source.image(index)
        yield from [MarkedPage(to_grey(image.pixels), [], _teacher()(image.pixels) if guess else [])] * 6
