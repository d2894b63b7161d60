"""What follows a stage of the encoder: MAEM, or a module that the paper's Table 2 compares it with."""

from torch import nn

from inkstyle.training.recipe import EncoderRecipe
from inkstyle.training.taco.maem import Maem

_NARROW = 16  # channels of MAEM's projections, which gives ResNet-50 the paper's size


def attention_block(recipe: EncoderRecipe, channels: int) -> nn.Module:
    if recipe.attention == "maem":
        return Maem(channels, _NARROW, delta=recipe.delta)
    if recipe.attention == "none":
        return nn.Identity()
    from timm.layers.cbam import CbamModule  # timm is slow to import, and the shipped model trains without it
    from timm.layers.squeeze_excite import SEModule

    return {"se": SEModule, "cbam": CbamModule}[recipe.attention](channels, rd_ratio=1 / 16)  # type: ignore[no-any-return]
