"""Spelling a recognised word so that its style does not say the same thing twice."""

import unicodedata

import numpy as np

from inkstyle.document import Style
from inkstyle.lines.strips import BASELINE
from inkstyle.ocr.words import Span
from inkstyle.style.seen import SeenLine

_TALLER = 1.13  # a capital, beside small capitals


def _starts_with_capital(line: SeenLine, span: Span) -> bool:
    ink = line.ink[: int(BASELINE), max(int(span.left), 0) : int(span.right)] > 0.5
    heights = np.where(ink.any(0), BASELINE - ink.argmax(0), 0)
    first, *rest = (part.max(initial=0) for part in np.array_split(heights, len(span.text)))
    return bool(rest and first > _TALLER * np.median(rest))


def respell(line: SeenLine, span: Span, style: Style) -> str:
    """A raised ² is a 2 in superscript, and small capitals are small letters."""
    text = span.text if style.script == "normal" else unicodedata.normalize("NFKC", span.text)
    if style.small_caps and len(text) > 1:
        return text.capitalize() if _starts_with_capital(line, span) else text.lower()
    return text
