"""The path through a reader's frames that it and a language model together find likeliest."""

from typing import Any

import numpy as np

from inkstyle.handwriting.language import ORDER, LanguageModel
from inkstyle.ocr.alphabet import BLANK
from inkstyle.ocr.ctc import Frames, Reading

_LEAST_CHANCE = 0.004  # of a class in a frame, to be tried. No alphabet of fewer than 250 leaves a frame without one
_BEAM = 12
_BEHIND = 7.0  # in log probability, beyond which a path is dropped

_State = tuple[str, int]
"""The last characters, and the last frame's class. Paths that share them have the same future, so the best is kept."""


def read_with(language: LanguageModel, frames: Frames) -> Reading:
    chances, characters, score_of = frames.probabilities, frames.alphabet.characters, language.score
    places, classes = np.nonzero(chances >= np.minimum(_LEAST_CHANCE, chances.max(1, keepdims=True)))
    choices: list[list[tuple[int, float]]] = [[] for _ in chances]
    for place, *choice in zip(
        places.tolist(), classes.tolist(), np.log(chances[places, classes]).tolist(), strict=True
    ):
        choices[place].append(tuple(choice))  # type: ignore[arg-type]

    beam: list[tuple[_State, tuple[float, Any]]] = [
        ((" ", BLANK), (0.0, None))
    ]  # a path is its last class and the rest
    for options in choices:
        reached: dict[_State, tuple[float, Any]] = {}
        for (history, last), (so_far, path) in beam:
            for index, gain in options:
                state, score = (history, index), so_far + gain
                if index != BLANK and index != last:
                    sequence = history + characters[index]
                    state, score = (sequence[1 - ORDER :], index), score + score_of(sequence)
                if state not in reached or reached[state][0] < score:
                    reached[state] = score, (index, path)
        beam = list(reached.items())
        if len(options) > 1:
            beam.sort(key=lambda entry: -entry[1][0])
            least = beam[0][1][0] - _BEHIND
            beam = [entry for entry in beam[:_BEAM] if entry[1][0] > least]

    _, (_, path) = max(beam, key=lambda entry: entry[1][0] + score_of(entry[0][0].removesuffix(" ") + " "))
    chosen = []
    while path:
        index, path = path
        chosen.append(index)
    return frames.along(np.array(chosen[::-1]))
