"""How the last word of a line joins the first word of the next."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from itertools import pairwise

_HYPHENS = "-\u2010"
_SOFT_HYPHENS = "\u00ad¬"  # OCR of old print writes the second for a hyphen at the end of a line
_COMPOUND_STARTS = frozenset({"all", "cross", "full", "half", "high", "long", "low", "non", "self", "third", "well"})
_CONJUNCTIONS = frozenset({"and", "und", "oder"})
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


class Joint(Enum):
    SPACE = auto()
    DIRECT = auto()
    WITHOUT_HYPHEN = auto()


class Joiner:
    """Decides by the document's own spelling where it can, and by rule where it cannot."""

    def __init__(self, words: Iterable[str]) -> None:
        self._spellings = set(_WORD.findall(" ".join(words).casefold()))
        self._spellings |= {"-".join(pair) for word in self._spellings for pair in pairwise(word.split("-"))}

    def joint(self, end: str, start: str) -> Joint:
        if len(end) > 1 and end[-1] in _SOFT_HYPHENS:
            return Joint.WITHOUT_HYPHEN
        if len(end) > 1 and end[-1] in _HYPHENS:
            return self._hyphen_joint(end[:-1], start)
        if (len(end) > 1 and end[-1] in "–—/") or (_unspaced(end[-1]) and _unspaced(start[0])):
            return Joint.DIRECT
        return Joint.SPACE

    def _hyphen_joint(self, end: str, start: str) -> Joint:
        if not (end[-1].isalpha() and start[0].isalpha()) or "://" in end:
            return Joint.DIRECT
        head, tail = _WORD.findall(end)[-1], _WORD.findall(start)[0]
        same_case = tail[0].islower() != head[-2:].isupper()
        head, tail = head.casefold(), tail.casefold()
        if f"{head}-{tail}" in self._spellings:
            return Joint.DIRECT
        if head + tail in self._spellings:
            return Joint.WITHOUT_HYPHEN
        if tail in _CONJUNCTIONS and "-" not in head:  # "pre- and post-war"
            return Joint.SPACE
        compound = "-" in head + tail or len(head) == 1 or (head in _COMPOUND_STARTS and len(tail) > 3)
        return Joint.WITHOUT_HYPHEN if same_case and not compound else Joint.DIRECT


def _unspaced(character: str) -> bool:
    """Chinese and Japanese are written without spaces; Korean, which is as wide, has them."""
    wide = unicodedata.east_asian_width(character) in ("W", "F")
    return wide and not unicodedata.name(character, "").startswith("HANGUL")
