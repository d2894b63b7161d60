"""How the coordinates of an OCR result map to the pixels of a page."""

from typing import NamedTuple

from inkstyle.document import Box
from inkstyle.errors import InputError
from inkstyle.formats.pieces import GivenPage, Piece, Point, Rect
from inkstyle.turning import turn_box

TURNS = (0, 90, 270, 180)


class Frame(NamedTuple):
    """The view is the page as the other engine saw it: turned clockwise by `turn`, but in our pixels."""

    turn: int
    width: int
    height: int
    """Of the view."""
    across: float
    down: float
    from_bottom: bool

    @staticmethod
    def of(given: GivenPage, width: int, height: int, dpi: float | None, turn: int) -> Frame:
        if turn % 180:
            width, height = height, width
        across = down = 1.0
        if given.size:
            across, down = width / given.size[0], height / given.size[1]
        elif given.units_per_inch:
            if dpi is None:
                raise InputError(
                    "the given words are not in pixels and state no page size; give the resolution (--dpi)"
                )
            across = down = dpi / given.units_per_inch
        return Frame(turn, width, height, across, down, given.from_bottom)

    def to_view(self, piece: Piece) -> Piece:
        (x0, y0), (x1, y1) = self._point(*piece.box[:2]), self._point(*piece.box[2:])
        box = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
        return piece._replace(box=box, outline=[self._point(*point) for point in piece.outline])

    def clip(self, box: Rect) -> Box | None:
        """A box of the view in whole pixels, inside the page and not empty. None if it lies outside."""
        x0, y0, x1, y1 = map(round, box)
        x1, y1 = min(max(x1, x0 + 1), self.width), min(max(y1, y0 + 1), self.height)
        x0, y0 = max(x0, 0), max(y0, 0)
        return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else None

    def view_to_page(self, box: Box) -> Box:
        return turn_box(box, -self.turn, self.width, self.height) if self.turn else box

    def page_to_view(self, box: Box) -> Box:
        size = (self.height, self.width) if self.turn % 180 else (self.width, self.height)
        return turn_box(box, self.turn, *size)

    def page_to_given(self, box: Box) -> Box:
        x0, y0, x1, y1 = self.page_to_view(box)
        if self.from_bottom:
            y0, y1 = self.height - y1, self.height - y0
        return round(x0 / self.across), round(y0 / self.down), round(x1 / self.across), round(y1 / self.down)

    def _point(self, x: float, y: float) -> Point:
        return x * self.across, self.height - y * self.down if self.from_bottom else y * self.down
