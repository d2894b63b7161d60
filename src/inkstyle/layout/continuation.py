"""Paragraphs that go on in the next column or on the next page."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from inkstyle.document import Block
from inkstyle.layout.headings import LARGER, type_size
from inkstyle.layout.paragraphs import SENTENCE_ENDS

_CAPTION = re.compile(r"(?:Fig\.|Figure|Table) ?\d[\d.-]*[.:]? [A-Z]")
"""Unlike a sentence that starts "Figure 3 shows"."""


class Ending(NamedTuple):
    """How a paragraph ends."""

    size: float
    word: str
    full: bool
    """Whether its last line is as long as its others."""

    @classmethod
    def of(cls, block: Block) -> Ending:
        widths = [line.box[2] - line.box[0] for line in block.lines]
        full = widths[-1] > 0.8 * max(widths) and len(block.lines[-1].text) > (12 if len(widths) > 1 else 25)
        return cls(type_size(block), block.lines[-1].words[-1].text, full)

    def goes_on_in(self, block: Block) -> bool:
        if block.kind != "paragraph" or block.align in ("center", "right") or not self.full:
            return False
        small, large = sorted((self.size, type_size(block)))
        if large > LARGER * small:
            return False
        first = block.lines[0]
        if first.text[:1].islower():
            return True
        height = first.box[3] - first.box[1]
        flush = len(block.lines) > 1 and abs(first.box[0] - block.lines[1].box[0]) < 0.5 * height
        ended = self.word.rstrip("\"'”’»)]」0123456789").endswith(SENTENCE_ENDS)
        return not ended and (flush or self.word.endswith(("-", ",")))


def open_paragraph(blocks: Sequence[Block]) -> int | None:
    """Which of the blocks may go on after them: the last text, but for footnotes, captions, tables and pictures."""
    text = [index for index, block in enumerate(blocks) if not (block.table or _stands_aside(block))]
    if not text:
        return None
    last = text[-1]
    size = type_size(blocks[last])
    for index in reversed(text[-8:-1]):
        if blocks[index].column != blocks[last].column or blocks[index].kind == "heading":
            break
        if type_size(blocks[index]) > 1.1 * size:
            last = index
            break
    return last if blocks[last].kind in ("paragraph", "list_item") else None


def first_text(blocks: Sequence[Block]) -> int | None:
    """Which of the blocks may go on with what came before them."""
    plain = (index for index, block in enumerate(blocks) if not _stands_aside(block))
    return next(plain, None)


def _stands_aside(block: Block) -> bool:
    caption = block.kind == "paragraph" and _CAPTION.match(block.lines[0].text)
    return bool(block.is_furniture or block.picture or caption)


def link_columns(before: Sequence[Block], after: Sequence[Block]) -> None:
    end, start = open_paragraph(before), first_text(after)
    if end is not None and start is not None:
        after[start].continues = Ending.of(before[end]).goes_on_in(after[start])
