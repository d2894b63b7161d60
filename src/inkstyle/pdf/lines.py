"""Characters into lines and words."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from inkstyle.pdf.characters import Character

# All in ems.
_CELL_GAP = 2.0
_GUTTER = 0.8  # parts the columns of a page, which are drawn one after the other
_WORD_GAP = 0.13
_SAME_BASELINE = 0.06

_BAND_HEIGHT = 16.0
_COMBINING_FORM = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)


@dataclass(slots=True)
class TextLine:
    """Words from left to right, and the baseline of their normal text."""

    words: list[list[Character]]
    baseline: float

    @property
    def characters(self) -> list[Character]:
        return [character for word in self.words for character in word]


@dataclass(slots=True, eq=False)
class _Stretch:
    """Characters known to share a line."""

    characters: list[Character]
    start: float
    end: float
    y: float
    em: float


def find_lines(characters: list[Character]) -> list[TextLine]:
    """The lines, in the order in which the page draws them."""
    stretches = _join(_stretches(_compose_accents(characters)))
    stretches.sort(key=lambda stretch: min(character.order for character in stretch.characters))
    rows = [_drop_repeats(sorted(stretch.characters, key=lambda c: c.start)) for stretch in stretches]
    for row in rows:
        _doubt_collisions(row)
    return [TextLine(_split_words(row), _baseline(row)) for row in rows]


def _compose_accents(characters: list[Character]) -> list[Character]:
    """Merge each accent that is drawn on its own into the letter that it stands on."""
    merged = set()
    for index, accent in enumerate(characters):
        if accent.text.isalnum() and accent.text not in _COMBINING_FORM:
            continue
        mark = _COMBINING_FORM.get(accent.text, accent.text)
        if not unicodedata.combining(mark):
            continue
        for letter in characters[max(index - 2, 0) : index + 3]:
            under_it = letter.box[0] - 0.1 * letter.em < accent.middle < letter.box[2] + 0.1 * letter.em
            if letter is accent or not under_it or abs(letter.y - accent.y) > 0.5 * letter.em:
                continue
            composed = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + mark)
            if len(composed) == 1:
                x0, y0, x1, y1 = zip(letter.box, accent.box, strict=True)
                letter.text, letter.box = composed, (min(x0), min(y0), max(x1), max(y1))
                letter.after_space |= accent.after_space and accent.order < letter.order
                merged.add(accent)
                break
    return [character for character in characters if character not in merged]


def _stretches(characters: list[Character]) -> list[_Stretch]:
    """Characters drawn one after another along one baseline."""
    stretches: list[_Stretch] = []
    for character in characters:
        if stretches:
            last = stretches[-1]
            if (
                abs(character.y - last.y) < _SAME_BASELINE * last.em
                and -0.7 * last.em < character.start - last.end < _CELL_GAP * last.em
                and 0.9 < character.em / last.em < 1.1
            ):
                last.characters.append(character)
                last.end = max(last.end, character.end)
                continue
        stretches.append(_Stretch([character], character.start, character.end, character.y, character.em))
    return stretches


def _join(stretches: list[_Stretch]) -> list[_Stretch]:
    """Join stretches from left to right, whatever the order in which they were drawn."""
    lines = []
    bands: defaultdict[int, list[_Stretch]] = defaultdict(list)
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        band = int(stretch.y // _BAND_HEIGHT)
        near = [line for i in (band - 1, band, band + 1) for line in bands[i] if _continues(line, stretch)]
        if not near:
            lines.append(stretch)
            bands[band].append(stretch)
            continue
        line = min(near, key=lambda line: abs(line.y - stretch.y))
        if stretch.em > 1.1 * line.em or (
            stretch.em > 0.9 * line.em and len(stretch.characters) > len(line.characters)
        ):
            line.y, line.em = stretch.y, stretch.em
        line.characters += stretch.characters
        line.end = max(line.end, stretch.end)
    return lines


def _continues(line: _Stretch, stretch: _Stretch) -> bool:
    gap = stretch.start - line.end
    large, small = (line, stretch) if line.em >= stretch.em else (stretch, line)
    if gap > _CELL_GAP * large.em or large.em > 2.5 * small.em:  # a drop capital belongs to no one line
        return False
    drawn_next = abs(stretch.characters[0].order - line.characters[-1].order) <= 3
    if gap > _GUTTER * large.em and not drawn_next:
        return False
    rise = (large.y - small.y) / large.em
    if small.em < 0.9 * large.em and -0.5 * large.em < gap < 0.6 * large.em:
        return -0.4 < rise < 0.62
    if gap < -large.em:
        return abs(rise) < _SAME_BASELINE or (small.em < 0.9 * large.em and -0.3 < rise < 0.5)
    return abs(rise) < (0.45 if drawn_next and gap < 0.3 * large.em else 0.2)


def _drop_repeats(row: list[Character]) -> list[Character]:
    """Count once a character that is drawn again on top of itself."""
    kept = row[:1]
    for character in row[1:]:
        last = kept[-1]
        if character.text == last.text:
            shift = max(abs(character.box[0] - last.box[0]), abs(character.y - last.y))
            if shift < min(0.1 * last.em, 0.6 * (last.box[2] - last.box[0])):
                top = max(last, character, key=lambda c: c.order)
                top.overprinted = last.overprinted or (
                    shift > 0.005 * last.em and last.pen.color == character.pen.color
                )
                kept[-1] = top
                continue
        kept.append(character)
    return kept


def _doubt_collisions(row: list[Character]) -> None:
    """Letters on top of each other come from two texts, of which one may be covered."""
    for before, after in pairwise(row):
        if before.pen is after.pen or not (before.text.isalnum() and after.text.isalnum()):
            continue
        if before.box[0] < after.middle < before.box[2] - 0.1 * before.em and abs(before.y - after.y) < 0.3 * before.em:
            before.unknown |= {"text"}
            after.unknown |= {"text"}


def _split_words(row: list[Character]) -> list[list[Character]]:
    gaps = []
    reach = row[0].end
    for before, after in pairwise(row):
        gaps.append((after.start - reach) / max(before.em, after.em))
        reach = max(reach, after.end)
    tracking = _tracking(row, gaps)
    words = [row[:1]]
    for (before, after), gap in zip(pairwise(row), gaps, strict=True):
        # PDFium counts the ink that hangs over, as that of an italic f does, into the advance.
        overhang = 0.1 if before.end - before.box[2] < 0.001 and before.text == "f" else 0.0
        spaced = after.after_space and gap + overhang > min(tracking, 0) + 0.02
        if spaced or gap + overhang > max(tracking, 0) + _WORD_GAP:
            words.append([])
        words[-1].append(after)
    return words


def _tracking(row: list[Character], gaps: list[float]) -> float:
    """The usual gap between the letters of a word, which is wide in a letter-spaced heading."""
    # Without space characters to tell them apart, wide tracking is more likely a row of single letters.
    widest = 0.5 if any(character.after_space for character in row[1:]) else 0.22
    inside = [
        gap
        for (before, after), gap in zip(pairwise(row), gaps, strict=True)
        if before.text.isalpha() and after.text.isalpha() and not after.after_space and gap < widest
    ]
    return median(inside) if len(inside) >= 4 else 0.0


def _baseline(row: list[Character]) -> float:
    """That of most characters, leaving out those small enough to be scripts of the letters and digits."""
    letters = [character for character in row if character.text.isalnum()] or row
    largest = max(character.em for character in letters)
    counts = Counter(round(character.y, 2) for character in letters if character.em > 0.88 * largest)
    return counts.most_common(1)[0][0]
