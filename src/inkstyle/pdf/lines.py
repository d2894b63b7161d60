"""Characters into lines and words."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from inkstyle.pdf.accents import compose_accents
from inkstyle.pdf.characters import Character
from inkstyle.pdf.spacing import split_words

# All in ems.
_CELL_GAP = 2.0
_GUTTER = 0.8  # parts the columns of a page, which are drawn one after the other
_SAME_BASELINE = 0.06
_KERNING = 0.1

_BAND_HEIGHT = 16.0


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
    stretches = _join(_stretches(compose_accents(characters)))
    stretches.sort(key=lambda stretch: min(map(attrgetter("order"), stretch.characters)))
    lines = []
    for stretch in stretches:
        row = sorted(stretch.characters, key=attrgetter("start"))
        if stretch.overlaps:
            row = _drop_repeats(row)
            _doubt_collisions(row)
        lines.append(TextLine(split_words(row), row, _baseline(row), max(map(attrgetter("em"), row))))
    return lines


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


def _baseline(row: list[Character]) -> float:
    """That of most characters, leaving out those small enough to be scripts of the letters and digits."""
    if len(set(map(attrgetter("y"), row))) == 1:
        return round(row[0].y, 2)
    letters = [character for character in row if character.text.isalnum()] or row
    largest = max(character.em for character in letters)
    counts = Counter(round(character.y, 2) for character in letters if character.em > 0.88 * largest)
    return counts.most_common(1)[0][0]
