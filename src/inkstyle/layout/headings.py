"""Headings: short blocks that stand out from the page's body text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from inkstyle.document import MAX_LEVEL, Block
from inkstyle.layout.geometry import Piece, typical_em, weighted_median

LARGER = 1.12
"""Sizes within this ratio may be one size, measured twice."""
_SECTION_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[IVX]+(?=\.)|[A-Z](?=\.))\.? ")
_CAPTION = re.compile(r"(?:fig\.|figure|table) ?\d", re.IGNORECASE)


@dataclass(frozen=True)
class BodyText:
    """What most of a page's text is like."""

    em: float
    leading: float
    """From baseline to baseline, in ems."""
    bold: bool
    capitals: bool
    largest_em: float
    """Of the largest type in which much plain text is set. It is `em`, unless most of the page is small print."""

    @classmethod
    def of(cls, pieces: list[Piece], dpi: float) -> BodyText:
        if not pieces:
            return cls(em=11 * dpi / 72, leading=1.25, bold=False, capitals=False, largest_em=11 * dpi / 72)
        leadings = [(piece.baseline - piece.above.baseline) / piece.em for piece in pieces if piece.above]
        running = [piece for piece in pieces if piece.above]
        em = typical_em(running if len(running) >= 5 else pieces)  # small print in a table is not the body
        larger = [piece for piece in pieces if LARGER < piece.em / em < 1.5 and share([piece], "bold") < 0.5]
        much = len(larger) >= 6 and sum(len(piece.text) for piece in larger) > 0.1 * sum(
            len(each.text) for each in pieces
        )
        return cls(
            em=em,
            largest_em=typical_em(larger) if much and median(len(piece.text) for piece in larger) > 30 else em,
            leading=median(leadings) if leadings else 1.25,
            bold=share(pieces, "bold") > 0.6,
            capitals=sum(piece.text.isupper() for piece in pieces) > len(pieces) / 2,
        )


def share(pieces: list[Piece], flag: str) -> float:
    """The share of the letters whose style has `flag`."""
    words = [word for piece in pieces for word in piece.line.words]
    flagged = sum(len(word.text) for word in words if getattr(word.style, flag))
    return flagged / max(sum(len(word.text) for word in words), 1)


def is_caption(text: str) -> bool:
    return _CAPTION.match(text) is not None


def is_heading(pieces: list[Piece], body: BodyText, centered: bool) -> bool:
    text = " ".join(piece.text for piece in pieces)
    if len(pieces) > 4 or len(text) > 160 or sum(map(str.isalpha, text)) < 2 or is_caption(text):
        return False
    if share(pieces, "handwritten") > 0.5:  # a hand's size varies, and is seldom that of the print
        return False
    scale = typical_em(pieces) / body.em
    sentence = text.endswith((",", ";")) or (text.endswith(".") and len(text) > 50)
    if scale >= LARGER * (1 if share(pieces, "bold") > 0.5 else body.largest_em / body.em):
        return not sentence or scale >= 1.5
    if scale < 1 / LARGER or len(pieces) > 2 or sentence:
        return False
    if share(pieces, "bold") > 0.8 and not body.bold:
        return not text[0].islower()
    numbered = _SECTION_NUMBER.match(text) is not None
    capitals = (text.isupper() and not body.capitals) or share(pieces, "small_caps") > 0.8
    return not text.endswith(".") and (
        (capitals and (centered or numbered)) or (numbered and share(pieces, "italic") > 0.7)
    )


def type_size(block: Block) -> float:
    """That of most of the block's letters, in points if it is known."""
    sizes = [(word.style.size or word.box[3] - word.box[1], len(word.text)) for word in block.words]
    return weighted_median(sizes or [(0.0, 0)])


class Look(NamedTuple):
    """What decides a heading's level."""

    size: float
    depth: int
    """Of its number: 1 for "2.3"."""
    light: bool

    @classmethod
    def of(cls, block: Block) -> Look:
        number = _SECTION_NUMBER.match(block.lines[0].text)
        depth = number[1].count(".") if number else 0
        return cls(round(type_size(block), 1), depth, not block.words[-1].style.bold)


def levels_of(looks: Iterable[Look]) -> dict[Look, int]:
    """Rank by size, then by the depth of the number, then by weight."""
    ranks = {}
    largest = float("inf")
    for look in sorted(set(looks), reverse=True):
        if look.size * 1.07 < largest:
            largest = look.size
        ranks[look] = (-largest, look.depth, look.light)
    levels = {rank: level for level, rank in enumerate(sorted(set(ranks.values())), start=1)}
    return {look: min(levels[rank], MAX_LEVEL) for look, rank in ranks.items()}


def rank_headings(blocks: Iterable[Block]) -> None:
    """Set the level of each heading among `blocks`."""
    headings = [(Look.of(block), block) for block in blocks if block.kind == "heading"]
    levels = levels_of(look for look, _ in headings)
    for look, block in headings:
        block.level = levels[look]
