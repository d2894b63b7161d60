"""The licence that a font file names."""

import re

from fontTools.ttLib import TTFont

_COPYRIGHT, _LICENCE, _LICENCE_ADDRESS = 0, 13, 14
_PATTERNS = {
    "OFL-1.1": r"Open Font Licen|\bOFL\b",
    "Apache-2.0": r"Apache Licen|apache\.org/licenses",
    "GUST": r"GUST Font Licen",
    "LPPL": r"LaTeX Project Public|\bLPPL\b",
    "GPL": r"(?<!Lesser )General Public Licen|\bGPL\b",
    "Bitstream Vera": r"Bitstream.*Permission is hereby granted",
    "public domain": r"public domain",
}


def licence_of(font: TTFont) -> str | None:
    """A well-known licence's short name; None for any other."""
    text = " ".join(font["name"].getDebugName(entry) or "" for entry in (_LICENCE, _LICENCE_ADDRESS, _COPYRIGHT))
    return next((name for name, pattern in _PATTERNS.items() if re.search(pattern, text, re.I | re.S)), None)
