"""Contrastive pre-training: SimSiam on attribute views, with the paired-view scoring module."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from inkstyle.lines.strips import COLUMN
from inkstyle.training import optimizers
from inkstyle.training.labels import UNKNOWN
from inkstyle.training.loop import Batch, Stage, fit
from inkstyle.training.pool import Pool
from inkstyle.training.recipe import Recipe
from inkstyle.training.taco.encoder import LineEncoder
from inkstyle.training.taco.losses import pair_scores, scored_cosine_loss, spread, uniformity_loss
from inkstyle.training.taco.segments import draw_views
from inkstyle.training.windows import join, share_out

_PROBE_SEGMENTS = 600


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden, bias=False), nn.BatchNorm1d(hidden), nn.ReLU(), nn.Linear(hidden, outputs)
    )


def nearest_neighbour_accuracy(features: Tensor, labels: Tensor) -> float:
    """How often a sample's nearest other sample has its label."""
    unit = functional.normalize(features - features.mean(0))
    return float((labels[(unit @ unit.T).fill_diagonal_(-2).argmax(1)] == labels).float().mean())


class Pretraining(Stage):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe, size = recipe, recipe.pretrain.projection
        self.encoder = LineEncoder(recipe.encoder)
        self.project = nn.Sequential(_mlp(self.encoder.width, size, size), nn.BatchNorm1d(size, affine=False))
        self.predict = _mlp(size, size // 4, size)

    def represent(self, batch: Batch, view: int) -> Tensor:
        """The mean feature of a view's columns, without its padding."""
        columns = self.encoder(batch["ink"][:, view])
        used = torch.arange(columns.shape[1], device=columns.device) * COLUMN < batch["widths"][:, view, None]
        mean: Tensor = (columns * used[..., None]).sum(1) / used.sum(1, keepdim=True)
        return mean

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        z_i, z_j = (self.project(self.represent(batch, view)) for view in (0, 1))
        h_i, h_j = self.predict(z_i), self.predict(z_j)
        with torch.no_grad():
            z_k = self.project(self.represent(batch, 2))
        scores = pair_scores(z_i, h_j, z_k, self.recipe.pretrain.temperature)
        cosine, divergence = scored_cosine_loss(z_i, z_j, h_i, h_j, scores), uniformity_loss(scores)
        loss = cosine + self.recipe.pretrain.kl_weight * divergence
        return {"loss": loss, "cosine": cosine.detach(), "kl": divergence.detach(), "spread": spread(z_i)}

    def figures(self) -> dict[str, float]:
        figures = {}
        for name in self.recipe.pretrain.validation:
            views = join([draw_views(Pool(self.recipe.pool(name)), _PROBE_SEGMENTS, np.random.default_rng(0))])
            batch = {key: value[views["font"] != UNKNOWN].to(self.device) for key, value in views.items()}
            figures[f"{name}/font_knn"] = nearest_neighbour_accuracy(self.represent(batch, 2), batch["font"])
        return figures

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, self.encoder, self.recipe.pretrain)


def pretrain(recipe: Recipe) -> None:
    settings = recipe.pretrain
    pools = [Pool(recipe.pool(name)) for name in settings.pools]
    counts = share_out(settings.batch, list(settings.pools.values()))

    def sample(rng: np.random.Generator) -> Batch:
        return join([draw_views(pool, count, rng) for pool, count in zip(pools, counts, strict=True) if count])

    torch.manual_seed(settings.seed)
    stage = Pretraining(recipe)
    if settings.compile:
        stage.encoder.compile()
    fit(stage, sample, settings, recipe.checkpoint("pretrain"))
