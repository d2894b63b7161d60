"""Plain (text, box) pairs, as a program has them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from inkstyle.errors import InputError
from inkstyle.formats.pieces import GivenPage, Piece, bounds
from inkstyle.given.load import checked
from inkstyle.given.rows import into_lines

type Pair = tuple[str, ArrayLike]
"""A word or a line, and `[x0, y0, x1, y1]` or the `[x, y]` corners of a polygon, in pixels."""


def pairs_to_page(pairs: Iterable[Pair]) -> GivenPage:
    """The pairs may come in any order."""
    pieces = [_piece(pair, index) for index, pair in enumerate(pairs)]
    checked(GivenPage([pieces]))
    if len(pieces) > 1 and all(max(piece.box) <= 1 for piece in pieces):
        raise InputError("the given boxes seem to be fractions of the page, but should be in pixels")
    return GivenPage(into_lines([piece for piece in pieces if piece.text.strip() or piece.level == "region"]))


def _piece(pair: Pair, index: int) -> Piece:
    try:
        text, box = pair
        points = np.asarray(box, float).reshape(-1, 2)
    except (TypeError, ValueError) as error:
        raise InputError(f"given word {index} is not a pair of text and [x0, y0, x1, y1]") from error
    if not isinstance(text, str) or len(points) < 2 or not np.isfinite(points).all():
        raise InputError(f"given word {index} is not a pair of text and [x0, y0, x1, y1]")
    if len(points) == 2 and (points[1] < points[0]).any():
        raise InputError(f"the box of given word {index} ends before it starts; it should be [x0, y0, x1, y1]")
    corners = [(x, y) for x, y in points.tolist()]
    return Piece(text, bounds(corners), "word" if text else "region", outline=corners)
