"""The characters that our own reader knows."""

import string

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
