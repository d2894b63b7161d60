"""From the order in which Hebrew and Arabic are shown, left to right, to the one in which they are read."""

import re
from collections.abc import Sequence
from unicodedata import bidirectional

from inkstyle.document import is_right_to_left

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_SPELLED_FORM = re.compile(
    "\u0644[\u0622\u0623\u0625\u0627]|\u0627?\u0644\u0644\u0647|\\w[\u0591-\u05c7\u064b-\u065f]+"
)
_AROUND_LETTERS = re.compile(r"(\W*)(\w(?:.*\w)?)(\W*)")
_OPENED, _CLOSED = str.maketrans(")]}", "([{"), str.maketrans("([{", ")]}")
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "9", "AN": "9", "CS": ".", "ES": ".", "ET": "%"}
_LEFT_TO_RIGHT_RUN = re.compile(r"L(?:[^R]*L)?9*|%*9+(?:\.9+)*%*|.")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?|[^R]+")


def has_right_to_left(text: str) -> bool:
    return bool(_RIGHT_TO_LEFT.search(text))


def runs_right_to_left(words: list[str]) -> bool:
    """A line's direction is that of the words at both its ends or, where they differ, that of most of its letters."""
    strong = [kind for kind in map(_kind, words) if kind in "LR"]
    return strong[0] == "R" if strong and strong[0] == strong[-1] else is_right_to_left("".join(words))


def ligature_as_shown(text: str) -> list[str]:
    """The letters of one glyph from left to right.

    PDFium reverses those of a right-to-left glyph, unless the font gives it as a single presentation form.
    """
    return list(text[::-1] if _SPELLED_FORM.fullmatch(text) else text)


def in_reading_order[Item](items: Sequence[Item], texts: list[str], right_to_left: bool) -> list[Item]:
    """Words or characters, each with its text. Numbers and Latin phrases keep their own order."""
    kinds = "".join(map(_kind, texts))
    if right_to_left:
        return [item for run in list(_LEFT_TO_RIGHT_RUN.finditer(kinds))[::-1] for item in items[slice(*run.span())]]
    ordered: list[Item] = []
    for run in _RIGHT_TO_LEFT_RUN.finditer(kinds):
        span = slice(*run.span())
        ordered += in_reading_order(items[span], texts[span], True) if run[0][0] == "R" else items[span]
    return ordered


def with_brackets_righted(word: str) -> str:
    """Brackets face the word. PDF writers disagree on whether a mirrored glyph stands for its shape or its meaning."""
    match = _AROUND_LETTERS.fullmatch(word)
    return match[1].translate(_OPENED) + match[2] + match[3].translate(_CLOSED) if match else word


def _kind(text: str) -> str:
    kinds = [_KINDS.get(bidirectional(character), " ") for character in text]
    if len(kinds) == 1 and not text.isdigit():
        return kinds[0]
    return next((kind for kind in "RL" if kind in kinds), "9" if len(text) == 1 else " ")
