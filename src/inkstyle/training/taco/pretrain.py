"""Contrastive pre-training: SimSiam on attribute views, with the paired-view scoring module."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from inkstyle.training import optimizers
from inkstyle.training.batches import join, mixed
from inkstyle.training.labels import UNKNOWN
from inkstyle.training.loop import Batch, Stage, fit
from inkstyle.training.pool import Pool, open_pools
from inkstyle.training.recipe import PretrainRecipe, Recipe
from inkstyle.training.taco.backbones import build_encoder, mean_of_used
from inkstyle.training.taco.losses import pair_scores, scored_cosine_loss, spread, uniformity_loss
from inkstyle.training.taco.segments import draw_views
from inkstyle.training.weight_files import load_part
from inkstyle.training.whole_batch import from_all_processes

_PROBE_SEGMENTS = 600


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden, bias=False), nn.BatchNorm1d(hidden), nn.ReLU(), nn.Linear(hidden, outputs)
    )


def nearest_neighbour_accuracy(features: Tensor, labels: Tensor) -> float:
    """How often a sample's nearest other sample has its label."""
    unit = functional.normalize(features - features.mean(0))
    return float((labels[(unit @ unit.T).fill_diagonal_(-2).argmax(1)] == labels).float().mean())


def represent(encoder: nn.Module, ink: Tensor, widths: Tensor) -> Tensor:
    return mean_of_used(encoder(ink), widths / ink.shape[-1])


class Contrast(nn.Module):
    """SimSiam's two heads, and the loss of an encoder on three views of each sample."""

    def __init__(self, width: int, recipe: PretrainRecipe) -> None:
        super().__init__()
        self.recipe, size = recipe, recipe.projection
        self.project = nn.Sequential(_mlp(width, size, size), nn.BatchNorm1d(size, affine=False))
        self.predict = _mlp(size, size // 4, size)

    def forward(self, encoder: nn.Module, views: Tensor, widths: Tensor) -> dict[str, Tensor]:
        z_i, z_j = (self.project(represent(encoder, views[:, view], widths[:, view])) for view in (0, 1))
        h_i, h_j = self.predict(z_i), self.predict(z_j)
        z_i, z_j, h_i, h_j = map(from_all_processes, (z_i, z_j, h_i, h_j))
        scores = z_i.new_full((len(z_i),), 1 / len(z_i), dtype=torch.float32)
        if self.recipe.scoring:
            with torch.no_grad():
                z_k = from_all_processes(self.project(represent(encoder, views[:, 2], widths[:, 2])))
            scores = pair_scores(z_i, h_j, z_k, self.recipe.temperature)
        cosine, divergence = scored_cosine_loss(z_i, z_j, h_i, h_j, scores), uniformity_loss(scores)
        loss = cosine + self.recipe.kl_weight * divergence
        return {"loss": loss, "cosine": cosine.detach(), "kl": divergence.detach(), "spread": spread(z_i)}


class Pretraining(Stage):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        self.encoder = build_encoder(recipe.encoder)
        self.contrast = Contrast(self.encoder.width, recipe.pretrain)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        losses: dict[str, Tensor] = self.contrast(self.encoder, batch["ink"], batch["widths"])
        return losses

    def figures(self) -> dict[str, float]:
        figures = {}
        for name in self.recipe.pretrain.validation:
            pool, rng = Pool(self.recipe.pool(name)), np.random.default_rng(0)
            views = join([draw_views(pool, _PROBE_SEGMENTS, rng, self.recipe.encoder.color)])
            batch = {key: value[views["font"] != UNKNOWN].to(self.device) for key, value in views.items()}
            features = represent(self.encoder, batch["ink"][:, 2], batch["widths"][:, 2])
            figures[f"{name}/font_knn"] = nearest_neighbour_accuracy(features, batch["font"])
        return figures

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, self.encoder, self.recipe.pretrain)


def pretrain(recipe: Recipe) -> None:
    settings = recipe.pretrain
    pools, shares = open_pools(recipe, settings)
    draws = [partial(draw_views, pool, color=recipe.encoder.color, tasks=settings.tasks) for pool in pools]
    sample = mixed(draws, shares, settings.batch)

    torch.manual_seed(settings.seed)
    stage = Pretraining(recipe)
    if settings.compile:
        stage.encoder.compile()
    fit(stage, sample, settings, recipe.checkpoint("pretrain"))


def start_encoder(encoder: nn.Module, recipe: Recipe, start_from: str) -> None:
    """Load pre-trained weights: the recipe's own for "pretrain", else a checkpoint's, or none for ""."""
    if start_from:
        load_part(encoder, recipe.checkpoint("pretrain") if start_from == "pretrain" else Path(start_from), "encoder")
