"""ResNet29, as in Table 1 of the paper's appendix."""

from collections import OrderedDict

import torch
from torch import Tensor, nn

from inkstyle.training.layers import conv_block

WORD_SIZE = (100, 32)  # width and height
_FEWEST = 16  # channels. A processor takes as long over fewer


class BasicBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(conv_block(inputs, outputs, 3), conv_block(outputs, outputs, 3)[:-1])
        nn.init.zeros_(self.branch.get_parameter("1.1.weight"))  # so that the network starts shallow
        self.shortcut = nn.Identity() if inputs == outputs else conv_block(inputs, outputs, 1)[:-1]

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(self.branch(features) + self.shortcut(features))


def _blocks(inputs: int, outputs: int, count: int) -> nn.Sequential:
    return nn.Sequential(*(BasicBlock(outputs if index else inputs, outputs) for index in range(count)))


class ResNet29(nn.Module):
    """Maps `(batch, 1, 32, w)` to `(batch, w / 4 + 1, width)`. `width_factor` scales every layer's channels."""

    def __init__(self, width_factor: float = 1.0) -> None:
        super().__init__()
        c32, c64, c128, c256, c512 = (max(round(2**power * width_factor), _FEWEST) for power in range(5, 10))
        self.width = c512
        last_but_one = nn.Conv2d(c512, c512, 2, (2, 1), (0, 1), bias=False)
        self.layers = nn.Sequential(
            OrderedDict(
                conv1=conv_block(1, c32, 3),
                conv2=conv_block(c32, c64, 3),
                maxpool1=nn.MaxPool2d(2),
                block1=_blocks(c64, c128, 1),
                conv3=conv_block(c128, c128, 3),
                maxpool2=nn.MaxPool2d(2),
                block2=_blocks(c128, c256, 2),
                conv4=conv_block(c256, c256, 3),
                maxpool3=nn.MaxPool2d(2, (2, 1), (0, 1)),
                block3=_blocks(c256, c512, 5),
                conv5=conv_block(c512, c512, 3),
                block4=_blocks(c512, c512, 3),
                conv6=nn.Sequential(last_but_one, nn.BatchNorm2d(c512), nn.ReLU(inplace=True)),
                conv7=conv_block(c512, c512, 2),
            )
        )
        self.to(memory_format=torch.channels_last)

    def forward(self, ink: Tensor) -> Tensor:
        frames: Tensor = self.layers(ink)
        return frames.squeeze(2).transpose(1, 2)
