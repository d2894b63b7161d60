"""How the last word of a line joins the first word of the next, and a lone punctuation mark its word."""

import re
import unicodedata
from collections.abc import Container, Iterable
from enum import Enum, auto
from functools import cache, cached_property
from itertools import pairwise

from inkstyle.document import Word, is_wide

_HYPHENS = "-\u2010"
_SOFT_HYPHENS = "\u00ad¬"  # OCR of old print writes the second for a hyphen at the end of a line
# fmt: off
_PREFIXES = frozenset({
    "anti", "auto", "bio", "com", "con", "counter", "dis", "hyper", "inter", "macro", "meta", "micro", "mid", "mini",
    "out", "over", "para", "per", "pro", "sub", "super", "trans", "ultra", "under",
})
_SUFFIXES = frozenset({
    "able", "age", "ally", "ant", "ate", "cal", "hood", "ing", "ion", "ions", "ism", "less", "ness", "ship", "son",
    "ted", "ting", "ton", "wise",
})
"""The word list has these, but they make words of their own that it lacks."""
# fmt: on
_CONJUNCTIONS = frozenset({"and", "und", "oder"})
_OPENING, _CLOSING, _ENDING = frozenset("([„¿¡"), frozenset(".,)]"), frozenset(".,;:!?)]")
_TIGHT, _LOOSE = 0.12, 0.5  # gaps, in heights of the line: less than any space, and less than a wide one
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


class Joint(Enum):
    SPACE = auto()
    DIRECT = auto()
    WITHOUT_HYPHEN = auto()


class Joiner:
    """Decides by the document's own spelling where it can, and by rule and a list of English words where it cannot."""

    def __init__(self) -> None:
        self._spellings: set[str] = set()

    def learn(self, words: Iterable[str]) -> None:
        spellings = set(_WORD.findall(" ".join(words).casefold()))
        self._spellings |= spellings
        self._spellings |= {"-".join(pair) for word in spellings if "-" in word for pair in pairwise(word.split("-"))}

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
        if not same_case or "-" in head + tail or len(head) == 1:
            return Joint.DIRECT
        return Joint.DIRECT if self._is_compound(head, tail) else Joint.WITHOUT_HYPHEN

    def _is_compound(self, head: str, tail: str) -> bool:
        """Whether these are two English words that do not make one."""
        if head in _PREFIXES or tail in _SUFFIXES or min(len(head), len(tail)) < 3 or not (head + tail).isascii():
            return False
        words = _english()
        return head in words and tail in words and not _spelt_solid(head + tail, words) and self._is_english

    @cached_property
    def _is_english(self) -> bool:
        plain = [word for word in self._spellings if "-" not in word]
        return sum(word in _english() for word in plain) > 0.6 * len(plain)


def clings(before: Word, after: Word, line_height: int) -> bool:
    """Whether two words of a line are one in running text. Some engines make a word of each punctuation mark."""
    if before.id is None or after.id is None or not (_is_punctuation(before.text) or _is_punctuation(after.text)):
        return False
    gap = max(after.box[0] - before.box[2], before.box[0] - after.box[2], after.box[1] - before.box[3])
    if after.text in _CLOSING or before.text in _OPENING:
        return gap < _LOOSE * line_height and not before.text == after.text == "."
    ends_word = before.text[-1:] in _ENDING and after.text[:1].isalnum()  # boxes are often padded
    return gap < _TIGHT * line_height and not ends_word


def _is_punctuation(text: str) -> bool:
    return all(unicodedata.category(sign).startswith("P") and sign not in "&•*#§¶" for sign in text)


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker  # only when a hyphen is in doubt, since its list takes 0.1 s to load

    return SpellChecker().word_frequency.dictionary


def _spelt_solid(word: str, words: Container[str]) -> bool:
    """The list has American spellings."""
    return word in words or word.replace("our", "or") in words or re.sub("is(?=e|ing|at)", "iz", word) in words


def _unspaced(character: str) -> bool:
    """Chinese and Japanese are written without spaces; Korean, which is as wide, has them."""
    wide = is_wide(character)
    return wide and not unicodedata.name(character, "").startswith("HANGUL")
