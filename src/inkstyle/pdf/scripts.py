"""Styles that a PDF shows only by size and position: superscripts, subscripts and false small capitals."""

from itertools import pairwise
from operator import attrgetter

from inkstyle.pdf.characters import Character
from inkstyle.pdf.lines import TextLine

# In ems of the text around.
_MIN_RISE = 0.15
_MIN_DROP = 0.04
_MAX_SCRIPT_SIZE = 0.9
_ON_BASELINE = 0.04

_RAISED_BY_DESIGN = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ₀₁₂₃₄₅₆₇₈₉ªº™®*∗")


def mark_scripts(line: TextLine) -> None:
    """Mark small characters off the baseline, and give them the size of the text that they belong to."""
    characters = line.characters
    if all(-0.01 < character.y - line.baseline < 0.01 for character in characters):
        return
    on_baseline = [
        character for character in characters if abs(character.y - line.baseline) < _ON_BASELINE * character.em
    ]
    host = on_baseline[0] if on_baseline else characters[0]
    for character in characters:
        rise = line.baseline - character.y
        if abs(rise) < _ON_BASELINE * character.em:
            host = character
        elif not -_MIN_DROP < rise / host.em < _MIN_RISE:
            if character.em < _MAX_SCRIPT_SIZE * host.em:
                character.script, character.size = "super" if rise > 0 else "sub", host.em
            elif abs(rise) > _MIN_RISE * host.em:
                character.unknown |= {"script"}


def doubt_raised_signs(characters: list[Character]) -> None:
    """Some signs look like scripts without being set as such."""
    for character in characters:
        if character.text in _RAISED_BY_DESIGN and character.script == "normal":
            character.unknown |= {"script"}


def mark_small_caps(line: TextLine) -> None:
    """Mark capitals at about four fifths of the size of the capital that begins their word, as Word draws them."""
    if min(map(attrgetter("em"), line.characters)) >= 0.87 * line.em:
        return
    sizes = {
        (round(initial.em, 1), round(second.em, 1))
        for word in line.words
        for initial, second in pairwise(word)
        if second.em < 0.87 * initial.em
        and second.em > 0.65 * initial.em
        and _is_capital(initial)
        and _is_capital(second)
        if abs(initial.y - second.y) < 0.03 * initial.em
    }
    for full, reduced in sizes:
        for word in line.words:
            if any(c.text.islower() for c in word) or not any(_is_capital(c) and _has_size(c, reduced) for c in word):
                continue
            for character in word:
                if character.script == "normal" and (_has_size(character, reduced) or _has_size(character, full)):
                    character.small_caps, character.size = True, full


def _is_capital(character: Character) -> bool:
    return character.text.isupper() and character.script == "normal"


def _has_size(character: Character, size: float) -> bool:
    return round(character.em, 1) == size
