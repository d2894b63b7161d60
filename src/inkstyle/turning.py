"""A page's pixels and its result's coordinates, turned by quarters."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from inkstyle.document import Box, Page, Rotation


def turn_point(x: int, y: int, degrees: int, width: int, height: int) -> tuple[int, int]:
    """Where a point of a `width` by `height` page lies once the page is turned clockwise."""
    return {0: (x, y), 90: (height - y, x), 180: (width - x, height - y), 270: (y, width - x)}[degrees % 360]


def turn_box(box: Box, degrees: int, width: int, height: int) -> Box:
    (x0, y0), (x1, y1) = turn_point(*box[:2], degrees, width, height), turn_point(*box[2:], degrees, width, height)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def turn[Placed: BaseModel](placed: Placed, degrees: int, width: int, height: int) -> Placed:
    """A copy with every `box` and `baseline` in it turned."""

    def visit(value: Any, name: str) -> Any:
        if name == "box" and value is not None:
            return turn_box(value, degrees, width, height)
        if name == "baseline":
            return [turn_point(x, y, degrees, width, height) for x, y in value]
        if isinstance(value, list):
            return [visit(item, "") for item in value]
        if name != "style" and hasattr(value, "model_copy"):
            return value.model_copy(update={field: visit(item, field) for field, item in value})
        return value

    return cast(Placed, visit(placed, "")) if degrees % 360 else placed


def turn_page(page: Page, degrees: int) -> Page:
    """The page turned clockwise. Its `rotation` is then what is left to turn."""
    if not degrees % 360:
        return page
    turned = turn(page, degrees, page.width, page.height)
    if degrees % 180:
        turned.width, turned.height = page.height, page.width
    turned.rotation = cast(Rotation, (page.rotation - degrees) % 360)
    return turned


def upright(page: Page) -> Page:
    """The page as a person would hold it to read it."""
    return turn_page(page, page.rotation)


def turn_pixels(pixels: NDArray[np.uint8], degrees: int) -> NDArray[np.uint8]:
    """Clockwise."""
    return np.ascontiguousarray(np.rot90(pixels, -degrees // 90))
