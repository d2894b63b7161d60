"""What only the pixels show. This is the one way into OpenCV, which is slow to import."""

from inkstyle.document import Word
from inkstyle.layout.bullets import find_bullets
from inkstyle.layout.canvas import Canvas, Plane
from inkstyle.layout.geometry import Piece
from inkstyle.layout.headings import BodyText
from inkstyle.layout.pictures import take_pictures
from inkstyle.layout.rules import find_rules
from inkstyle.layout.skew import Skew
from inkstyle.layout.tables import take_tables


def with_drawn(pieces: list[Piece], words: list[Word], pixels: Plane, skew: Skew, body: BodyText) -> list[Piece]:
    """The pieces with their bullets, and with a slab in place of those in each table and picture."""
    lettered = [word for word in words if word.text != "|"]  # other engines read a table's rules as this word
    canvas = Canvas(pixels, skew, body.em, lettered)
    rules = find_rules(canvas)
    tables, pieces = take_tables(rules, pieces, canvas, body)
    pictures, pieces = take_pictures(rules, tables, pieces, canvas)
    find_bullets(pieces, canvas)
    return [*pieces, *tables, *pictures]
