"""Text that is in pictures or drawn as outlines."""

import weakref
from functools import lru_cache
from typing import TYPE_CHECKING, cast

import numpy as np

from inkstyle.born_digital.boxes import moved, shares, window
from inkstyle.born_digital.views import Views
from inkstyle.document import Line, Page
from inkstyle.pages import PageImage
from inkstyle.pdf.lettering import Pixels, has_lettering
from inkstyle.turning import turn, turn_pixels

if TYPE_CHECKING:  # most pages need no network
    from inkstyle.engine import Engine, FoundLines

_MOST_OF_PAGE = 0.5
_LARGEST_LOGO = 400_000  # pixels


def read_figures(engine: Engine, page: Page, views: Views, own: list[Line]) -> list[Line]:
    """The lines that a page shows beside its `own`. Notes on `page` what reading them has found out."""
    lettered = [box for box in views.figures if has_lettering(views.bare.pixels[window(box)])]
    area = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in lettered)
    lines: list[Line] = []
    if area > _MOST_OF_PAGE * page.width * page.height:
        seen = engine.read_page(views.bare, None)
        lines = seen.lines
        page.problems += seen.problems
        if len(seen.words) > sum(len(line.words) for line in own):  # a scan with a stamp, which may lie another way
            page.rotation = seen.rotation
    else:
        for box in lettered:
            found = read_piece(engine, views.bare.pixels[window(box)], page)
            lines += [moved(line, *box[:2]) for line in found]
    if lines := _without_repeats(lines, own):
        page.read_from = "both"
    return lines


def read_piece(engine: Engine, pixels: Pixels, page: Page) -> list[Line]:
    """Read a piece of `page`, turned as the page's text is. The lines are shared, and must not be changed."""
    upright = turn_pixels(pixels, page.rotation)
    height, width = upright.shape[:2]
    if height * width <= _LARGEST_LOGO:
        found = _read_logo(weakref.ref(engine), upright.tobytes(), height, page.dpi)
    else:
        found = engine.read_lines(PageImage(page.number, upright, page.dpi))
    page.problems += [problem for problem in found.page.problems if problem not in page.problems]
    return [turn(line, -page.rotation, width, height) for line in found.lines]


@lru_cache(16)
def _read_logo(engine: weakref.ref[Engine], data: bytes, height: int, dpi: float) -> FoundLines:
    """A letterhead is on every page, and is read once."""
    pixels = np.frombuffer(data, np.uint8).reshape(height, -1, 3).copy()
    return cast("Engine", engine()).read_lines(PageImage(1, pixels, dpi))


def _without_repeats(lines: list[Line], own: list[Line]) -> list[Line]:
    """Some pages print their text over a picture of it. A watermark is much larger than the words that it covers."""
    boxes = [word.box for line in own for word in line.words] if lines else []
    kept = []
    for line in lines:
        found = [word.box for word in line.words]
        repeated = (shares(found, boxes) * (shares(boxes, found).T > 0.2)).sum(axis=1) > 0.5
        if words := [word for word, is_repeated in zip(line.words, repeated, strict=True) if not is_repeated]:
            kept.append(Line(words=words, baseline=line.baseline))
    return kept
