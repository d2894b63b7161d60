"""A small U-Net that marks the core of each line, and says how large its text is."""

from torch import Tensor, nn
from torch.nn import functional

from inkstyle.training.layers import Residual, conv_block

_USUAL_LOG_EM = 2.6


def _dilated(channels: int, dilation: tuple[int, int]) -> Residual:
    conv = nn.Conv2d(channels, channels, 3, padding=dilation, dilation=dilation, bias=False)
    return Residual(nn.Sequential(conv, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)))


class CoreNetwork(nn.Module):
    """Grey levels `(batch, 1, h, w)` to the core's logit at half that size and the log of the em at a quarter."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv_block(1, 16, 4, 2), conv_block(16, 32, 3, 2))
        self.middle = nn.Sequential(conv_block(32, 48, 3, 2), Residual(conv_block(48, 48, 3)))
        self.coarse = nn.Sequential(
            conv_block(48, 64, 3, 2), *(_dilated(64, step) for step in ((1, 1), (2, 2), (4, 4)))
        )
        self.from_coarse, self.from_middle = nn.Conv2d(64, 48, 1), nn.Conv2d(48, 32, 1)
        self.merge_middle, self.merge_fine = conv_block(48, 48, 3), conv_block(32, 32, 3)
        self.head = nn.Conv2d(32, 5, 1)

    def forward(self, grey: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine(grey / 128 - 1)
        middle = self.middle(fine)
        middle = self.merge_middle(
            middle + functional.interpolate(self.from_coarse(self.coarse(middle)), scale_factor=2)
        )
        fine = self.merge_fine(fine + functional.interpolate(self.from_middle(middle), scale_factor=2))
        core, log_em = self.head(fine).float().split([4, 1], dim=1)
        return functional.pixel_shuffle(core, 2) - 2, 0.2 * log_em + _USUAL_LOG_EM
