"""The modulated deformable convolution (Zhu et al., 2019)."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Deformable(nn.Module):
    """Its offsets and masks come from a `guide`. It computes what torchvision's does, which is slow on a CPU."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1, guides: int | None = None) -> None:
        super().__init__()
        self.kernel, self.stride, self.padding = kernel, stride, (kernel - 1) // 2
        self.convolve = nn.Conv2d(inputs, outputs, kernel, bias=False)  # only its weight is used
        self.steer = nn.Conv2d(guides or inputs, 3 * kernel**2, kernel, stride, self.padding)
        for weight in self.steer.parameters():
            nn.init.zeros_(weight)

    def forward(self, features: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        """The result, and the offsets' mean length."""
        steering = self.steer(guide).float().unflatten(1, (3, self.kernel, self.kernel))
        (down, across, masks), (height, width) = steering.unbind(1), features.shape[2:]
        taps = torch.arange(self.kernel, device=features.device) - self.padding + 0.5
        rows, columns = (self.stride * torch.arange(count, device=features.device) for count in masks.shape[3:])
        x, y = across + (taps[:, None, None] + columns), down + (taps[:, None, None, None] + rows[:, None])
        grid = torch.stack([x * (2 / width) - 1, y * (2 / height) - 1], dim=-1).flatten(1, 3)
        sampled = functional.grid_sample(features.float(), grid, align_corners=False)
        weighted = (sampled * (2 * masks.sigmoid()).flatten(1, 3)[:, None]).reshape(len(grid), -1, x[0, 0, 0].numel())
        convolved = self.convolve.weight.flatten(1).expand(len(grid), -1, -1) @ weighted
        return convolved.unflatten(2, masks.shape[3:]), steering[:, :2].abs().mean()
