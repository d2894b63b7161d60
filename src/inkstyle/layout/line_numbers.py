"""The numbers that count lines in the margin of a bill, a pleading or a manuscript."""

from collections import Counter
from itertools import pairwise
from statistics import median

from inkstyle.layout.geometry import Frame, Piece
from inkstyle.layout.rows import group_rows, link_wrapped_lines

_FEWEST = {1: 5, 5: 3, 10: 3}
"""For each step by which lines are counted, how many numbers it takes to be sure."""


def take_line_numbers(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The line numbers, and the other text."""
    numbers: list[Piece] = []
    for end in (0, -1):
        if strip := _counting_strip(pieces, end):
            taken, rest = _take(pieces, strip, end)
            if _count_running_text(taken, rest, strip, end):
                numbers, pieces = numbers + taken, rest
    return numbers, pieces


def _counting_strip(pieces: list[Piece], end: int) -> Frame | None:
    """Where the words at one end of the rows count evenly upwards, one below another."""
    outer = [row[end] for row in group_rows([piece for piece in pieces if piece.text])]
    words = [(piece.line.words[end].text, piece) for piece in outer]
    numbered = [(int(text), piece.word_frames()[end]) for text, piece in words if text.isdecimal() and len(text) < 5]
    if len(numbered) < 3:
        return None
    center, em = median(frame.center for _, frame in numbered), median(piece.em for piece in outer)
    aligned = [(value, frame) for value, frame in numbered if abs(frame.center - center) < em]
    steps = Counter(below - above for (above, _), (below, _) in pairwise(aligned))
    for step, fewest in _FEWEST.items():
        if steps[step] + 1 >= max(fewest, 0.6 * len(aligned)):
            return Frame(min(frame.left for _, frame in aligned), max(frame.right for _, frame in aligned))
    return None


def _take(pieces: list[Piece], strip: Frame, end: int) -> tuple[list[Piece], list[Piece]]:
    """Any short word in the strip is a number, however it was read."""
    taken, rest = [], []
    for piece in pieces:
        indices = list(range(len(piece.line.words)))
        if (
            indices
            and strip.left <= piece.word_frames()[end].center <= strip.right
            and len(piece.line.words[end].text) < 5
        ):
            taken.append(piece.part([indices.pop(end)]))
        if indices or not piece.text:
            rest.append(piece.part(indices))
    return taken, rest


def _count_running_text(numbers: list[Piece], rest: list[Piece], strip: Frame, end: int) -> bool:
    """The numbers of a list or a table count entries: each starts afresh, or has cells, or text lies in the strip."""
    top, bottom = min(piece.top for piece in numbers), max(piece.bottom for piece in numbers)
    beside = [piece for piece in rest if top < piece.middle < bottom]
    intruding = [piece for piece in rest if (piece.right > strip.left if end else piece.left < strip.right)]
    if len(beside) < len(rest) / 2 or len(intruding) > 2 or any(top < piece.middle < bottom for piece in intruding):
        return False
    link_wrapped_lines(beside)
    rows = [row for row in group_rows(beside + numbers) if not set(row).isdisjoint(numbers)]
    texts = [[piece for piece in row if piece not in numbers] for row in rows]
    running = sum(len(row) == 1 and row[0].above is not None and row[0].above.width > 15 * row[0].em for row in texts)
    return running >= 0.25 * len(rows) or sum(not row for row in texts) >= 0.3 * len(rows)
