"""Where a page has more than rules and flat shading, and whether that looks like text. It takes no network."""

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstyle.document import Box

Pixels = NDArray[np.uint8]

# At about one pixel a point.
_CORNER = 12  # grey levels
_CELL = 8
_FEWEST_CORNERS = 28  # in two cells by two; a crossing of rules has at most 16

# At 200 dpi or so.
_CONTRAST = 28
_SURROUNDINGS = 31
_LEAST_HEIGHT = 6
_FEWEST_LETTERS = 3


def find_figures(backdrop: Pixels) -> list[Box]:
    """Around the parts of a coarse rendering that have curved or slanting edges. The boxes do not overlap."""
    grey = cv2.cvtColor(backdrop, cv2.COLOR_RGB2GRAY)
    twist = cv2.filter2D(grey, cv2.CV_16S, np.array([[1, -1], [-1, 1]]))  # zero along any level or plumb edge
    corners = cv2.convertScaleAbs(twist) > _CORNER
    if np.count_nonzero(corners) < _FEWEST_CORNERS:
        return []
    rows, columns = np.divmod(np.flatnonzero(corners), grey.shape[1])
    cells = np.zeros((grey.shape[0] // _CELL + 1, grey.shape[1] // _CELL + 1), np.float32)
    np.add.at(cells, (rows // _CELL, columns // _CELL), np.float32(1))
    busy = cv2.boxFilter(cells, -1, (2, 2), normalize=False, borderType=cv2.BORDER_CONSTANT) >= _FEWEST_CORNERS
    mask = cv2.dilate(busy.view(np.uint8), np.ones((3, 5), np.uint8), anchor=(2, 1))
    mask = cv2.dilate(mask, np.ones((2, 2), np.uint8), anchor=(0, 0))  # the cells that the filter reached back to
    while True:
        found = cv2.connectedComponentsWithStats(mask)[2][1:].tolist()
        if all(width * height == area for _, _, width, height, area in found):
            return [(x * _CELL, y * _CELL, (x + w) * _CELL, (y + h) * _CELL) for x, y, w, h, _ in found]
        for x, y, width, height, _ in found:
            mask[y : y + height, x : x + width] = 1


def has_lettering(figure: Pixels) -> bool:
    """Whether dark or light marks stand in a row, level or plumb, as the letters of a word do."""
    grey = cv2.cvtColor(figure, cv2.COLOR_RGB2GRAY)
    around = cv2.blur(grey, (_SURROUNDINGS, _SURROUNDINGS))
    for contrast in cv2.subtract(around, grey), cv2.subtract(grey, around):
        contours = cv2.findContours((contrast > _CONTRAST).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        marks = np.array([cv2.boundingRect(contour) for contour in contours if len(contour) > 3]).reshape(-1, 4)
        if _has_row(marks, grey.shape) or _has_row(marks[:, [1, 0, 3, 2]], grey.shape[::-1]):
            return True
    return False


def _has_row(marks: NDArray[np.intp], shape: tuple[int, ...]) -> bool:
    """`marks` are left, top, width and height. In small print, the letters of a word may be one mark."""
    marks = marks[(marks[:, 3] >= _LEAST_HEIGHT) & (marks[:, 2] < 8 * marks[:, 3])]
    if len(marks) < _FEWEST_LETTERS:
        return False
    marks = marks[np.argsort(-marks[:, 3], kind="stable")]
    left, top, width, height = marks.T
    beginning = np.full(shape, -1, np.int32)
    for index, (x, y, _, tall) in enumerate(marks.tolist()):
        beginning[y : y + tall, x : x + 1 + tall // 8] = index
    # From just inside a mark's end, as letters may be kerned, to a word's space beyond it.
    reach = (left + width)[:, None] + height[:, None] * np.linspace(-0.15, 0.85, 13)
    met = beginning[(top + height // 2)[:, None], reach.astype(int).clip(0, shape[1] - 1)]
    own = np.arange(len(marks))[:, None]
    slack = 1 + 0.06 * height[own]
    in_line = (abs((top + height)[met] - (top + height)[own]) <= slack) | (abs(top[met] - top[own]) <= slack)
    alike = (height[met] < 1.6 * height[own]) & (height[own] < 1.6 * height[met])
    follows = (met >= 0) & (left[met] > left[own]) & in_line & alike
    following = np.where(follows.any(axis=1), met[own[:, 0], follows.argmax(axis=1)], -1)
    row = [own[:, 0]]
    for _ in range(_FEWEST_LETTERS - 1):
        row.append(np.where(row[-1] >= 0, following[row[-1]], -1))
    whole = np.array(row)[:, row[-1] >= 0]
    # Dashes, dots and hatching repeat one shape.
    return bool((np.ptp(width[whole], axis=0) + np.ptp(height[whole], axis=0) > 1).any())
