"""One page as pixels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class PageImage:
    """A page as a viewer shows it."""

    number: int
    """From 1."""
    pixels: NDArray[np.uint8]
    """Height x width x RGB."""
    dpi: float | None
    """None where the file states no resolution that can be believed."""
    pixel_aspect: float = 1.0
    """Height over width of the file's own pixels, before they were made square: about 2 for a standard fax."""

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])
