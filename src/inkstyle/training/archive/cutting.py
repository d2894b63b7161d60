"""Images of single lines from a page: those that a transcription outlines, or those that we find."""

from collections.abc import Iterator

import cv2
import numpy as np

from inkstyle.finding import own_lines, with_hands
from inkstyle.formats.pieces import GivenPage, Piece, hull
from inkstyle.given.fit import lay_over
from inkstyle.lines.strips import BASELINE, EM, HEIGHT, Course, Pixels, cut_strip, smooth_along, to_grey
from inkstyle.models import Models
from inkstyle.pages import PageImage
from inkstyle.style.hands import hand_images
from inkstyle.style.seen import see_lines

_TALLEST_LINE, _SQUATTEST_LINE = 200, 5  # pixels, and width over height
_NARROWEST_LETTER = 0.08  # of its line's height; below it the line stands upright, or the text is not its own
_ZOOM = 3.0


def _straightened(grey: Pixels, line: list[Piece]) -> Pixels | None:
    """Along the middle of its outline, with paper in place of all that lies outside."""
    left, top, right, bottom = map(int, hull(piece.box for piece in line))
    crop = grey[top:bottom, left:right]
    inside = np.zeros(crop.shape, np.uint8)
    for piece in line:
        x0, y0, x1, y1 = piece.box
        outline = piece.outline if len(piece.outline) > 2 else [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
        cv2.fillPoly(inside, [np.subtract(outline, (left, top)).round().astype(np.int32)], (1,))
    heights = np.asarray(inside.sum(0))
    if not (columns := np.flatnonzero(heights)).size:
        return None
    height, paper = float(np.quantile(heights[columns], 0.75)), int(np.median(crop[inside > 0]))
    middles = (np.arange(len(crop)) + 0.5) @ inside[:, columns] / heights[columns]
    x, y = smooth_along(columns + 0.5, middles, heights[columns].astype(float), (0, len(heights)), height * EM / HEIGHT)
    baseline = np.stack([x, y + height * (BASELINE / HEIGHT - 0.5)], axis=1) + 1
    alone = np.pad(np.where(inside, crop, paper).astype(np.uint8), 1, constant_values=paper)
    return cut_strip(alone, Course(baseline.astype(np.float32), 1.1 * height * EM / HEIGHT), _ZOOM).pixels


def outlined_lines(image: PageImage, given: GivenPage) -> Iterator[tuple[Pixels, str] | None]:
    """Each line with its text, which is empty if it has none yet. None for text that cannot be cut out as a line."""
    pixels, lines = lay_over(given, image)
    grey = to_grey(np.ascontiguousarray(pixels))
    for line in lines:
        text, (left, top, right, bottom) = " ".join(piece.text for piece in line), hull(piece.box for piece in line)
        is_level = line[0].level != "region" and right - left > _NARROWEST_LETTER * len(text) * (bottom - top)
        if is_level and (cut := _straightened(grey, line)) is not None:
            yield cut, text
        elif text.strip():
            yield None


def found_lines(image: PageImage, models: Models) -> list[Pixels]:
    """The image itself if it has a line's shape, and otherwise its handwritten lines."""
    grey = to_grey(image.pixels)
    if image.height <= _TALLEST_LINE or image.width > _SQUATTEST_LINE * image.height:
        return [grey]
    lines = with_hands(models, grey, see_lines(models.style.line, grey, own_lines(models, grey)))
    return [pixels for line in lines for pixels in hand_images(grey, line)]
