"""The line model: the encoder under a linear head for each attribute, and one for the text."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from inkstyle.lines.strips import BASELINE, COLUMN, EM
from inkstyle.ocr.alphabet import ALPHABET, FRAME
from inkstyle.style.attributes import FLAGS, MEASURES
from inkstyle.training.recipe import EncoderRecipe
from inkstyle.training.taco.encoder import LineEncoder

_NOISE = 0.15  # ink that is only the paper's grain
_MEASURE_SCALE = 0.02  # the targets are hundredths, the features units


class Columns(NamedTuple):
    """For each column of each strip; `text` has two frames for each."""

    features: Tensor
    flags: Tensor
    measures: Tensor
    text: Tensor
    font: Tensor


class FontHead(nn.Module):
    """A font is a direction in an embedding. Its score is the cosine to it, plus how common the font is."""

    SHARPNESS = 24.0

    def __init__(self, width: int, embedding: int, fonts: int) -> None:
        super().__init__()
        self.embed = nn.Linear(width, embedding)
        self.prototypes = nn.Parameter(0.1 * torch.randn(fonts, embedding))
        self.prior = nn.Parameter(torch.zeros(fonts), requires_grad=False)

    def forward(self, embedding: Tensor) -> Tensor:
        cosines = functional.normalize(embedding, dim=-1) @ functional.normalize(self.prototypes).T
        return self.SHARPNESS * cosines.float() + self.prior


class LineModel(nn.Module):
    def __init__(self, recipe: EncoderRecipe, fonts: int) -> None:
        super().__init__()
        self.encoder = LineEncoder(recipe)
        self.flags = nn.Linear(recipe.width, len(FLAGS))
        self.measures = nn.Linear(recipe.width, len(MEASURES))
        self.text = nn.Linear(recipe.width, COLUMN // FRAME * len(ALPHABET))
        self.font = FontHead(recipe.width + recipe.details, recipe.embedding, fonts)
        nn.init.constant_(self.flags.bias, -3)

    def forward(self, ink: Tensor) -> Columns:
        features, details = self.encoder.with_details(ink)
        text = self.text(features).reshape(ink.shape[0], -1, len(ALPHABET))
        font = self.font.embed(torch.cat([features, details], dim=-1))
        return Columns(features, self.flags(features), _MEASURE_SCALE * self.measures(features).float(), text, font)


class Inference(nn.Module):
    """The line model as reading uses it: ink in, columns (see `style.attributes`) and text probabilities out."""

    def __init__(self, model: LineModel) -> None:
        super().__init__()
        self.model = model

    def columns(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        features, flags, measures, text, font = self.model(ink)
        band = ink[:, 0, int(BASELINE - 0.45 * EM) : int(BASELINE) - 2].clamp(min=_NOISE) - _NOISE
        edges = (band - functional.pad(band, (1, -1))).abs()
        strokes = functional.avg_pool1d(torch.stack([band.mean(1), edges.mean(1)], dim=1), COLUMN).transpose(1, 2)
        return torch.cat([flags, measures, strokes, font, features], dim=-1), text

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        columns, text = self.columns(ink)
        return columns, text.softmax(-1)
