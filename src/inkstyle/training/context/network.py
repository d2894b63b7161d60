"""A transformer whose attention knows which words are neighbours and which look alike."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from inkstyle.lines.strips import EM
from inkstyle.style.attributes import FLAG_PART, FLAGS, OUTPUT, STROKES
from inkstyle.training.recipe import EncoderRecipe

_WIDTH, _HEADS, _LAYERS, _RELATIONS = 96, 4, 2, 9


class Verdict(NamedTuple):
    """For each word."""

    flags: Tensor
    log_em: Tensor
    """In page pixels."""
    size_is_right: Tensor
    font: Tensor


class _Attention(nn.Module):
    """Weights from each pair's content and from its relations, to which each word gives its own importance."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key = nn.Linear(_WIDTH, 2 * heads * 16)
        self.importance = nn.Linear(_WIDTH, heads * _RELATIONS)
        nn.init.normal_(self.importance.bias, 0.3, 0.3)

    def forward(self, hidden: Tensor, relations: Tensor, absent: Tensor) -> Tensor:
        query, key = self.query_key(hidden).unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()
        importance = 4 * self.importance(hidden).unflatten(-1, (self.heads, -1))
        logits = query @ key.transpose(-1, -2) / 4 + (importance @ relations).transpose(1, 2)
        return torch.softmax(logits + absent, dim=-1)


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(_WIDTH), _Attention(_HEADS)
        self.value, self.merge = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.think = nn.Sequential(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.ReLU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )

    def forward(self, hidden: Tensor, relations: Tensor, absent: Tensor) -> Tensor:
        normed = self.norm(hidden)
        values = self.value(normed).unflatten(-1, (_HEADS, -1)).transpose(1, 2)
        hidden = hidden + self.merge((self.attention(normed, relations, absent) @ values).transpose(1, 2).flatten(2))
        thought: Tensor = hidden + self.think(hidden)
        return thought


def log_stem(words: Tensor) -> Tensor:
    """The width of each word's stems for its size, in logs and up to a constant."""
    ink, edges = (words[..., OUTPUT[name]].clamp(min=0.01) for name in STROKES)
    return ((ink / edges).log() - words[..., OUTPUT["log_em"]]).clamp(-0.5, 1.5)


def _differences(values: Tensor) -> Tensor:
    return (values[:, :, None] - values[:, None, :]).abs()


class PageContext(nn.Module):
    """Corrects each word's flags, and averages size and font over the words that it finds to share them.

    Takes each word's mean column, its `PLACES`, and 1 for each word that is no padding.
    """

    def __init__(self, encoder: EncoderRecipe) -> None:
        super().__init__()
        self.parts = [len(OUTPUT), encoder.embedding, encoder.width]
        self.features = nn.Sequential(nn.LayerNorm(encoder.width), nn.Dropout(0.1), nn.Linear(encoder.width, _WIDTH))
        self.summary = nn.Linear(3 * len(FLAGS) + 11, _WIDTH)
        self.blocks = nn.ModuleList(_Block() for _ in range(_LAYERS))
        self.norm, self.pooling = nn.LayerNorm(_WIDTH), _Attention(2)
        self.answer = nn.Linear(_WIDTH, 2 * len(FLAGS) + 2)
        nn.init.zeros_(self.answer.weight)
        nn.init.zeros_(self.answer.bias)

    def forward(self, words: Tensor, places: Tensor, present: Tensor) -> Verdict:
        outputs, embedding, features = torch.split(words, self.parts, dim=-1)
        flags, font = outputs[..., FLAG_PART], functional.normalize(embedding, dim=-1)
        left, right, y, log_scale, line, contrast = places.unbind(-1)
        log_em = log_scale + outputs[..., OUTPUT["log_em"]] + torch.tensor(EM).log()

        stem = 4 * log_stem(outputs)

        count = present.sum(1, keepdim=True)
        share = present / count
        usual = (share * log_em).sum(1, keepdim=True)
        across, down = _differences((left + right) / 2 / usual.exp()), _differences(y / usual.exp())
        same_line = (_differences(line) < 0.5).to(words.dtype)
        relations = [
            same_line,
            same_line * (-across / 4).exp(),
            (-down / 3 - across / 20).exp(),
            -5 * _differences(log_em).clamp(max=0.4),
            2 * font @ font.transpose(1, 2),
            -_differences(torch.tanh(flags[..., OUTPUT["bold"]] / 4)),
            -_differences(stem).clamp(max=3),
            (stem[:, None, :] - stem[:, :, None]).clamp(-2, 2),
            ((across + down) < 1e-3).to(words.dtype),
        ]
        facts = [
            3 * (log_em - usual),
            usual.expand_as(y) - 3,
            ((right - left).clamp(min=1).log() - log_em),
            count.clamp(max=100).log().expand_as(y) / 3,
            3 * outputs[..., OUTPUT["log_em"]],
            outputs[..., OUTPUT["log_strength"]],
            contrast.sign(),
            3 * (contrast.abs() - (share * contrast.abs()).sum(1, keepdim=True)),
            stem - 1,
            2 * (stem - (share * stem).sum(1, keepdim=True)),
            4 * outputs[..., OUTPUT["ink"]] - 1,
        ]
        standing_out = flags - (share[..., None] * flags).sum(1, keepdim=True)
        summary = torch.cat([torch.tanh(flags / 2), flags / 6, standing_out / 4, torch.stack(facts, dim=-1)], dim=-1)

        hidden = self.features(features) + self.summary(summary)
        related, absent = torch.stack(relations, dim=2), (present[:, None, None] - 1) * 1e4
        for block in self.blocks:
            hidden = block(hidden, related, absent)
        hidden = self.norm(hidden)
        sizes, fonts = self.pooling(hidden, related, absent).unbind(1)
        gain, shift, rest = self.answer(hidden).split([len(FLAGS), len(FLAGS), 2], dim=-1)
        resize, size_is_right = rest.unbind(-1)
        pooled_size = usual + (sizes @ (log_em - usual)[..., None])[..., 0] + 0.02 * resize
        return Verdict(flags * (1 + gain / 4) + shift, pooled_size, size_is_right + 2, fonts @ font)
