"""The path through a reader's frames that it and a language model together find likeliest."""

from math import inf
from typing import Any

import numpy as np

from inkstyle.handwriting.language import LanguageModel
from inkstyle.lines.strips import Floats
from inkstyle.ocr.alphabet import BLANK
from inkstyle.ocr.ctc import Frames, Reading

_LEAST_CHANCE = 0.001  # of a class in a frame, to be tried
_BEAM = 16
_BEHIND = 9.0  # in log probability, beyond which a path is dropped

_State = tuple[str, int]
"""The last characters, and the last frame's class. Paths that share them have the same future, so the best is kept."""
_Path = tuple[float, Any]
"""Its score, and its classes as a pair of the last one and the rest."""


def _choices(chances: Floats) -> list[list[tuple[int, float]]]:
    """Each frame's likely classes with their log probabilities, the likeliest first."""
    places, classes = np.nonzero(chances >= np.minimum(_LEAST_CHANCE, chances.max(1, keepdims=True)))
    gains = np.log(chances[places, classes])
    choices: list[list[tuple[int, float]]] = [[] for _ in chances]
    order = np.argsort(-gains, kind="stable")
    for place, index, gain in zip(places[order].tolist(), classes[order].tolist(), gains[order].tolist(), strict=True):
        choices[place].append((index, gain))
    return choices


def read_with(language: LanguageModel, frames: Frames) -> Reading:
    characters, step = frames.alphabet.characters, language.step
    beam: list[tuple[_State, _Path]] = [((" ", BLANK), (0.0, None))]
    for options in _choices(frames.probabilities):
        reached: dict[_State, _Path] = {}
        least = -inf
        for (history, last), (so_far, path) in beam:
            for index, gain in options:
                if (score := so_far + gain) < least:
                    break
                state = history, index
                if index != BLANK and index != last:
                    longer, added = step(history + characters[index])
                    state, score = (longer, index), score + added
                if state not in reached or reached[state][0] < score:
                    reached[state] = score, (index, path)
                    if score - _BEHIND > least:
                        least = score - _BEHIND
        beam = sorted(reached.items(), key=lambda entry: -entry[1][0])[:_BEAM]

    _, (_, path) = max(beam, key=lambda entry: entry[1][0] + step(entry[0][0].removesuffix(" ") + " ")[1])
    chosen = []
    while path:
        index, path = path
        chosen.append(index)
    return frames.along(np.array(chosen[::-1]))
