"""Text that looks like a document's: common words of a language, among numbers, names and signs."""

import json
import unicodedata
from itertools import accumulate
from pathlib import Path
from random import Random

from inkstyle.ocr.alphabet import ALPHABET

WORDS = "words.json"
# fmt: off
LANGUAGES: dict[str, tuple[str, float]] = {
    "en": ("latin", 52), "fr": ("latin", 12), "de": ("latin", 7), "es": ("latin", 4), "it": ("latin", 3),
    "pt": ("latin", 2.5), "nl": ("latin", 1.5), "pl": ("latin", 1.5), "cs": ("latin", 1.2), "sv": ("latin", 1),
    "da": ("latin", 0.8), "tr": ("latin", 1), "hu": ("latin", 0.8), "ro": ("latin", 0.7),
    "ru": ("cyrillic", 3), "el": ("greek", 2), "zh": ("chinese", 4.5), "ja": ("chinese", 1),
}
_SHAPES = (  # 9 is any digit, A any capital, a any small letter, W any word
    "9", "9", "99", "99", "999", "1999", "2099", "9.9", "9.99", "99.9", "0.999", "9,999", "99,999.99", "99%", "9.9%",
    "$99", "$9,999", "€99", "£9.99", "9.9.9", "(9)", "(a)", "(AA)", "[99]", "99/99/2099", "99:99", "99–99", "-9.9",
    "999-9999", "§", "§99", "A.", "A.A.", "AAA", "AAAA", "AA-999", "A9", "a", "a.", "&", "–", "—", "-", "+", "=", "/",
    "W-W", "W-W", "W/W", "W_W", "W()", "W::W", "W<A>", "W.W", "W@W.com", "www.W.org", "https://W.com/W", "{", "}",
    "W’s", "W's", "l’W", "d'W", "W—W", "*", "#99", "99°", "II", "III", "IV", "I", "aaaa", "AaaAaa", "W[9];", "W=9",
)
# fmt: on
_QUOTES = ("()", "()", "()", "“”", "“”", '""', "‘’", "''", "«»", "[]", "„“")
_RARE = ALPHABET[65:]


def save_word_lists(folder: Path, size: int = 30_000) -> None:
    """Keep each language's commonest words beside the fonts, so that the generator needs nothing else."""
    from wordfreq import top_n_list

    lists = {code: [word for word in top_n_list(code, size) if word.isalpha()] for code in LANGUAGES}
    (folder / WORDS).write_text(json.dumps(lists, ensure_ascii=False), encoding="utf-8")


class Vocabulary:
    """Words of several languages, drawn a little more evenly than Zipf's law has it."""

    def __init__(self, folder: Path) -> None:
        self.words: dict[str, list[str]] = json.loads((folder / WORDS).read_text(encoding="utf-8"))
        self._odds = {
            code: list(accumulate((rank + 2) ** -0.9 for rank in range(len(words))))
            for code, words in self.words.items()
        }

    def word(self, language: str, rng: Random) -> str:
        word = rng.choices(self.words[language], cum_weights=self._odds[language])[0]
        return unicodedata.normalize("NFC", word)

    def figure(self, language: str, rng: Random, numeric: bool = False) -> str:
        """A number, code, address or sign."""
        if rng.random() < 0.06:
            return rng.choice(("", "", "9", "x")) + rng.choice(_RARE) + rng.choice(("", "", "0", "n"))
        pools = {"9": "0123456789", "A": "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "a": "abcdefghijklmnopqrstuvwxyz"}
        shape = rng.choice(_SHAPES[:28] if numeric else _SHAPES)
        language = language if LANGUAGES[language][0] == "latin" else "en"
        return "".join(self.word(language, rng) if sign == "W" else rng.choice(pools.get(sign, sign)) for sign in shape)

    def prose(self, language: str, count: int, case: str, figures: float, rng: Random) -> list[str]:
        """`count` words with their punctuation. `case` is `sentence`, `title` or `upper`."""
        if LANGUAGES[language][0] == "chinese":
            return [self._chinese(language, figures, rng) for _ in range(count)]
        words, opening = [], rng.random() < 0.7
        for _ in range(count):
            word = self.figure(language, rng) if rng.random() < figures else self.word(language, rng)
            if opening or case == "title" or rng.random() < 0.09:
                word = word[0].upper() + word[1:]
            if case == "upper" or rng.random() < 0.02:
                word = word.upper()
            if rng.random() < 0.04:
                before, after = tuple(rng.choice(_QUOTES))
                word = rng.choice((before + word + after, before + word, word + after))
            if rng.random() < 0.14:
                word += rng.choice(",,,,,,,,......;;::?!")
            opening = word[-1] in ".?!"
            words.append(word)
        return words

    def _chinese(self, language: str, figures: float, rng: Random) -> str:
        if rng.random() < figures:
            return self.figure(language, rng)
        return "".join(self.word(language, rng) for _ in range(rng.randint(1, 4))) + rng.choice(
            ("", "", "，", "。", "、")
        )
