"""Deformable DETR (Zhu et al., 2020) on the encoder's last three stages."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import DeformableDetrConfig
from transformers.models.deformable_detr import modeling_deformable_detr as detr

from inkstyle.errors import UsageError
from inkstyle.lines.strips import HEIGHT
from inkstyle.style.characters import WINDOW
from inkstyle.training.recipe import CharactersRecipe, EncoderRecipe
from inkstyle.training.taco.backbones import build_encoder
from inkstyle.training.taco.six_heads import SixHeads

_USUAL_SIZE = (11.0, 23.0)  # of a cell, in strip pixels
_SHIFT = 4.0  # strip pixels for each unit of the box head
_REACH = 64  # strip pixels over which a query's sampling points start out


class Detections(NamedTuple):
    """For each window and query; in training, for each decoder layer before those."""

    boxes: Tensor
    presence: Tensor
    attributes: Tensor


def _config(recipe: CharactersRecipe) -> DeformableDetrConfig:
    if recipe.width % recipe.heads:
        raise UsageError("characters.width must be a multiple of characters.heads")
    halves = {"attention_heads": recipe.heads, "n_points": recipe.points, "ffn_dim": 4 * recipe.width}
    config = DeformableDetrConfig.from_dict(
        {f"{half}_{name}": value for half in ("encoder", "decoder") for name, value in halves.items()}
        | {"encoder_layers": recipe.encoder_layers, "decoder_layers": recipe.decoder_layers, "d_model": recipe.width}
        | {"num_feature_levels": 3, "dropout": 0.0, "disable_custom_kernels": True}
    )
    return config


@torch.no_grad()
def _sample_along_the_line(attention: detr.DeformableDetrMultiscaleDeformableAttention) -> None:
    """The points start in a star, most of which would miss a map that is one row high."""
    offsets = attention.sampling_offsets.bias.view(attention.n_heads, attention.n_levels, attention.n_points, 2)
    spread = torch.linspace(-1, 1, attention.n_heads * attention.n_points) * attention.n_points
    offsets[..., 0], offsets[..., 1] = spread.view(attention.n_points, -1).T[:, None], 0


class CharacterNetwork(nn.Module):
    """Queries are anchored at even steps along the window, and start as the features there.

    `transformers` has the two halves. Its whole model would freeze the backbone, and scatter the queries at random.
    """

    anchors: Tensor

    def __init__(self, encoder: EncoderRecipe, recipe: CharactersRecipe, fonts: int) -> None:
        super().__init__()
        self.encoder, width = build_encoder(encoder), recipe.width
        with torch.no_grad():
            maps = self.encoder.eval().last_maps(torch.zeros(1, encoder.input_channels, HEIGHT, WINDOW))
        self.encoder.train()
        self.shapes = [(1, each.shape[3]) for each in maps]
        self.to_rows = nn.ModuleList(nn.Conv2d(each.shape[1], width, (each.shape[2], 1)) for each in maps)
        self.norm = nn.LayerNorm(width)
        self.levels = nn.Parameter(0.1 * torch.randn(len(maps), width))
        self.places = nn.Parameter(0.1 * torch.randn(recipe.queries, width))
        self.mixer = detr.DeformableDetrEncoder(_config(recipe))
        self.decoder = detr.DeformableDetrDecoder(_config(recipe))
        for module in self.modules():
            if isinstance(module, detr.DeformableDetrMultiscaleDeformableAttention):
                _sample_along_the_line(module)
        self.box = nn.Sequential(nn.Linear(width, width), nn.ReLU(), last := nn.Linear(width, 4))
        self.presence, self.heads = nn.Linear(width, 1), SixHeads(width, fonts)
        for weights in last.parameters():
            nn.init.zeros_(weights)
        anchors = torch.tensor([0, 0.5, _REACH / WINDOW, 1]).repeat(recipe.queries, 1)
        anchors[:, 0] = (torch.arange(recipe.queries) + 0.5) / recipe.queries
        self.register_buffer("anchors", anchors, persistent=False)

    def _decode(self, ink: Tensor) -> Tensor:
        maps = zip(self.to_rows, self.encoder.last_maps(ink), strict=True)
        tokens = self.norm(torch.cat([to_row(each)[:, :, 0] for to_row, each in maps], dim=2).transpose(1, 2).float())
        lengths = [length for _, length in self.shapes]
        levels = torch.cat([level.expand(length, -1) for level, length in zip(self.levels, lengths, strict=True)])
        layout = {
            "spatial_shapes": torch.tensor(self.shapes, device=ink.device),
            "spatial_shapes_list": self.shapes,
            "valid_ratios": tokens.new_ones(len(ink), len(lengths), 2),
        }
        memory = self.mixer(inputs_embeds=tokens, spatial_position_embeddings=levels, **layout).last_hidden_state
        rows = memory.transpose(1, 2).split(lengths, dim=2)
        queries = torch.stack([functional.interpolate(row, len(self.anchors), mode="linear") for row in rows]).mean(0)
        decoded: Tensor = self.decoder(
            inputs_embeds=queries.transpose(1, 2),
            encoder_hidden_states=memory,
            object_queries_position_embeddings=self.places,
            reference_points=self.anchors.expand(len(ink), -1, -1),
            **layout,
        ).intermediate_hidden_states
        return decoded.transpose(0, 1) if self.training else decoded[:, -1]

    def forward(self, ink: Tensor) -> Detections:
        decoded = self._decode(ink)
        shifts, sizes = self.box(decoded).float().chunk(2, dim=-1)
        centres = self.anchors[:, :2] * shifts.new_tensor([WINDOW, HEIGHT]) + _SHIFT * shifts
        halves = sizes.new_tensor(_USUAL_SIZE) * (sizes / 4).clamp(max=3).exp() / 2
        boxes = torch.cat([centres - halves, centres + halves], dim=-1)
        return Detections(boxes, self.presence(decoded)[..., 0].float(), self.heads(decoded))


class Exported(nn.Module):
    """As reading takes it: boxes, and the probabilities of a character, of each font and of each flag."""

    def __init__(self, network: CharacterNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        boxes, presence, attributes = self.network(ink)
        font, _, *flags = (part.softmax(-1) for part in self.network.heads.split(attributes))
        return boxes, presence.sigmoid(), font, torch.stack([flag[..., 1] for flag in flags], dim=-1)
