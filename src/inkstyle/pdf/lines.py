"""Characters into lines and words."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from statistics import median
from unicodedata import combining, normalize

from inkstyle.pdf.characters import Character

# All in ems.
_CELL_GAP = 2.0
_GUTTER = 0.8  # parts the columns of a page, which are drawn one after the other
_WORD_GAP = 0.13
_SAME_BASELINE = 0.06
_KERNING = 0.1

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
    characters: list[Character]
    baseline: float
    em: float
    """That of its largest character."""

    @property
    def angle(self) -> float:
        return self.characters[0].pen.angle


@dataclass(slots=True, eq=False)
class _Stretch:
    """Characters known to share a line."""

    characters: list[Character]
    start: float
    end: float
    y: float
    em: float
    overlaps: bool = False
    """Some character starts well before the last one ends."""


def find_lines(characters: list[Character]) -> list[TextLine]:
    """The lines of characters that run in one direction, in the order in which the page draws them."""
    stretches = _join(_stretches(_compose_accents(characters)))
    stretches.sort(key=lambda stretch: min(map(attrgetter("order"), stretch.characters)))
    lines = []
    for stretch in stretches:
        row = sorted(stretch.characters, key=attrgetter("start"))
        if stretch.overlaps:
            row = _drop_repeats(row)
            _doubt_collisions(row)
        lines.append(TextLine(_split_words(row), row, _baseline(row), max(map(attrgetter("em"), row))))
    return lines


def _compose_accents(characters: list[Character]) -> list[Character]:
    """Merge each accent that is drawn on its own into the letter that it stands on."""
    merged = set()
    marks = {text for text in set(map(attrgetter("text"), characters)) if text in _COMBINING_FORM or combining(text)}
    if not marks:
        return characters
    for index, accent in enumerate(characters):
        if accent.text not in marks:
            continue
        mark = _COMBINING_FORM.get(accent.text, accent.text)
        for letter in characters[max(index - 2, 0) : index + 3]:
            under_it = letter.box[0] - 0.1 * letter.em < accent.middle < letter.box[2] + 0.1 * letter.em
            if letter is accent or not under_it or abs(letter.y - accent.y) > 0.5 * letter.em:
                continue
            composed = normalize("NFC", letter.text.replace("ı", "i") + mark)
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
    last = _Stretch([], 0, 0, 0, 0)
    for character in characters:
        em, gap = last.em, character.start - last.end
        if (
            abs(character.y - last.y) < _SAME_BASELINE * em
            and -0.7 * em < gap < _CELL_GAP * em
            and 0.9 * em < character.em < 1.1 * em
        ):
            last.characters.append(character)
            if gap < -_KERNING * em:
                last.overlaps = True
            if character.end > last.end:
                last.end = character.end
        else:
            last = _Stretch([character], character.start, character.end, character.y, character.em)
            stretches.append(last)
    return stretches


def _join(stretches: list[_Stretch]) -> list[_Stretch]:
    """Join stretches from left to right, whatever the order in which they were drawn."""
    lines = []
    bands: defaultdict[int, list[_Stretch]] = defaultdict(list)
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        band = int(stretch.y // _BAND_HEIGHT)
        near = [line for i in (band - 1, band, band + 1) for line in bands[i] if _continues(line, stretch)]
        if not (near := [line for line in near if not _part_collided(line, stretch)]):
            lines.append(stretch)
            bands[band].append(stretch)
            continue
        line = min(near, key=lambda line: abs(line.y - stretch.y))
        if stretch.em > 1.1 * line.em or (
            stretch.em > 0.9 * line.em and len(stretch.characters) > len(line.characters)
        ):
            line.y, line.em = stretch.y, stretch.em
        line.overlaps |= stretch.overlaps or stretch.start < line.end - _KERNING * line.em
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


def _part_collided(line: _Stretch, stretch: _Stretch) -> bool:
    """Whether these are two texts printed over each other, whose letters must not be shuffled together."""
    if stretch.start > line.end - line.em or min(len(line.characters), len(stretch.characters)) < 3:
        return False
    pairs = [
        (under, over)
        for over in stretch.characters[:12]
        for under in line.characters
        if under.start <= over.middle < under.end and under.text.isalnum() and over.text.isalnum()
    ]
    differing = [pair for pair in pairs if pair[0].text != pair[1].text]
    if len(differing) < max(3, len(pairs) / 2):
        return False
    for character in (*line.characters, *stretch.characters):
        character.unknown |= {"text"}
    return True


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
    """Letters on top of each other come from two texts."""
    for before, after in pairwise(row):
        if before.source == after.source or not (before.text.isalnum() and after.text.isalnum()):
            continue
        if before.box[0] < after.middle < before.box[2] - 0.1 * before.em and abs(before.y - after.y) < 0.3 * before.em:
            before.unknown |= {"text"}
            after.unknown |= {"text"}


def _split_words(row: list[Character]) -> list[list[Character]]:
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


def _baseline(row: list[Character]) -> float:
    """That of most characters, leaving out those small enough to be scripts of the letters and digits."""
    if len(set(map(attrgetter("y"), row))) == 1:
        return round(row[0].y, 2)
    letters = [character for character in row if character.text.isalnum()] or row
    largest = max(character.em for character in letters)
    counts = Counter(round(character.y, 2) for character in letters if character.em > 0.88 * largest)
    return counts.most_common(1)[0][0]
