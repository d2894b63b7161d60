"""The encoder that a recipe names: the compact one, or any of timm's."""

from typing import Any

import torch
from torch import Tensor, nn

from inkstyle.errors import UsageError
from inkstyle.lines.strips import HEIGHT
from inkstyle.training.recipe import EncoderRecipe
from inkstyle.training.taco.attention import attention_block
from inkstyle.training.taco.encoder import LineEncoder
from inkstyle.training.taco.views import VIEW_WIDTH

_STAGES = 4  # a stem before them gets no attention


class _Attended(nn.Module):
    def __init__(self, stage: nn.Module, attention: nn.Module, channels_last: bool) -> None:
        super().__init__()
        self.stage, self.attention, self.axis = stage, attention, -1 if channels_last else 1

    def forward(self, *inputs: Any) -> Tensor:
        attended: Tensor = self.attention(self.stage(*inputs).movedim(self.axis, 1))
        return attended.movedim(1, self.axis)


class TimmEncoder(nn.Module):
    """A timm model from random weights, with the methods of `LineEncoder`."""

    def __init__(self, recipe: EncoderRecipe) -> None:
        import timm  # slow to import, and the shipped model trains without it

        super().__init__()
        if not timm.is_model(recipe.backbone):  # nor is a name that would be fetched from a hub
            raise UsageError(f"timm has no model named {recipe.backbone}")
        channels = recipe.input_channels
        fixed = getattr(timm.get_pretrained_cfg(recipe.backbone), "fixed_input_size", False)
        size: dict[str, Any] = {"img_size": (HEIGHT, VIEW_WIDTH)} if fixed else {}
        try:
            self.model: Any = timm.create_model(recipe.backbone, num_classes=0, in_chans=channels, **size)
            self._channels_last = getattr(self.model, "output_fmt", "NCHW") == "NHWC"
            if recipe.attention != "none":
                self._attend(recipe)
            with torch.no_grad():
                self.width: int = self.eval()(torch.zeros(1, channels, HEIGHT, VIEW_WIDTH)).shape[-1]
        except Exception as error:  # each model fails in its own way
            fault = f"{recipe.backbone} with attention = {recipe.attention!r} cannot take {HEIGHT}x{VIEW_WIDTH} pixels"
            raise UsageError(f"{fault} ({error})") from error
        self.train()

    def _attend(self, recipe: EncoderRecipe) -> None:
        for facts in list(self.model.feature_info)[-_STAGES:]:
            stage, attention = self.model.get_submodule(facts["module"]), attention_block(recipe, facts["num_chs"])
            self.model.set_submodule(facts["module"], _Attended(stage, attention, self._channels_last))

    def _maps(self, strips: Tensor, indices: int | list[int]) -> list[Tensor]:
        if not hasattr(self.model, "forward_intermediates"):
            raise UsageError("timm does not give the stages of this backbone")
        return list(self.model.forward_intermediates(strips, indices, stop_early=True, intermediates_only=True))

    def first_map(self, strips: Tensor) -> Tensor:
        return self._maps(strips, [0])[0]

    def last_maps(self, strips: Tensor) -> list[Tensor]:
        return self._maps(strips, 3)

    def forward(self, strips: Tensor) -> Tensor:
        features: Tensor = self.model.forward_features(strips)
        if features.ndim == 3:  # a transformer's tokens, which do not lie in a row
            return features.mean(1, keepdim=True)
        return features.mean(1) if self._channels_last else features.mean(2).transpose(1, 2)


Encoder = LineEncoder | TimmEncoder


def build_encoder(recipe: EncoderRecipe) -> Encoder:
    return LineEncoder(recipe) if recipe.backbone == "compact" else TimmEncoder(recipe)


def mean_of_used(columns: Tensor, shares: Tensor) -> Tensor:
    """The mean of each sample's columns, over the share of its width that is not padding."""
    used = torch.arange(columns.shape[1], device=columns.device) / columns.shape[1] < shares[:, None]
    return (columns * used[..., None]).sum(1) / used.sum(1, keepdim=True)
