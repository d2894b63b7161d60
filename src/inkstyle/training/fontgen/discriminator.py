"""TaCo's line encoder as DG-Font's discriminator, with one logit for each font."""

from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.optim.swa_utils import update_bn

from inkstyle.training.fontgen.glyphs import ZOOM
from inkstyle.training.recipe import EncoderRecipe
from inkstyle.training.taco.encoder import LineEncoder
from inkstyle.training.taco.stored import WEIGHTS_FILE, stored_encoder
from inkstyle.training.weight_files import load_part, load_state

TOGETHER = 4  # letters of one font, which it sees side by side as a word


def _as_strips(images: Tensor) -> Tensor:
    ink = functional.avg_pool2d(images, ZOOM) / 2 + 0.5
    return torch.unflatten(ink, 0, (-1, TOGETHER)).permute(0, 2, 3, 1, 4).flatten(3)


class Discriminator(nn.Module):
    def __init__(self, fonts: int) -> None:
        super().__init__()
        self.encoder = LineEncoder(EncoderRecipe())
        self.shared, self.by_font = nn.Linear(self.encoder.width, 1), nn.Embedding(fonts, self.encoder.width)
        nn.init.zeros_(self.by_font.weight)
        self.train()

    def start_from(self, weights: Path | None, examples: Tensor) -> None:
        """A model's folder or a pre-training's checkpoint. Random weights get their statistics from `examples`."""
        if weights is None:
            update_bn([_as_strips(examples)], self.encoder)
        elif weights.is_dir():
            load_state(self.encoder, stored_encoder(weights / WEIGHTS_FILE), weights)
        else:
            load_part(self.encoder, weights, "encoder")

    def train(self, mode: bool = True) -> Self:
        """Never with batch statistics, which would tell a batch of drawn letters from one of real letters."""
        return super().train(False)

    def forward(self, images: Tensor, fonts: Tensor) -> Tensor:
        """How real each group of `TOGETHER` images looks for its font, at each of its letters."""
        with sdpa_kernel(SDPBackend.MATH):  # the others have no second derivative, which the penalty needs
            columns = self.encoder(_as_strips(images))
        letters = functional.layer_norm(columns.unflatten(1, (TOGETHER, -1)).mean(2).float(), columns.shape[-1:])
        logits: Tensor = self.shared(letters)[..., 0] + torch.einsum("fld,fd->fl", letters, self.by_font(fonts))
        return logits.float()
