"""The masked attributes enhancement module (the paper's figure 4 and equation 2)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from inkstyle.training.layers import conv_block


def mask_patches(features: Tensor, patch: int, delta: float) -> Tensor:
    """Zero whole patches, other ones in each channel, at a rate drawn for each sample from U(0, delta)."""
    batch, channels, height, width = features.shape
    rate = torch.rand(batch, 1, 1, 1, device=features.device) * delta
    high = min(patch, height)
    kept = torch.rand(batch, channels, height // high, width // patch, device=features.device) >= rate
    return features * kept.repeat_interleave(high, 2).repeat_interleave(patch, 3)


def patch_attention(query: Tensor, key: Tensor, value: Tensor, patch: int, heads: int) -> Tensor:
    """Equation 2: self-attention whose tokens are patches, with the channels shared out among the heads."""
    batch, channels, height, width = query.shape
    high = min(patch, height)
    rows, columns, depth = height // high, width // patch, channels // heads

    def patchify(features: Tensor) -> Tensor:
        split = features.reshape(batch, heads, depth, rows, high, columns, patch)
        return split.permute(0, 1, 3, 5, 2, 4, 6).reshape(batch, heads, rows * columns, depth * high * patch)

    mixed = functional.scaled_dot_product_attention(patchify(query), patchify(key), patchify(value))
    split = mixed.reshape(batch, heads, rows, columns, depth, high, patch)
    return split.permute(0, 1, 4, 2, 5, 3, 6).reshape(batch, channels, height, width)


class Maem(nn.Module):
    """Mask, smooth with 1x1 blocks, attend over patches, and add the result to the features.

    The projections are narrow, as the paper's parameter count requires. Height and width must be
    multiples of `patch`, but a lower map gets lower patches. Nothing is masked at inference.
    """

    def __init__(self, channels: int, narrow: int, patch: int = 4, heads: int = 4, delta: float = 0.2) -> None:
        super().__init__()
        self.patch, self.heads, self.delta = patch, heads, delta
        self.query_key_value = conv_block(channels, 3 * narrow, 1)
        self.widen = nn.Conv2d(narrow, channels, 1, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        masked = mask_patches(features, self.patch, self.delta) if self.training else features
        query, key, value = self.query_key_value(masked).chunk(3, dim=1)
        enhanced: Tensor = features + self.widen(patch_attention(query, key, value, self.patch, self.heads))
        return enhanced
