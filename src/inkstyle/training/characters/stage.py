"""Training the character detector, and writing it for `inkstyle read --characters`."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from inkstyle.files import write_atomically
from inkstyle.lines.strips import HEIGHT
from inkstyle.style.characters import WINDOW
from inkstyle.training import optimizers
from inkstyle.training.batches import join, mixed
from inkstyle.training.characters.matching import assign, character_figures, detection_loss
from inkstyle.training.characters.network import CharacterNetwork, Exported
from inkstyle.training.characters.samples import CharacterWindows
from inkstyle.training.loop import Batch, Stage, fit
from inkstyle.training.onnx_files import check_parity, write_onnx
from inkstyle.training.pool import Pool, open_pools
from inkstyle.training.recipe import Recipe
from inkstyle.training.taco.font_list import stage_fonts
from inkstyle.training.taco.pretrain import start_encoder
from inkstyle.training.weight_files import load_checkpoint, load_part

_ATTRIBUTE_WEIGHT = 0.4
_AT_ONCE = 64


class CharacterTraining(Stage):
    fonts: list[str]

    def __init__(self, recipe: Recipe, fonts: list[str]) -> None:
        super().__init__()
        self.recipe, self.fonts = recipe, fonts
        self.network = CharacterNetwork(recipe.encoder, recipe.characters, len(fonts))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Every decoder layer is matched and judged, as in DETR."""
        totals = []
        for boxes, presence, attributes in zip(*self.network(batch["ink"]), strict=True):
            windows, queries, characters = assign(boxes, presence, batch)
            matched, truths = (windows, queries), (windows, characters)
            detection = detection_loss(presence, matched, boxes[matched], batch["boxes"][truths])
            named = self.network.heads.losses(attributes[matched], batch["labels"][truths])
            totals.append(detection + _ATTRIBUTE_WEIGHT * named["loss"])
        return {"loss": torch.stack(totals).mean(), "detection": detection.detach(), "font": named["font"]}

    def _detect(self, ink: Tensor) -> list[tuple[Tensor, Tensor]]:
        boxes, presence, attributes = (part.cpu() for part in self.network(ink.to(self.device)))
        fonts = self.network.heads.decide(attributes)[..., 0]
        return [(each[kept], named[kept]) for each, named, kept in zip(boxes, fonts, presence > 0, strict=True)]

    def figures(self) -> dict[str, float]:
        figures: dict[str, float] = {}
        for name in self.recipe.characters.validation:
            batch = scored_windows(self.recipe, name, self.fonts)
            found = (each for ink in torch.split(batch["ink"], _AT_ONCE) for each in self._detect(ink))
            figures |= {f"{name}/{figure}": value for figure, value in character_figures(found, batch).items()}
        return figures

    def configure_optimizers(self) -> Any:
        network = self.network
        hidden = torch.nn.ModuleList([network.encoder, network.to_rows, network.mixer, network.decoder])
        return optimizers.configure(self, hidden, self.recipe.characters)


def scored_windows(recipe: Recipe, pool: str, fonts: list[str]) -> Batch:
    """The same ones for every model."""
    windows = CharacterWindows(Pool(recipe.pool(pool)), fonts, recipe.encoder.color)
    return join([windows.draw(recipe.characters.scored, np.random.default_rng(0))])


def train_characters(recipe: Recipe) -> None:
    settings, checkpoint = recipe.characters, recipe.checkpoint("characters")
    pools, shares = open_pools(recipe, settings)
    fonts = stage_fonts(pools, shares, checkpoint)
    sample = mixed([CharacterWindows(pool, fonts, recipe.encoder.color).draw for pool in pools], shares, settings.batch)

    torch.manual_seed(settings.seed)
    stage = CharacterTraining(recipe, fonts)
    if not checkpoint.exists():
        start_encoder(stage.network.encoder, recipe, settings.start_from)
    fit(stage, sample, settings, checkpoint)


def export_characters(recipe: Recipe, path: Path) -> None:
    checkpoint = recipe.checkpoint("characters")
    fonts = load_checkpoint(checkpoint)["fonts"]
    network = CharacterNetwork(recipe.encoder, recipe.characters, len(fonts))
    load_part(network, checkpoint, "network")
    exported = Exported(network.to(memory_format=torch.contiguous_format))
    traced, other = torch.rand(2, 1, recipe.encoder.input_channels, HEIGHT, WINDOW)
    facts = {"characters": json.dumps({"fonts": fonts, "color": recipe.encoder.color})}
    with tempfile.TemporaryDirectory() as folder:
        write_onnx(exported, (traced,), None, written := Path(folder, path.name), facts)
        check_parity(exported, written, (other,))
        write_atomically(path, written.read_bytes())
