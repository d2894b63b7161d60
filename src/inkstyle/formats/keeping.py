"""Tracing styled words back to the elements of the user's own file, so that it can be written again."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from inkstyle.document import Box, Page, Struck, Word
from inkstyle.formats.frame import TURNS, Frame
from inkstyle.formats.markup import Element, Keys, decode, parse_markup
from inkstyle.formats.pieces import GivenPage
from inkstyle.formats.wordwise import letters_of, shown, with_runs
from inkstyle.formats.writing import Result


class Dialect(NamedTuple):
    """How a format is read."""

    id_attribute: str
    pages_in: Callable[[Element], list[Element]]
    read_page: Callable[[Element, Keys], GivenPage]
    text_of: Callable[[Element], str]


@dataclass
class KeptPage:
    page: Page
    given: GivenPage
    rows: dict[Element, list[list[Word]]]
    """What became of each word, line or region. It has no rows if all of it was dropped."""

    def place(self, box: Box) -> Box:
        """A box of the result in the file's coordinates."""
        return self._frame.page_to_given(box)

    @cached_property
    def _frame(self) -> Frame:
        """The turn at which our words lie inside the pieces that they came from."""
        pieces = {piece.id: piece.box for line in self.given.lines for piece in line}
        pairs = [
            (word.box, box)
            for word in self.page.words
            if (box := pieces.get(word.id) or pieces.get((word.id or "").rpartition("/")[0]))
        ]

        def straying(frame: Frame) -> float:
            placed = ((frame.page_to_given(ours), theirs) for ours, theirs in pairs)
            return sum(max(b[0] - a[0], b[1] - a[1], a[2] - b[2], a[3] - b[3], 0) for a, b in placed)

        page = self.page
        return min((Frame.of(self.given, page.width, page.height, page.dpi, turn) for turn in TURNS), key=straying)


def restyled(
    result: Result, struck: Struck, dialect: Dialect, restyler: Callable[[Element], Callable[[KeptPage], None] | None]
) -> Element | None:
    """The user's file with our styles, or None if it is of another format or the words are no longer its own.

    `restyler` is given the root. Pages that were not read are left out, as their struck text would be unmarked.
    """
    if (
        not result.origin.words
        or not result.pages
        or not (text := decode(result.origin.words)).lstrip().startswith("<")
    ):
        return None
    root = parse_markup(text)
    elements = dialect.pages_in(root)
    if not elements or not (restyle := restyler(root)):
        return None
    unread = set(elements)
    for index, page in enumerate(result.pages):
        position = index if len(elements) == len(result.pages) else page.number - 1
        if not 0 <= position < len(elements) or not (kept := _trace(page, elements[position], dialect, struck)):
            return None
        restyle(kept)
        unread.discard(elements[position])
    for element in unread:
        remove(element)
    return root


def _trace(page: Page, element: Element, dialect: Dialect, struck: Struck) -> KeptPage | None:
    keys = Keys(dialect.id_attribute)
    given = dialect.read_page(element, keys)
    parts: dict[str, list[tuple[int, int, Word]]] = {}
    for row, line in enumerate(page.lines):
        for word in line.words:
            key, _, number = (word.id or "").partition("/")
            if key not in keys.elements:
                return None
            parts.setdefault(key, []).append((int(number) if number.isdecimal() else 0, row, word))
    rows: dict[Element, list[list[Word]]] = {}
    for key, numbered in parts.items():
        numbered.sort(key=lambda part: part[0])
        lines = [[word for _, _, word in same] for _, same in groupby(numbered, key=lambda part: part[1])]
        for owner, own in _dealt(lines, keys.elements[key], dialect).items():
            kept = ([each for word in words if (each := shown(word, struck))] for words in own)
            rows[owner] = [words for words in kept if words]
    return KeptPage(page, given, rows)


def _dealt(lines: list[list[Word]], owners: list[Element], dialect: Dialect) -> dict[Element, list[list[Word]]]:
    """Give each of the elements that make up one word its own letters."""
    if len(owners) == 1:
        return {owners[0]: lines}
    letters = [(word, letter) for words in lines for word in words for letter in letters_of(word)]
    dealt = {}
    for owner in owners:
        count = len(letters) if owner is owners[-1] else len(squeezed(dialect.text_of(owner)))
        own, letters = letters[:count], letters[count:]
        grouped = [list(same) for _, same in groupby(own, key=lambda pair: id(pair[0]))]
        dealt[owner] = [[word for same in grouped if (word := with_runs(same[0][0], [each for _, each in same]))]]
    return dealt


def squeezed(text: str) -> str:
    return "".join(text.split())


def says(text: str, words: list[Word]) -> bool:
    """Whether the words are still those of `text`."""
    return squeezed(text) == squeezed("".join(word.text for word in words))


def remove(element: Element) -> None:
    """The text that follows the element stays."""
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return
    if previous is not None:
        previous.tail = (previous.tail or "") + (element.tail or "")
    else:
        parent.text = (parent.text or "") + (element.tail or "")
    parent.remove(element)


class NewIds:
    """Ids that the file does not have yet."""

    def __init__(self, root: Element, attribute: str) -> None:
        self._taken = {element.get(attribute) for element in root.iter("*")}
        self._count = 0

    def __call__(self, kind: str) -> str:
        while True:
            self._count += 1
            if (id := f"inkstyle_{kind}_{self._count}") not in self._taken:
                return id


def as_file(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n"
