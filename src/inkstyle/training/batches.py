"""Joining what several sources draw into batches."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from inkstyle.training.loop import Batch, Sampler

Arrays = dict[str, NDArray[Any]]


def join(parts: list[Arrays]) -> Batch:
    return {name: torch.from_numpy(np.concatenate([part[name] for part in parts])) for name in parts[0]}


def share_out(count: int, shares: list[float]) -> list[int]:
    """Whole numbers in the proportions of `shares` that add up to `count`."""
    return np.diff(np.round(np.cumsum([0, *shares]) / sum(shares) * count)).astype(int).tolist()  # type: ignore[no-any-return]


def mixed(draws: Sequence[Callable[..., Arrays]], shares: list[float], batch: int) -> Sampler:
    """Batches to which each source gives its share. A draw takes `count` and `rng`."""
    parts = list(zip(draws, share_out(batch, shares), strict=True))
    return lambda rng: join([draw(count=count, rng=rng) for draw, count in parts if count])
