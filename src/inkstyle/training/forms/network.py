"""The labeller: a ResNet with the attribute grid, and attention between the entities."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torchvision.models.resnet import BasicBlock, ResNet

from inkstyle.training.forms.form import ATTRIBUTES
from inkstyle.training.forms.funsd import LABELS
from inkstyle.training.forms.inputs import RELATIONS, TOKENS, TRAITS
from inkstyle.training.loop import Batch
from inkstyle.training.weight_files import load_state, read_weights, write_weights

WEIGHTS_FILE = "forms.safetensors"
EMBEDDING = 512  # of a word's attributes, as in the paper
_WIDTH, _RELATION_WIDTH, _HEADS, _LAYERS = 128, 32, 8, 3
_DROPOUT = 0.15


def coverage(boxes: Tensor, height: int, width: int) -> Tensor:
    """For each box, the share of each cell of a grid over the page that it covers."""

    def along(axis: int, count: int) -> Tensor:
        cells, (start, stop) = torch.arange(count, device=boxes.device), (count * boxes[:, axis::2, None]).unbind(1)
        return (torch.minimum(stop, cells + 1) - torch.maximum(start, cells)).clamp(min=0)

    return (along(1, height)[:, :, None] * along(0, width)[:, None]).flatten(1)


def _mean_in(boxes: Tensor, features: Tensor) -> Tensor:
    weights = coverage(boxes, *features.shape[2:])
    return weights / (weights.sum(1, keepdim=True) + 1e-3) @ features[0].flatten(1).T


class Looks(nn.Module):
    """How each entity looks, from the second and third stages of a ResNet-10."""

    def __init__(self, with_attributes: bool) -> None:
        super().__init__()
        resnet = ResNet(BasicBlock, [1, 1, 1, 1])
        stem = nn.Conv2d(1, resnet.bn1.num_features, 7, 2, 3, bias=False), resnet.bn1, resnet.relu, resnet.maxpool
        self.first_stages, self.third_stage = nn.Sequential(*stem, resnet.layer1, resnet.layer2), resnet.layer3
        second, third = resnet.layer3[0].conv1.in_channels, resnet.layer3[0].conv1.out_channels
        self.narrow = nn.Sequential(nn.Dropout(2 * _DROPOUT), nn.Linear(second + third, _WIDTH))
        # Painting is linear, so the embedding is brought to the stage's width before it, which is cheaper than after.
        self.embed = nn.Sequential(nn.Linear(ATTRIBUTES, EMBEDDING), nn.ReLU(), nn.Linear(EMBEDDING, second))
        self.with_attributes = with_attributes
        self.to(memory_format=torch.channels_last)

    def forward(self, batch: Batch) -> Tensor:
        second = self.first_stages(batch["ink"])
        if self.with_attributes:
            grid = self.embed(batch["attributes"]).T @ coverage(batch["word_boxes"], *second.shape[2:])
            second = second + grid.reshape(second.shape)
        pooled = [_mean_in(batch["boxes"], features) for features in (second, self.third_stage(second))]
        looks: Tensor = self.narrow(torch.cat(pooled, dim=1))
        return looks


class Neighbours(nn.Module):
    """Self-attention in which the way that two entities lie counts in the weights and in the values."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH))
        self.bias = nn.Linear(_RELATION_WIDTH, _HEADS)
        self.merge = nn.Sequential(nn.Linear(_WIDTH + _HEADS * _RELATION_WIDTH, _WIDTH), nn.Dropout(_DROPOUT))
        widen, narrow = nn.Linear(_WIDTH, 2 * _WIDTH), nn.Linear(2 * _WIDTH, _WIDTH)
        self.mix = nn.Sequential(nn.LayerNorm(_WIDTH), widen, nn.GELU(), narrow, nn.Dropout(_DROPOUT))

    def forward(self, entities: Tensor, relations: Tensor) -> Tensor:
        query, key, value = self.project(entities).unflatten(1, (3, _HEADS, -1)).unbind(1)
        logits = torch.einsum("ihd,jhd->ihj", query, key) / query.shape[-1] ** 0.5
        weights = (logits + 4 * self.bias(relations).transpose(1, 2)).softmax(-1)
        heard = torch.cat([torch.einsum("ihj,jhd->ihd", weights, value), weights @ relations], dim=-1)
        entities = entities + self.merge(heard.flatten(1))
        mixed: Tensor = entities + self.mix(entities)
        return mixed


class Labeller(nn.Module):
    def __init__(self, with_attributes: bool) -> None:
        super().__init__()
        self.looks = Looks(with_attributes)
        self.tokens = nn.EmbeddingBag(TOKENS, _WIDTH, mode="sum", padding_idx=0)
        nn.init.zeros_(self.tokens.weight)  # so that a token which training never saw says nothing
        self.traits = nn.Sequential(nn.Linear(TRAITS, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH))
        self.relate = nn.Sequential(
            nn.Linear(RELATIONS, 64), nn.ReLU(), nn.Linear(64, _RELATION_WIDTH), nn.LayerNorm(_RELATION_WIDTH)
        )
        self.layers = nn.ModuleList(Neighbours() for _ in range(_LAYERS))
        self.answer = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, len(LABELS) + 2 * _RELATION_WIDTH))
        self.link = nn.Sequential(nn.ReLU(), nn.Linear(_RELATION_WIDTH, 1))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Logits of each entity's label, and of a link from each entity to each other."""
        words = self.tokens(batch["tokens"]) / (1 + (batch["tokens"] > 0).sum(1, keepdim=True)).sqrt()
        entities, relations = self.looks(batch) + words + self.traits(batch["traits"]), self.relate(batch["relations"])
        for layer in self.layers:
            entities = layer(entities, relations)
        labels, sources, targets = self.answer(entities).split([len(LABELS), _RELATION_WIDTH, _RELATION_WIDTH], dim=1)
        return labels.float(), self.link(relations + sources[:, None] + targets)[..., 0].float()


def save_labeller(network: Labeller, folder: Path) -> None:
    write_weights(network.state_dict(), folder / WEIGHTS_FILE, with_attributes=network.looks.with_attributes)


def load_labeller(folder: Path) -> Labeller:
    state, with_attributes = read_weights(folder / WEIGHTS_FILE, "with_attributes", "form")
    load_state(network := Labeller(with_attributes), state, folder)
    return network.eval()
