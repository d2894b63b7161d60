"""CMT-Co's pre-training: MoCo v2 on two views of a word, and the shift of a character in one of them."""

from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from inkstyle.handwriting.framing import STRIDE, to_input
from inkstyle.lines.strips import Pixels
from inkstyle.training import optimizers
from inkstyle.training.cmtco.movement import move_character
from inkstyle.training.cmtco.recipe import HandRecipe, MocoRecipe
from inkstyle.training.cmtco.resnet29 import WORD_SIZE, ResNet29
from inkstyle.training.cmtco.samples import Samples, open_pools
from inkstyle.training.cmtco.text_aug import AUGMENTATIONS
from inkstyle.training.loop import Batch, Stage, fit
from inkstyle.training.taco.losses import spread
from inkstyle.training.whole_batch import from_all_processes

_WINDOWS = 5
_FARTHEST = WORD_SIZE[0]
_MOVEMENT_WIDTH = 32


def to_instances(frames: Tensor, mapping: str) -> Tensor:
    """Rows to contrast: each word's mean, the means of five windows of it, or each of its frames."""
    count = {"all": 1, "window": _WINDOWS, "frame": frames.shape[1]}[mapping]
    return functional.adaptive_avg_pool1d(frames.transpose(1, 2), count).transpose(1, 2).flatten(0, 1)


def info_nce(queries: Tensor, keys: Tensor, queue: Tensor, temperature: float) -> Tensor:
    """Each query is to pick its own key from among the batch's and the queue's. All are unit vectors.

    Batch statistics betray which batch a key is from. MoCo shuffles between GPUs; here the batch holds rivals too.
    """
    logits = (queries @ torch.cat([keys, queue]).T).float() / temperature
    return functional.cross_entropy(logits, torch.arange(len(queries), device=queries.device))


class MomentumContrast(Stage):
    queue: Tensor

    def __init__(self, recipe: HandRecipe) -> None:
        super().__init__()
        self.settings = settings = recipe.pretrain
        self.encoder = ResNet29(recipe.encoder.width_factor)
        width, frames = self.encoder.width, WORD_SIZE[0] // STRIDE + 1
        self.project = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, settings.projection))
        self.follower = deepcopy(nn.ModuleList([self.encoder, self.project])).requires_grad_(False)
        narrow, answer = nn.Linear(width, _MOVEMENT_WIDTH), nn.Linear(frames * _MOVEMENT_WIDTH, 2 * _FARTHEST + 1)
        self.shift = nn.Sequential(narrow, nn.ReLU(), nn.Flatten(), answer)
        self.register_buffer("queue", functional.normalize(torch.randn(settings.queue, settings.projection)))

    def _embed(self, project: nn.Module, frames: Tensor) -> Tensor:
        return functional.normalize(project(to_instances(frames, self.settings.instances)).float())

    @torch.no_grad()
    def _keys(self, ink: Tensor) -> Tensor:
        leading = nn.ModuleList([self.encoder, self.project]).parameters()
        for own, other in zip(self.follower.parameters(), leading, strict=True):
            own.lerp_(other, 1 - self.settings.momentum)
        encoder, project = self.follower
        return self._embed(project, encoder(ink))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        keys, frames = self._keys(batch["key"]), self.encoder(batch["query"])
        queries = self._embed(self.project, frames)
        contrast = info_nce(queries, keys, self.queue, self.settings.temperature)
        self.queue = torch.cat([from_all_processes(keys), self.queue])[: len(self.queue)]
        movement = functional.cross_entropy(self.shift(frames).float(), batch["shift"] + _FARTHEST)
        loss = contrast + self.settings.movement_weight * movement
        return {"loss": loss, "contrast": contrast.detach(), "movement": movement.detach(), "spread": spread(queries)}

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, self.encoder, self.settings)


def _word_of(pool: Samples, rng: np.random.Generator) -> Pixels:
    """From a line, a piece of a word's proportions."""
    image = pool.images[rng.integers(len(pool))]
    width = min(len(image) * WORD_SIZE[0] // WORD_SIZE[1], image.shape[1]) if pool.are_lines else image.shape[1]
    left = rng.integers(image.shape[1] - width + 1)
    return np.ascontiguousarray(image[:, left : left + width])


def draw_pairs(words: list[Pixels], settings: MocoRecipe, rng: np.random.Generator) -> Batch:
    """Only the query has a character moved, and after the augmentation, which would change the shift."""
    augment = AUGMENTATIONS[settings.augmentation]
    keys, queries = ([to_input(augment(word, rng), WORD_SIZE[0]) for word in words] for _ in range(2))
    moved = [move_character(query, rng) if settings.movement_weight else (query, 0) for query in queries]
    return {
        "key": torch.from_numpy(np.array(keys)[:, None]),
        "query": torch.from_numpy(np.array([query for query, _ in moved])[:, None]),
        "shift": torch.tensor([shift for _, shift in moved]),
    }


def pretrain(recipe: HandRecipe) -> None:
    settings = recipe.pretrain
    pools, chances = open_pools(recipe, settings)

    def sample(rng: np.random.Generator) -> Batch:
        words = [_word_of(pools[index], rng) for index in rng.choice(len(pools), settings.batch, p=chances)]
        return draw_pairs(words, settings, rng)

    torch.manual_seed(settings.seed)
    fit(MomentumContrast(recipe), sample, settings, recipe.checkpoint("pretrain"))
