"""Which stretches of a page's lines are handwritten, and their words."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from inkstyle.handwriting.framing import FRAMED_HEIGHT
from inkstyle.handwriting.reader import HandReader
from inkstyle.lines.strips import COLUMN, EM, HEIGHT, MARGIN, WIDTH_STEP, Floats, Pixels, cut_strip, evened, to_grey
from inkstyle.ocr.ctc import Reading
from inkstyle.ocr.words import Span, own_words
from inkstyle.style.attributes import OUTPUT
from inkstyle.style.columns import LineNetwork, mean_between, run_strips
from inkstyle.style.runs import best_states
from inkstyle.style.seen import Hand, SeenLine

_SURE_LETTER, _SURE_PRINT = 0.9, -4.0  # a probability, and the line model's logit
_DOUBTFUL_SHARE = 0.23  # of a line's letters
_SUREST = 4.0  # that a step of the spotter counts for
_SWITCH_COST = 6.0  # in logits summed over steps
_LEAST_EVIDENCE = 2.0
_ONLY_IN_PRINT = [OUTPUT[name] for name in ("bold", "italic", "small_caps")]
_FEWEST_RULED, _RULED_SHARE = 3, 0.25  # of the handwritten stretches: with so many underlined, the paper is ruled
_FAINT, _CLEARLY = 60, 0.05  # grey levels, and a probability
_ZOOM = FRAMED_HEIGHT / HEIGHT


def _is_plain_print(line: SeenLine) -> bool:
    """Most lines are, and are spared the spotter's time."""
    flags, sure = line.at_letters("handwritten"), line.frames.reading.confidences
    return bool(len(flags) and flags.max() < _SURE_PRINT and np.mean(sure < _SURE_LETTER) < _DOUBTFUL_SHARE)


def _hands(line: SeenLine, logits: Floats) -> tuple[Hand, ...]:
    """A hand starts and stops only between words."""
    width, margin = line.strip.width, MARGIN * EM
    words = line.words or [Span("", 0, width)]
    lefts, rights = np.array([(word.left, word.right) for word in words]).T.clip(margin, max(width - margin, margin))
    evidence = mean_between(logits.clip(-_SUREST, _SUREST), lefts, rights)[:, 0] * (rights - lefts) / WIDTH_STEP
    states = best_states(evidence.tolist(), _SWITCH_COST)
    edges, hands = [0.0, *((lefts[1:] + rights[:-1]) / 2).tolist(), width], []
    for is_hand, members in groupby(range(len(words)), states.__getitem__):
        run = list(members)
        if is_hand and (total := float(evidence[run].sum())) > _LEAST_EVIDENCE:
            hands.append(Hand(edges[run[0]], edges[run[-1] + 1], total))
    return tuple(hands)


def spot_hands(spotter: LineNetwork, lines: list[SeenLine]) -> list[SeenLine]:
    def by_columns(ink: Floats) -> list[Floats]:
        return [spotter(ink)[0].repeat(WIDTH_STEP // COLUMN, axis=1)]

    asked = [index for index, line in enumerate(lines) if not _is_plain_print(line)]
    said = dict(zip(asked, run_strips(by_columns, [lines[index].ink for index in asked]), strict=True))
    hands = {index: found for index, (logits,) in said.items() if (found := _hands(lines[index], logits))}
    return [replace(line, hands=hands[index]) if index in hands else line for index, line in enumerate(lines)]


def mark_hands(flags: Floats, hands: list[Hand | None]) -> None:
    """Put the spotter's verdict into each word's logits.

    A hand's slant and weight are not italic and bold, and ruled paper is not underlining.
    """
    flags[:, OUTPUT["handwritten"]] = [
        min(hand.evidence / _LEAST_EVIDENCE, _SUREST) if hand else min(own, -1)
        for hand, own in zip(hands, flags[:, OUTPUT["handwritten"]].tolist(), strict=True)
    ]
    flags[np.ix_([hand is not None for hand in hands], _ONLY_IN_PRINT)] = -_SUREST
    underlined = {id(hand) for hand, row in zip(hands, flags, strict=True) if hand and row[OUTPUT["underline"]] > 0}
    if len(underlined) >= max(_FEWEST_RULED, _RULED_SHARE * len({id(hand) for hand in hands if hand})):
        flags[[hand is not None for hand in hands], OUTPUT["underline"]] = -_SUREST


def hand_images(page: Pixels, line: SeenLine) -> list[Pixels]:
    """Of each handwritten stretch, dark on light."""
    if not line.hands:
        return []
    pixels = to_grey(cut_strip(page, line.strip.course, _ZOOM).pixels)
    pixels = evened(pixels) if line.strip.course.shadowed else pixels
    pixels = 255 - pixels if line.contrast < 0 else pixels
    return [pixels[:, round(hand.left * _ZOOM) : round(hand.right * _ZOOM)] for hand in line.hands]


def _sureness(reading: Reading) -> float:
    return float(reading.confidences.sum()) / max(len(reading.text), 1)


def hand_words(reader: HandReader, page: Pixels, line: SeenLine) -> list[Span]:
    words = []
    for (left, right, _), pixels in zip(line.hands, hand_images(page, line), strict=True):
        reading, first = reader(pixels, _ZOOM), 0
        if abs(line.contrast) < _FAINT and _sureness(reader(pixels[:, ::-1].copy())) > _sureness(reading) + _CLEARLY:
            continue  # it shows through from the back
        for span in own_words(reading, round(right - left)):
            first = reading.text.index(span.text, first)
            sure = float(reading.confidences[first : (first := first + len(span.text))].min())
            words.append(Span(span.text, left + span.left, left + span.right, sure))
    return words
