"""The exact words and styles of a born-digital PDF page."""

from inkstyle.pdf.glyphs import Glyph, read_glyphs
from inkstyle.pdf.words import read_lines

__all__ = ["Glyph", "read_glyphs", "read_lines"]
