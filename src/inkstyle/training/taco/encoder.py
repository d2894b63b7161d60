"""The compact line encoder: a strip in, a feature column for every four pixels out."""

import torch
from torch import Tensor, nn

from inkstyle.training.layers import Residual, conv_block
from inkstyle.training.recipe import EncoderRecipe
from inkstyle.training.taco.attention import attention_block


def _along_the_line(width: int, dilation: int) -> Residual:
    conv = nn.Conv2d(width, width, (1, 3), padding=(0, dilation), dilation=(1, dilation), bias=False)
    return Residual(nn.Sequential(conv, nn.BatchNorm2d(width), nn.ReLU(inplace=True)))


class LineEncoder(nn.Module):
    """Three convolutional stages and MAEM see the letterforms; dilated convolutions add their neighbours.

    Maps `(batch, channels, 32, w)` to `(batch, w / 4, width)`, for any `w` that is a multiple of 16.
    """

    def __init__(self, recipe: EncoderRecipe) -> None:
        super().__init__()
        first, second, third = recipe.channels
        self.width = width = recipe.width
        self.stages = nn.Sequential(
            conv_block(recipe.input_channels, first, 6, 2),
            conv_block(first, second, 3, 2),
            Residual(conv_block(second, second, 3)),
            conv_block(second, third, 3, (2, 1)),
            Residual(conv_block(third, third, 3)),
            attention_block(recipe, third),
        )
        self.to_columns = nn.Sequential(
            nn.Conv2d(third, width, (4, 1), bias=False), nn.BatchNorm2d(width), nn.ReLU(inplace=True)
        )
        self.neighbours = nn.Sequential(*(_along_the_line(width, dilation) for dilation in recipe.dilations))
        self.details = nn.Sequential(
            nn.Conv2d(4 * third + width, recipe.details, 1, bias=False),
            nn.BatchNorm2d(recipe.details),
            nn.ReLU(inplace=True),
        )
        self.to(memory_format=torch.channels_last)

    def with_details(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        """The columns, and a wider layer for fonts: what tells one from another depends on the letter."""
        shapes = self.stages(strips)
        columns = self.neighbours(self.to_columns(shapes))
        details = self.details(torch.cat([*shapes.split(1, dim=2), columns], dim=1))
        return columns.squeeze(2).transpose(1, 2), details.squeeze(2).transpose(1, 2)

    def first_map(self, strips: Tensor) -> Tensor:
        shapes: Tensor = self.stages[0](strips)
        return shapes

    def last_maps(self, strips: Tensor) -> list[Tensor]:
        """What the last three stages give."""
        strokes = self.stages[:3](strips)
        shapes = self.stages[3:](strokes)
        return [strokes, shapes, self.neighbours(self.to_columns(shapes))]

    def forward(self, strips: Tensor) -> Tensor:
        columns: Tensor = self.neighbours(self.to_columns(self.stages(strips)))
        return columns.squeeze(2).transpose(1, 2)
