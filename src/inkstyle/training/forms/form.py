"""A form as the labeller takes it: its picture, its entities, and the attributes that we read from its words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import cv2
import numpy as np

from inkstyle.document import FontClass, Word
from inkstyle.lines.strips import Floats, Pixels, to_grey
from inkstyle.pages import PageImage
from inkstyle.reader import Reader
from inkstyle.training.forms.funsd import Entity

CANVAS = (384, 512)  # width and height
_FLAGS = ("bold", "italic", "underline", "strike", "small_caps", "handwritten")
_CLASSES = get_args(FontClass)
ATTRIBUTES = len(_FLAGS) + len(_CLASSES) + 3


@dataclass(frozen=True)
class Form:
    """Boxes are shares of the page's width and height."""

    canvas: Pixels
    entities: list[Entity]
    boxes: Floats
    word_boxes: Floats
    attributes: Floats
    text_height: Floats
    """Of the usual word, as shares of the page's width and height."""


def _chance(word: Word, flag: str) -> float:
    sureness = word.confidence.get(flag, 1.0)
    return sureness if getattr(word.style, flag) else 1 - sureness


def attributes_of(words: Sequence[Word]) -> Floats:
    """Size and font are taken beside the rest of the page, since a form's own house style says nothing."""
    usual = float(np.median([word.style.size for word in words if word.style.size] or [1]))
    fonts = Counter(word.style.font for word in words)
    rows = [
        [
            *(_chance(word, flag) for flag in _FLAGS),
            *(word.style.font_class == name for name in _CLASSES),
            2 * np.log((word.style.size or usual) / usual),
            fonts[word.style.font] / len(words),
            sum(bytes.fromhex(word.style.color[1:])) / 765,
        ]
        for word in words
    ]
    return np.array(rows, np.float32).reshape(-1, ATTRIBUTES)


def styled_words(reader: Reader, page: PageImage, entities: Sequence[Entity]) -> list[Word]:
    given = [(word.text, word.box) for entity in entities for word in entity.words or [entity] if word.text.strip()]
    return reader.read(page.pixels, words=given).words if given else []


def to_form(page: PageImage, entities: list[Entity], words: Sequence[Word]) -> Form:
    size = np.array([page.width, page.height], np.float32)
    boxes, word_boxes = (
        np.array([each.box for each in boxed], np.float32).reshape(-1, 4) for boxed in (entities, words)
    )
    measured = word_boxes if words else boxes
    height = max(float(np.median(measured[:, 3] - measured[:, 1])), 1)
    canvas = np.asarray(cv2.resize(to_grey(page.pixels), CANVAS, interpolation=cv2.INTER_AREA), np.uint8)
    whole = np.tile(size, 2)
    return Form(canvas, entities, boxes / whole, word_boxes / whole, attributes_of(words), height / size)
