"""Bold where the fonts tell more than the page context does: in old print, and in code among prose."""

import numpy as np

from inkstyle.lines.strips import Floats
from inkstyle.style.fonts import Named

# Revivals of metal type: the families that the model sees in books printed before about 1920.
_LETTERPRESS = ("Old Standard", "Theano", "IM FELL", "Libre Bodoni", "Libre Caslon", "GFS Didot", "GFS Bodoni")
_FEWEST_WORDS = 100
_DOUBTFUL = 4.0  # logits
_SOME, _MANY = 0.12, 0.24  # shares of doubtful words
_RAISED_BAR = 6.0
_SURE_FONT = 0.9


def bold_bar(logits: Floats, families: list[str]) -> float:
    """The logit that a page's words must pass to be bold.

    Metal type on soft paper is often halfway to a modern bold. Where much of such a page is in doubt, that is the
    type, and only what stands well clear of it is emphasis. On other pages doubtful words are as often truly bold.
    """
    if len(logits) < _FEWEST_WORDS or np.mean([family.startswith(_LETTERPRESS) for family in families]) < 0.5:
        return 0.0
    return float(np.interp(np.mean(abs(logits) < _DOUBTFUL), (_SOME, _MANY), (0, _RAISED_BAR)))


def _is_code(font: Named) -> bool:
    """Only surely, and in a common face: an unknown bold slab serif passes for some typewriter's."""
    return font.family.font_class == "mono" and font.family.popularity > 0 and font.chance > _SURE_FONT


def bold_beside_prose(logits: Floats, alone: Floats, fonts: list[Named]) -> Floats:
    """`logits` are the page context's, and `alone` those that each word has by itself.

    A typewriter face has even strokes, wider than those of the book face around it, so it gains nothing by comparison.
    """
    mono = np.array(list(map(_is_code, fonts)))
    return np.where(mono & (mono.mean() < 0.5), np.minimum(logits, alone), logits)
