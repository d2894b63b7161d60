"""Comparing words with their true labels."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from inkstyle.clones import known_name, name_key
from inkstyle.document import Style, Word

FLAGS = ("bold", "italic", "underline", "strike")
_BY_CHARACTER: dict[str, tuple[str, Callable[[Style], bool]]] = {  # the field that it depends on, and its test
    "superscript": ("script", lambda style: style.script == "super"),
    "subscript": ("script", lambda style: style.script == "sub"),
    "small_caps": ("small_caps", lambda style: style.small_caps),
    "highlight": ("background", lambda style: not _same_color(style.background, "#ffffff", 30)),
}
_COVER = 0.4  # of a true word that a found one must cover
_CALIBRATION_BINS = 15


@dataclass(frozen=True)
class Mistake:
    attribute: str
    word: Word
    true: object
    found: object


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def _same_color(true: str, found: str, tolerance: int = 40) -> bool:
    return all(abs(a - b) <= tolerance for a, b in zip(bytes.fromhex(true[1:]), bytes.fromhex(found[1:]), strict=True))


def _is_black(color: str) -> bool:
    return _same_color(color, "#000000", 80)


def _is_right(attribute: str, true: Style, found: Style) -> bool:
    match attribute:
        case "font":
            return name_key(known_name(true.font or "")) == name_key(found.font or "")
        case "size":
            return abs((found.size or 0) - (true.size or 0)) <= max(0.5, 0.04 * (true.size or 0))
        case "color":
            return _same_color(true.color, found.color) or (_is_black(true.color) and found.color == "#000000")
    return bool(getattr(true, attribute) == getattr(found, attribute))


def _pairs(truth: list[Word], found: list[Word]) -> Iterator[tuple[Word, Word | None]]:
    boxes = np.array([word.box for word in found], float).reshape(-1, 2, 2)
    areas = np.diff(boxes, axis=1).prod((1, 2))
    for word in truth:
        box = np.reshape(word.box, (2, 2))
        area = np.diff(box, axis=0).prod()
        shared = (np.minimum(boxes[:, 1], box[1]) - np.maximum(boxes[:, 0], box[0])).clip(0).prod(1)
        overlap = (shared >= _COVER * area) * shared / (areas + area - shared)
        yield word, found[overlap.argmax()] if overlap.any() else None


class Scores:
    """Tallies over any number of pages. A true field with confidence 0 is unknown, and is not scored."""

    def __init__(self, attributes: Iterable[str] = ()) -> None:
        """`attributes` are those of the user's own in which to find mistakes."""
        self.words, self._attributes = 0, tuple(attributes)
        self._detections: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
        self._shares: dict[str, list[bool]] = defaultdict(list)
        self._claims: dict[str, list[tuple[float, bool]]] = defaultdict(list)

    def add(self, truth: list[Word], found: list[Word]) -> list[Mistake]:
        """Tally one page, and return its mistakes. A word that was not found counts as plain and otherwise wrong."""
        mistakes: list[Mistake] = []
        for true, said in _pairs([word for word in truth if _letters(word.text)], found):
            self.words += 1
            mistakes += self._add_word(true, said or Word(text="", box=true.box))
        return mistakes

    def _add_word(self, true: Word, said: Word) -> Iterator[Mistake]:
        for name in (*FLAGS, "font", "size", "color", "text"):
            if not true.confidence.get(name, 1):
                continue
            if name == "text":
                wanted, found = (
                    _letters(word.text.lower() if true.style.small_caps else word.text) for word in (true, said)
                )
                right, values = wanted == found, (true.text, said.text)
            else:
                right, values = (
                    _is_right(name, true.style, said.style),
                    (getattr(true.style, name), getattr(said.style, name)),
                )
            if name in FLAGS:
                self._detections[name][getattr(true.style, name), getattr(said.style, name)] += 1
            else:
                group = {
                    "text": "struck" if true.style.strike else "text",
                    "color": "black" if _is_black(true.style.color) else "coloured",
                }
                self._shares[group.get(name, name)].append(right)
            if name in said.confidence:
                self._claims[name].append((said.confidence[name], right))
            if not right:
                yield Mistake(name, true, *values)
        for name in self._attributes:
            if (stated := true.attributes.get(name, False)) != said.attributes.get(name, False):
                yield Mistake(name, true, stated, not stated)
        if len(true.text) == len(said.text):
            self._add_characters(true, said)

    def _add_characters(self, true: Word, said: Word) -> None:
        pairs = list(zip(true.character_styles, said.character_styles, strict=False))
        for name, (field, test) in _BY_CHARACTER.items():
            if true.confidence.get(field, 1):
                self._detections[name].update((test(wanted), test(found)) for wanted, found in pairs)
        if len({run.style.strike for run in true.parts}) > 1 or len({run.style.strike for run in said.parts}) > 1:
            self._detections["strike_inside"].update((wanted.strike, found.strike) for wanted, found in pairs)

    def figures(self) -> dict[str, float]:
        """F1 for what is detected, the share that is right for the rest. What never occurs is left out."""
        figures = {
            name: 2 * count[True, True] / (2 * count[True, True] + count[True, False] + count[False, True])
            for name, count in self._detections.items()
            if count[True, True] + count[True, False]
        }
        if flags := [figures[name] for name in FLAGS if name in figures]:
            figures["mean"] = float(np.mean(flags))
        figures |= {name: float(np.mean(rights)) for name, rights in self._shares.items()}
        if colors := [figures.pop(name) for name in ("black", "coloured") if name in figures]:
            figures["color"] = float(np.mean(colors))
        order = (*FLAGS, "mean", "font", "size", "color", "text", "struck", *_BY_CHARACTER, "strike_inside")
        return {name: figures[name] for name in order if name in figures}

    def calibration_errors(self) -> dict[str, float]:
        """For each attribute: how far its confidence is, on average, from how often it is right."""
        errors = {}
        for name, claims in self._claims.items():
            confidence, right = np.array(claims).T
            gaps = np.bincount(
                (confidence * _CALIBRATION_BINS).astype(int).clip(max=_CALIBRATION_BINS - 1), confidence - right
            )
            errors[name] = float(abs(gaps).sum() / len(claims))
        return errors
