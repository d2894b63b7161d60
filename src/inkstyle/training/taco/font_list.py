"""The fonts that a stage learns to tell apart."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from inkstyle.training.labels import UNKNOWN
from inkstyle.training.pool import Pool
from inkstyle.training.weight_files import load_checkpoint

_LEAST_FONT_SHARE = 2e-5  # a font seen less often than this gets no class


def font_shares(pools: list[Pool], shares: list[float]) -> dict[str, float]:
    """The fonts that get a class, commonest first, with their shares of the training text."""
    total: dict[str, float] = defaultdict(float)
    for pool, share in zip(pools, shares, strict=True):
        fonts = pool.characters["font"]
        for name, count in zip(
            pool.fonts, np.bincount(fonts[fonts != UNKNOWN], minlength=len(pool.fonts)), strict=True
        ):
            total[name] += count / len(fonts) * share / sum(shares)
    return {
        name: total[name] for name in sorted(total, key=lambda name: -total[name]) if total[name] >= _LEAST_FONT_SHARE
    }


def stage_fonts(pools: list[Pool], shares: list[float], checkpoint: Path) -> list[str]:
    """A resumed run keeps its checkpoint's, since the pools may have changed."""
    return list(load_checkpoint(checkpoint)["fonts"] if checkpoint.exists() else font_shares(pools, shares))
