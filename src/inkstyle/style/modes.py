"""A page has few sizes and colours, so measurements that nearly agree are one value."""

import numpy as np

from inkstyle.lines.strips import Floats


def settle(values: Floats, weights: Floats, radius: float) -> Floats:
    """Replace each row of `values` by the centre of its cluster. The densest clusters claim their members first."""
    cells, cell_of = np.unique(np.round(values * 4 / radius), axis=0, return_inverse=True)
    mass = np.bincount(cell_of, weights)
    centres = np.stack([np.bincount(cell_of, weights * axis) for axis in values.T], axis=1) / mass[:, None]
    free = np.ones(len(cells), bool)
    density = np.array([mass[abs(centres - centre).max(1) <= radius / 2].sum() for centre in centres])
    modes = []
    while free.any():
        near = free & (abs(centres - centres[np.argmax(density * free)]).max(1) <= radius)
        modes.append(np.average(centres[near], axis=0, weights=mass[near]))
        free &= ~near
    found = np.array(modes)
    settled = found[abs(centres[:, None] - found).max(2).argmin(1)]
    return np.asarray(settled[cell_of], np.float32)
