"""Where one word of a line ends and the next begins."""

from itertools import pairwise
from statistics import median

from inkstyle.pdf.characters import Character

_WORD_GAP = 0.13  # ems


def split_words(row: list[Character]) -> list[list[Character]]:
    gaps = []
    reach = row[0].end
    for before, after in pairwise(row):
        gaps.append((after.start - reach) / (before.em if before.em > after.em else after.em))
        if after.end > reach:
            reach = after.end
    tracking = _tracking(row, gaps)
    least_space, least_gap = min(tracking, 0) + 0.02, max(tracking, 0) + _WORD_GAP
    word = row[:1]
    words = [word]
    for after, gap in zip(row[1:], gaps, strict=True):
        before = word[-1]
        # PDFium counts the ink that hangs over, as that of an italic f does, into the advance.
        if before.text == "f" and before.end - before.box[2] < 0.001:
            gap += 0.1
        if gap > (least_space if after.after_space else least_gap):
            words.append(word := [])
        word.append(after)
    return words


def _tracking(row: list[Character], gaps: list[float]) -> float:
    """The usual gap between the letters of a word, which is wide in a letter-spaced heading."""
    # Without space characters to tell them apart, wide tracking is more likely a row of single letters.
    widest = 0.5 if any(character.after_space for character in row[1:]) else 0.22
    inside = [
        gap
        for before, after, gap in zip(row, row[1:], gaps, strict=False)
        if before.text.isalnum() and after.text.isalnum() and not after.after_space and gap < widest
    ]
    return median(inside) if len(inside) >= min(4, max(len(gaps), 3)) else 0.0
