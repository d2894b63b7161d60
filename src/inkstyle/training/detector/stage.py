"""Training the line detector."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from inkstyle.errors import InputError
from inkstyle.training import optimizers
from inkstyle.training.batches import Arrays, join, share_out
from inkstyle.training.detector.network import CoreNetwork
from inkstyle.training.detector.tiles import EM_STEPS, SIDE, load_tiles
from inkstyle.training.labels import Rows
from inkstyle.training.loop import Batch, Stage, fit
from inkstyle.training.recipe import Recipe
from inkstyle.training.weight_files import load_state

_CROP = 224
_TURNS = (0.85, 0.05, 0.05, 0.05)  # how often a tile is turned by each number of quarters
_SKEWED = 0.25  # the share that is turned by any angle besides
_VALIDATION_TILES = 256
_LONE_WEIGHT = 6


def _skew(plane: np.ndarray, degrees: float, interpolation: int, fill: float) -> np.ndarray:
    turn = cv2.getRotationMatrix2D(((len(plane) - 1) / 2,) * 2, degrees, 1)
    return cv2.warpAffine(plane, turn, plane.shape, flags=interpolation, borderValue=[fill])


def _draw(tiles: Rows, rng: np.random.Generator) -> Arrays:
    tile, (x, y) = tiles[rng.integers(len(tiles))], 4 * rng.integers((SIDE - _CROP) // 4 + 1, size=2)
    quarters = rng.choice(4, p=_TURNS)
    grey, core, em = (
        np.rot90(tile[name][y // step :, x // step :][: _CROP // step, : _CROP // step], quarters).astype(np.float32)
        for name, step in (("grey", 1), ("core", 2), ("em", 4))
    )
    if rng.random() < _SKEWED:
        degrees = rng.uniform(-45, 45)
        grey = _skew(grey, degrees, cv2.INTER_LINEAR, float(np.median(grey[::8, ::8])))
        core, em = _skew(core, degrees, cv2.INTER_LINEAR, 0), _skew(em, degrees, cv2.INTER_NEAREST, 0)
    if rng.random() < 0.12:
        grey = 255 - grey
    if rng.random() < 0.35:
        contrast = rng.uniform(0.25, 1)
        grey = contrast * grey + rng.uniform(0, 255 * (1 - contrast))
    return {"grey": grey[None, None], "core": core[None, None] / 255, "log_em": em[None, None] / EM_STEPS}


class DetectorTraining(Stage):
    def __init__(self, recipe: Recipe, validation: dict[str, Rows]) -> None:
        super().__init__()
        self.recipe, self.validation = recipe, validation
        self.network = CoreNetwork().to(memory_format=torch.channels_last)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        logits, log_em = self.network(batch["grey"])
        sized, core, marked = batch["log_em"] > 0, batch["core"], logits.sigmoid()
        lone = functional.avg_pool2d(core, 7, 1, 3) < 0.25  # a lone digit has few pixels, but is a word like any other
        parts = {
            "core": 4 * functional.binary_cross_entropy_with_logits(logits, core, 1 + _LONE_WEIGHT * core * lone),
            "overlap": (marked - core).square().sum() / ((marked.square() + core.square()).sum() + 1),
            "log_em": 2 * ((log_em - batch["log_em"]).abs() * sized).sum() / (sized.sum() + 1),
        }
        return {"loss": torch.stack(list(parts.values())).sum()} | {name: part.detach() for name, part in parts.items()}

    def figures(self) -> dict[str, float]:
        figures: dict[str, float] = {}
        for name, tiles in self.validation.items():
            rng = np.random.default_rng(0)
            batch = join([_draw(tiles, rng) for _ in range(min(len(tiles), _VALIDATION_TILES))])
            losses = self.losses({key: value.to(self.device) for key, value in batch.items()})
            figures |= {f"{name}/{part}": float(loss) for part, loss in losses.items()}
        return figures

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, self.network, self.recipe.detector)


def _start(network: CoreNetwork, path: Path) -> None:
    try:
        load_state(network, load_file(path), path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: not the weights of a detector") from error


def train_detector(recipe: Recipe) -> None:
    settings = recipe.detector
    shares = settings.shares()
    pools = list(
        map(load_tiles, [recipe] * len(shares), settings.pools, share_out(settings.tiles, shares), strict=True)
    )
    counts = share_out(settings.batch, shares)

    def sample(rng: np.random.Generator) -> Batch:
        return join([_draw(tiles, rng) for tiles, count in zip(pools, counts, strict=True) for _ in range(count)])

    torch.manual_seed(settings.seed)
    stage = DetectorTraining(
        recipe, {name: load_tiles(recipe, name, _VALIDATION_TILES) for name in settings.validation}
    )
    if settings.start_from:
        _start(stage.network, Path(settings.start_from))
    fit(stage, sample, settings, recipe.checkpoint("detector"))
