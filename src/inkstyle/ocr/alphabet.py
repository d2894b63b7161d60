"""The characters that a reader knows."""

import string
import unicodedata
from collections.abc import Sequence

BLANK = 0
FOREIGN = "\ufffd"  # stands for any character that is not listed
FRAME = 2  # strip pixels for each output of the reader

_ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿœąćčďęěğłńňőřśşšťůűźżžășț"
ALPHABET = (
    "\0 "
    + FOREIGN
    + string.digits
    + string.ascii_letters
    + string.punctuation
    + _ACCENTED
    + _ACCENTED.upper()
    + "ßıİ“”‘’„«»–—•·…§¶†‡°©®™€£¥±×÷½¼¾µ¿¡≤≥→"
)


class Alphabet:
    """A reader's classes, the blank first."""

    def __init__(self, characters: Sequence[str]) -> None:
        self.characters = characters
        self._indices = {character: index for index, character in enumerate(characters)}

    def index(self, character: str) -> int:
        """The character's class, or that of its plain form (2 for ²), or the one for what the reader does not know."""
        forms = character, unicodedata.normalize("NFKC", character), FOREIGN
        return next((self._indices[form] for form in forms if form in self._indices), BLANK)


OWN_ALPHABET = Alphabet(ALPHABET)


def is_east_asian(text: str) -> bool:
    return not text.isascii() and any(unicodedata.east_asian_width(sign) == "W" for sign in text)
