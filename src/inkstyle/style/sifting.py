"""Of what the readers made of a page's lines: what is text, what is text that they cannot read, and what is none."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inkstyle.lines.strips import EM, MARGIN
from inkstyle.ocr.alphabet import ALPHABET, FOREIGN, is_east_asian
from inkstyle.ocr.words import Span
from inkstyle.style.seen import SeenLine
from inkstyle.style.words import WordedLine

_TINY, _LARGE = 0.5, 1.7  # beside the page's usual text
_SMALLEST_EM, _SMALL_EM = 8.0, 13.0  # pixels
_SHORT = 4  # letters
_LEAST_SURE, _LEAST_SURE_IF_ODD = 0.55, 0.93
_SURELY_WRITTEN = 8.0  # the spotter's evidence
_FAINT, _LEAST_SURE_IF_FAINT = 0.3, 0.8  # of the page's usual contrast
# A short line that no reader believes is a smudge or an ornament, unless much of the page is like it.
_LONGEST_SMUDGE, _MUCH = 20, 0.3
# Our reader takes the odd logo or worn word for another script. A page needs more than that to be said to hold one.
_FEWEST_FOREIGN_WORDS, _FEWEST_FOREIGN_LETTERS, _RARE = 4, 3, 0.02
_MOST_LETTERS = 0.7
_LOOK_ALIKE = 0.1  # the confidence in such a word


class Wording(NamedTuple):
    lines: list[WordedLine]
    unread: int
    """The number of words that no reader could read."""


def _is_cut_off(span: Span, width: int) -> bool:
    """A strip's margin can take in the edge of the next column."""
    return (span.left < 2 and span.right < MARGIN * EM - 2) or (
        span.right > width - 3 and span.left > width - MARGIN * EM + 2
    )


def _is_east_asian(spans: list[Span]) -> bool:
    return any(is_east_asian(span.text) for span in spans)


def _is_texture(line: SeenLine, spans: list[Span], usual_em: float, east_asian: bool) -> bool:
    """Photographs and drawings are full of things that look like a letter or two, but seldom at the text's size."""
    em, counts = line.strip.course.em, [len(span.text) or 1 for span in spans]
    sure = np.average([span.confidence or 0 for span in spans], weights=counts)
    if em < _TINY * usual_em and em < _SMALL_EM:
        return bool(em < _SMALLEST_EM or sum(counts) <= _SHORT or sure < _LEAST_SURE_IF_ODD)
    if sum(hand.evidence for hand in line.hands) > _SURELY_WRITTEN:  # a signature is short, large and hard to read
        return False
    is_odd = em > _LARGE * usual_em or (not east_asian and _is_east_asian(spans))
    return bool(
        sum(counts) <= 2 * _SHORT and sure < (_LEAST_SURE_IF_ODD if is_odd and sum(counts) <= _SHORT else _LEAST_SURE)
    )


def _shows_through(line: SeenLine, usual_contrast: float) -> bool:
    """The other side of the sheet is faint and, being mirrored, hard to read. Pale text on this side is only faint."""
    sure = line.frames.reading.letters_between(0, np.inf).confidences
    is_faint = abs(line.contrast) < _FAINT * usual_contrast and not line.hands  # pencil is both
    return is_faint and float(sure.sum()) < _LEAST_SURE_IF_FAINT * max(len(sure), 1)


def _length(span: Span) -> int:
    return len(span.if_foreign or span.text)


def _eludes_both(span: Span) -> bool:
    """Of a word that is only worn, the general engine still makes out most letters, and they are Latin."""
    return sum(sign in ALPHABET for sign in span.text) <= _MOST_LETTERS * _length(span)


def sift(lines: list[SeenLine], read: list[list[Span] | None]) -> Wording:
    """`read` has each line's words, or None where no reader believed in it."""
    letters = np.array([sum(sign.isalpha() or sign == FOREIGN for sign in line.frames.reading.text) for line in lines])
    if not letters.any() and not any(read):
        return Wording([], 0)
    ems = np.array([line.strip.course.em for line in lines])
    usual_em = float(np.quantile(ems, 0.5, weights=ems * (letters + 1), method="inverted_cdf"))
    contrasts = np.array([abs(line.contrast) for line in lines])
    usual_contrast = float(np.quantile(contrasts, 0.75, weights=letters + 1, method="inverted_cdf"))
    is_through = np.array([_shows_through(line, usual_contrast) for line in lines])
    letters, read = (
        letters * ~is_through,
        [None if through else own for through, own in zip(is_through, read, strict=True)],
    )
    lost = letters * np.array([spans is None for spans in read]) * (ems > _TINY * usual_em)
    shortest = _SHORT + 1 if lost.sum() > _MUCH * letters.sum() else _LONGEST_SMUDGE
    kept, east_asian = [], sum(_is_east_asian(spans or []) for spans in read) > _MUCH * len(lines)
    for line, spans, count in zip(lines, read, lost, strict=True):
        spans = [span for span in spans or () if not _is_cut_off(span, line.strip.width)]
        if count >= shortest:
            kept.append((line, [replace(word, text="", if_foreign=FOREIGN * len(word.text)) for word in line.words]))
        elif spans and not _is_texture(line, spans, usual_em, east_asian):
            kept.append((line, spans))

    words = [span for _, spans in kept for span in spans]
    suspects = [span for span in words if len(span.if_foreign or "") >= _FEWEST_FOREIGN_LETTERS]
    share = sum(map(_length, suspects)) / max(sum(map(_length, words)), 1)
    is_mostly = share > _MUCH and sum((span.if_foreign or "").count(FOREIGN) for span in suspects) > _SHORT
    is_foreign = is_mostly or (sum(map(_eludes_both, suspects)) >= _FEWEST_FOREIGN_WORDS and share > _RARE)

    def settled(span: Span) -> Span:
        if span.if_foreign is None:
            return span
        return (
            replace(span, text=span.if_foreign, confidence=0.0) if is_foreign else replace(span, confidence=_LOOK_ALIKE)
        )

    worded = [WordedLine(line, [span for span in map(settled, spans) if span.text]) for line, spans in kept]
    return Wording([line for line in worded if line.spans], is_foreign * sum(bool(span.if_foreign) for span in words))
