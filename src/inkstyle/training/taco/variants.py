"""The ideas of the three font recognisers that the paper's Table 4 compares with, for any encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from inkstyle.lines.strips import HEIGHT
from inkstyle.training.taco.backbones import Encoder

SQUEEZES = (5 / 6, 1.0, 7 / 6)
"""DeepFont (Wang et al., 2015) trains on widths between these, and averages its answers over them."""
AUTOENCODER_SHARE = 0.1  # of DeepFont's steps
_MESH, _MOST_DROPPED, _DROP_CHANCE = 5, 13, 0.5
_HIDDEN_PEAK = 0.5


def squeeze(ink: Tensor, ratio: float) -> Tensor:
    """The same canvas, with its text narrower or wider."""
    squeezed = functional.interpolate(ink, (ink.shape[2], round(ink.shape[3] * ratio)), mode="bilinear")
    return functional.pad(squeezed, (0, ink.shape[3] - squeezed.shape[3]))


class Autoencoder(nn.Module):
    """DeepFont learns its first layers by reconstructing the input, and then keeps them fixed."""

    def __init__(self, encoder: Encoder, example: Tensor) -> None:
        super().__init__()
        features, weights = encoder.eval().first_map(example), list(encoder.parameters())
        gradients = torch.autograd.grad(features.sum(), weights, allow_unused=True)
        self.first_layers = [weight for weight, found in zip(weights, gradients, strict=True) if found is not None]
        stride = HEIGHT // features.shape[2]
        self.decode = nn.ConvTranspose2d(features.shape[1], example.shape[1], 2 * stride, stride, stride // 2)
        encoder.train()

    def forward(self, features: Tensor, ink: Tensor) -> Tensor:
        return functional.mse_loss(self.decode(features).float(), ink)


def _equal_parts(profiles: Tensor) -> Tensor:
    """For each place along an axis, its number among `_MESH` parts that hold as much ink."""
    share = profiles.cumsum(1) / profiles.sum(1, keepdim=True).clamp(min=1e-6)
    return (share * _MESH).long().clamp(max=_MESH - 1)


def drop_regions(ink: Tensor) -> Tensor:
    """DropRegion (Huang et al., 2018): blank some cells of an elastic mesh, in half of the samples."""
    paper = ink.median(2, keepdim=True).values.median(3, keepdim=True).values
    strokes = (ink - paper).abs().sum(1)
    cells = _MESH * _equal_parts(strokes.sum(2))[:, :, None] + _equal_parts(strokes.sum(1))[:, None]
    counts = torch.randint(1, _MOST_DROPPED + 1, (len(ink), 1)) * (torch.rand(len(ink), 1) < _DROP_CHANCE)
    dropped = (torch.rand(len(ink), _MESH**2).argsort(1) < counts).to(ink.device)
    return torch.where(dropped.gather(1, cells.flatten(1)).view_as(cells)[:, None], paper, ink)


def hide_peaks(logits: Tensor) -> Tensor:
    """HENet (Chen et al., 2021): weaken each class's strongest column, so that the others must speak too."""
    return torch.where(logits == logits.amax(1, keepdim=True), _HIDDEN_PEAK * logits, logits)
