"""Where the style changes inside a word."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inkstyle.document import is_right_to_left, is_wide
from inkstyle.lines.strips import COLUMN, Floats
from inkstyle.ocr.ctc import place
from inkstyle.ocr.words import Span
from inkstyle.style.attributes import FLAG_PART, FLAGS, OUTPUT
from inkstyle.style.columns import mean_between
from inkstyle.style.seen import SeenLine

# The evidence, in logits summed over characters, that a change of each flag must bring.
_SWITCH_COST = {"bold": 7.0, "italic": 7.0, "underline": 3.0, "strike": 3.0, "super": 0.8, "sub": 0.8}
_SWITCHING = [OUTPUT[name] for name in _SWITCH_COST]
_DOUBLES = {OUTPUT["underline"]: OUTPUT["double_underline"], OUTPUT["strike"]: OUTPUT["double_strike"]}
# A script is rare and often one narrow letter, whose columns the model shares out with its neighbour.
_LEAN = np.array([1.5 if name == "sub" else 0.5 if name == "super" else 0 for name in FLAGS], np.float32)
_SUREST = 6.0  # that one character counts for


@dataclass(frozen=True)
class Piece:
    """A part of a word, or all of it, with the logit of each flag."""

    span: Span
    flags: Floats


def best_states(logits: list[float], cost: float) -> list[bool]:
    """The on/off sequence with the most evidence, less `cost` for each change (Viterbi)."""
    off: tuple[float, list[bool]] = (0.0, [])
    on: tuple[float, list[bool]] = (0.0, [])
    for logit in logits:
        to_off, to_on = max(off, (on[0] - cost, on[1])), max(on, (off[0] - cost, off[1]))
        off, on = (to_off[0], [*to_off[1], False]), (to_on[0] + logit, [*to_on[1], True])
    return max(off, on)[1]


def split_words(line: SeenLine, spans: list[Span], flags: Iterator[Floats]) -> list[list[Piece]]:
    """`flags` are the page context's for each whole word. They hold for each flag that does not change inside it."""
    logits = line.columns[:, _SWITCHING] + _LEAN[_SWITCHING]
    seen = np.pad(np.stack([logits < -0.5, logits > 0.5], axis=1).cumsum(0), ((1, 0), (0, 0), (0, 0)))
    first, last = (
        ((np.array([(span.left, span.right) for span in spans]).T + 2) // COLUMN).astype(int).clip(0, len(logits))
    )
    mixed = (seen[last] > seen[first]).all(1).any(1).tolist()
    return [
        _split(line, span, own) if changes and len(span.text) > 1 and not line.hand_at(span) else [Piece(span, own)]
        for span, changes, own in zip(spans, mixed, flags, strict=False)
    ]


def _split(line: SeenLine, span: Span, flags: Floats) -> list[Piece]:
    order = -1 if is_right_to_left(span.text) else 1
    shown = span.text[::order]  # as the letters lie along the strip
    edges = place(shown, line.frames.reading, span.left, span.right)
    inset = np.diff(edges) / 5  # a column on the edge of a character sees its neighbour too
    letters = mean_between(line.columns[:, FLAG_PART], edges[:-1] + inset, edges[1:] - inset) + _LEAN
    low_or_wide = [sign in ".,;" or is_wide(sign) for sign in shown]  # such as 。, which looks lowered
    letters[np.ix_(low_or_wide, [OUTPUT["super"], OUTPUT["sub"]])] = -1
    states = {
        flag: np.array(best_states(letters[:, flag].clip(-_SUREST, _SUREST).tolist(), cost))
        for flag, cost in zip(_SWITCHING, _SWITCH_COST.values(), strict=True)
    }
    states = {flag: state for flag, state in states.items() if state.any() != state.all()}
    cuts = sorted({0, len(span.text)}.union(*(np.flatnonzero(np.diff(state)) + 1 for state in states.values())))
    pieces = []
    for start, stop in itertools.pairwise(cuts):
        own, seen = flags.copy(), letters[start:stop].mean(0)
        for flag, state in states.items():
            own[flag] = max(abs(seen[flag]), 0.1) * (1 if state[start] else -1)
            if flag in _DOUBLES:
                own[_DOUBLES[flag]] = seen[_DOUBLES[flag]]
        pieces.append(Piece(Span(shown[start:stop][::order], float(edges[start]), float(edges[stop])), own))
    return pieces[::order]
