"""List markers, and how deeply items are nested."""

import re

from inkstyle.document import Block
from inkstyle.layout.geometry import Piece

SYMBOL_BULLETS = {"\uf0b7": "•", "\uf0a7": "▪", "\uf0d8": "➢", "\uf0fc": "✓", "\uf076": "❖"}
"""The private codes under which PDFs hold the bullets of Symbol and Wingdings."""
BULLETS = "•◦▪▫■□●○◆◇♦❖‣⁃∙►▶▸➢➤✓✔" + "".join(SYMBOL_BULLETS)
DASHES = "-–—*·"
"""Bullets that also occur in running text."""
RINGS = "o。°"
"""What a hollow bullet is read as. Word sets it as the letter."""
_COUNTER = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})"
_MARKER = re.compile(rf"[{BULLETS}]|(?:[{DASHES}]|\({_COUNTER}\)|\[\d{{1,3}}\]|(?:\d{{1,3}}\.)*{_COUNTER}[.)])(?= |$)")


def leading_marker(text: str) -> str | None:
    """The bullet or number with which `text` starts."""
    match = _MARKER.match(text)
    return match[0] if match else None


def marker_of(piece: Piece) -> str | None:
    return piece.bullet or leading_marker(piece.text)


def is_bullet(marker: str) -> bool:
    return marker in BULLETS or marker in DASHES or marker in RINGS


def unlist_initials(blocks: list[Block]) -> None:
    """The "M." of "M. Dupont" is no marker: a capital counts only as the first, or beside its neighbour."""
    markers = {block.marker for block in blocks}
    for block in blocks:
        if block.marker and re.fullmatch(r"[B-HJ-Z]\.", block.marker):
            neighbours = {f"{chr(ord(block.marker[0]) + step)}." for step in (-1, 1)} | {"IV.", "IX."}
            if not neighbours & markers:
                block.kind, block.marker, block.level = "paragraph", None, None


def nest_items(blocks: list[Block], first_lines: list[Piece]) -> None:
    """Set the level of the list items in one column, from how far their markers are indented."""
    indents: list[float] = []
    for block, piece in zip(blocks, first_lines, strict=True):
        tolerance = 0.8 * piece.em  # numbers may be set flush right
        if block.kind == "list_item":
            indents = [*(indent for indent in indents if indent < piece.left - tolerance), piece.left]
            block.level = len(indents)
        elif indents and piece.left < indents[0] + tolerance:
            indents = []
