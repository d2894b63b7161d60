"""Training and exporting the spotter, which says for each stretch of a strip whether it is handwritten."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.export import Dim
from torch.nn import functional

from inkstyle.lines.strips import HEIGHT, WIDTH_STEP, Floats, to_grey, to_ink
from inkstyle.style.attributes import OUTPUT
from inkstyle.training import optimizers
from inkstyle.training.labels import UNKNOWN, words_of
from inkstyle.training.layers import conv_block
from inkstyle.training.loop import Batch, Stage, fit
from inkstyle.training.onnx_files import check_parity, write_onnx
from inkstyle.training.pool import Pool, open_pools
from inkstyle.training.recipe import Recipe
from inkstyle.training.weight_files import load_part, write_weights

_WINDOW, _VALIDATION_WINDOWS = 256, 600
_WIDTH = 96


class Spotter(nn.Module):
    """Maps ink `(batch, 1, HEIGHT, w)` to logits `(batch, w / WIDTH_STEP, 1)`."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv_block(1, 16, 5, 2), conv_block(16, 32, 3, 2), conv_block(32, 64, 3, 2), conv_block(64, _WIDTH, 3, 2)
        )
        self.along = nn.ModuleList(
            nn.Sequential(nn.Conv2d(_WIDTH, _WIDTH, (1, 3), 1, (0, reach), reach), nn.BatchNorm2d(_WIDTH), nn.ReLU())
            for reach in (1, 2)
        )
        self.verdict = nn.Conv2d(_WIDTH, 1, 1)
        self.to(memory_format=torch.channels_last)

    def forward(self, ink: Tensor) -> tuple[Tensor]:
        features = self.layers(ink).mean(2, keepdim=True)
        for layer in self.along:
            features = features + layer(features)
        return (self.verdict(features).flatten(1)[..., None],)


def _window(pool: Pool, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Ink, and a label for each step. Short lines are joined. Text without the label, as in real scans, is print."""
    inks, labels = [], list[Floats]()
    while sum(len(each) for each in labels) < _WINDOW:
        index = int(rng.integers(len(pool.lines)))
        pixels, characters = pool.line(index)
        label = np.full(pixels.shape[1], UNKNOWN, np.float32)
        for word in words_of(characters):
            left, right = int(max(word["box"][0, 0], 0)), int(max(word["box"][-1, 2], 0))
            label[left:right] = word["flags"][0, OUTPUT["handwritten"]] == 1
        start = rng.integers(max(len(label) - _WINDOW, 0) + 1)
        inks.append(to_ink(to_grey(pixels)[:, start : start + _WINDOW], *pool.lines[index][["paper", "contrast"]]))
        labels.append(label[start : start + _WINDOW])
    return np.hstack(inks)[:, :_WINDOW], np.concatenate(labels)[WIDTH_STEP // 2 : _WINDOW : WIDTH_STEP]


def _batch(pools: list[Pool], rng: np.random.Generator) -> Batch:
    inks, labels = zip(*(_window(pool, rng) for pool in pools), strict=True)
    return {"ink": torch.from_numpy(np.array(inks)[:, None]), "labels": torch.from_numpy(np.array(labels))}


class Spotting(Stage):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe, self.network = recipe, Spotter()

    def _judge(self, batch: Batch) -> tuple[Tensor, Tensor]:
        logits, labels = self.network(batch["ink"].to(self.device))[0][..., 0].float(), batch["labels"].to(self.device)
        return logits[labels != UNKNOWN], labels[labels != UNKNOWN]

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        return {"loss": functional.binary_cross_entropy_with_logits(*self._judge(batch))}

    def figures(self) -> dict[str, float]:
        figures = {}
        for name in self.recipe.spotter.validation:
            pools = [Pool(self.recipe.pool(name))] * _VALIDATION_WINDOWS
            logits, labels = self._judge(_batch(pools, np.random.default_rng(0)))
            for figure, label in (("false", 0), ("missed", 1)):
                if (labels == label).any():
                    figures[f"{name}/{figure}"] = float(((logits[labels == label] > 0) != label).float().mean())
        return figures

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, nn.ModuleList([self.network.layers, self.network.along]), self.recipe.spotter)


def train_spotter(recipe: Recipe) -> None:
    settings = recipe.spotter
    pools, shares = open_pools(recipe, settings)
    chances = np.array(shares) / sum(shares)

    def sample(rng: np.random.Generator) -> Batch:
        batch = _batch([pools[index] for index in rng.choice(len(pools), settings.batch, p=chances)], rng)
        width = WIDTH_STEP * int(rng.integers(13, 20))  # each hand and font, wider and narrower
        batch["labels"] = functional.interpolate(batch["labels"][None], width // WIDTH_STEP, mode="nearest-exact")[0]
        return batch | {"ink": functional.interpolate(batch["ink"], (HEIGHT, width), mode="bilinear")}

    torch.manual_seed(settings.seed)
    fit(Spotting(recipe), sample, settings, recipe.checkpoint("spotter"))


def export_spotter(recipe: Recipe, path: Path) -> None:
    network = Spotter()
    load_part(network, recipe.checkpoint("spotter"), "network")
    network.to(memory_format=torch.contiguous_format)
    write_onnx(network, (torch.rand(1, 1, HEIGHT, 64),), ({3: WIDTH_STEP * Dim("steps")},), path)
    check_parity(network, path, (torch.rand(1, 1, HEIGHT, 11 * WIDTH_STEP),))
    write_weights(network.state_dict(), path.with_suffix(".safetensors"))
