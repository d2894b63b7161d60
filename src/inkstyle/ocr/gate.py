"""Which of our own reader's words to trust. Its raw probabilities are a poor judge, so a small network weighs them."""

import math

import numpy as np

from inkstyle.lines.strips import Floats
from inkstyle.ocr.alphabet import BLANK, FOREIGN
from inkstyle.ocr.ctc import Frames
from inkstyle.ocr.words import Span
from inkstyle.perceptron import Perceptron, sigmoid

_SIGNS = ".,;:'\"()-’“”"
_CONFUSED = "Il1|O0o"
_SMALL = 1e-4


def _doubt(probability: Floats) -> Floats:
    return np.asarray(np.log(probability + _SMALL) / 4 + 1, np.float32)


def _frame_doubts(frames: Frames) -> tuple[Floats, Floats]:
    """For each frame, the probability of a letter that the best path has nowhere near, and that of a space."""
    probabilities, space = frames.probabilities, frames.alphabet.index(" ")
    path = np.pad(probabilities.argmax(1), 1, constant_values=BLANK)
    near = np.sort(
        np.column_stack(
            [
                path[:-2],
                path[1:-1],
                path[2:],
                np.full((len(probabilities), 2), (BLANK, space)),
            ]
        ),
        axis=1,
    )
    expected = np.take_along_axis(probabilities, near, 1) * (np.diff(near, axis=1, prepend=-1) > 0)
    return (1 - expected.sum(1)).clip(0), probabilities[:, space]


def _spelling(text: str) -> list[float]:
    letters = text.strip(_SIGNS)
    return [
        math.log(len(text)),
        any(map(str.isdigit, text)),
        any(map(str.isalpha, text)),
        letters.isalpha() and (letters.islower() or letters.istitle()),
        letters.isupper(),
        not text.isascii(),
        any(not sign.isalnum() for sign in letters),
        sum(sign in _CONFUSED for sign in text) / len(text),
    ]


def line_facts(frames: Frames, spans: list[Span], em: float) -> Floats:
    """What speaks for and against each word that `frames` spell. `em` is in page pixels."""
    stray, space = _frame_doubts(frames)
    reading, edges = frames.reading, np.array([(span.left, span.right) for span in spans])
    starts, stops = np.searchsorted(reading.centres, edges).T.tolist()
    strays, spaces, unsure, rows = stray.tolist(), space.tolist(), (1 - reading.confidences).tolist(), []
    for span, start, stop in zip(spans, starts, stops, strict=True):
        first, last = max(int(span.left / frames.width), 0), int(span.right / frames.width) + 1
        letters, around = unsure[start:stop] or [1], strays[max(first - 2, 0) : last + 2] or [1]
        inside, before, after = (
            max(spaces[max(left, 0) : max(right, 0)], default=0)
            for left, right in ((first + 1, last - 2), (first - 3, first + 1), (last - 2, last + 2))
        )
        doubts = max(letters), sum(letters) / len(letters), max(around), sum(around), inside, 1 - min(before, after)
        rows.append([*doubts, *_spelling(span.text), 20 / em, len(spans) == 1])
    facts = np.array(rows, np.float32)
    facts[:, :6] = _doubt(facts[:, :6].clip(0))
    return np.column_stack([facts, np.full(len(facts), facts[:, 2].mean())])


def page_facts(lines: list[Floats], texts: list[str]) -> Floats:
    """Adds how hard the whole page is, and how surely the same word was read elsewhere on it."""
    facts = np.concatenate(lines)
    _, word, counts = np.unique([text.strip(_SIGNS).lower() for text in texts], return_inverse=True, return_counts=True)
    surest = np.full(len(counts), np.inf)
    np.minimum.at(surest, word, facts[:, 2])
    return np.column_stack([facts, np.full(len(facts), facts[:, 2].mean()), np.log(counts[word]), surest[word]]).astype(
        np.float32
    )


def risks_of(gate: Perceptron, facts: Floats, texts: list[str]) -> Floats:
    """The probability, for each word, that the general engine would change it."""
    return np.where([FOREIGN in text for text in texts], 1, sigmoid(gate(facts)[:, 0])).astype(np.float32)
