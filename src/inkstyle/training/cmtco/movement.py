"""The Character Movement Task. The appendix does not describe it: this is a reconstruction."""

import numpy as np
from numpy.typing import NDArray

from inkstyle.lines.strips import Floats

_BLEND = 0.7
_STRIP_SHARES = 0.15, 0.25  # of the word's width


def character_blocks(ink: Floats) -> list[NDArray[np.intp]]:
    """Runs of columns with more ink than a ruled line or a joining stroke leaves."""
    profile = (ink > (ink.min() + ink.max()) / 2).sum(0)
    profile -= profile.min()
    inked = np.flatnonzero(profile > 0.2 * profile.max())
    return [run for run in np.split(inked, np.flatnonzero(np.diff(inked) > 1) + 1) if run.size]


def move_character(ink: Floats, rng: np.random.Generator) -> tuple[Floats, int]:
    """A word with a strip of it blended onto another character, and the shift in pixels. A blank one has none."""
    blocks, width = character_blocks(ink), ink.shape[1]
    if len(blocks) == 1:
        blocks = [end for end in np.array_split(blocks[0], 3)[::2] if end.size]
    if len(blocks) < 2:
        return ink, 0
    source, target = (int(rng.choice(blocks[index])) for index in rng.choice(len(blocks), 2, replace=False))
    half = round(rng.uniform(*_STRIP_SHARES) * width / 2)
    offsets = np.arange(-min(half, source, target), min(half, width - source, width - target))
    moved = ink.copy()
    moved[:, target + offsets] += _BLEND * (ink[:, source + offsets] - ink[:, target + offsets])
    return moved, target - source
