"""Training the recogniser on transcribed words and lines, whole or on a frozen encoder."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from inkstyle.errors import InputError
from inkstyle.evaluation.text import error_rates
from inkstyle.handwriting.framing import to_input
from inkstyle.ocr.alphabet import BLANK, FOREIGN
from inkstyle.training import optimizers
from inkstyle.training.cmtco.network import Recogniser, Shape, stored_recogniser, with_new_characters
from inkstyle.training.cmtco.recipe import HandRecipe, RecogniserRecipe
from inkstyle.training.cmtco.samples import Mixture, Sample, Samples, open_pools
from inkstyle.training.cmtco.text_aug import AUGMENTATIONS
from inkstyle.training.loop import Batch, Stage, fit
from inkstyle.training.weight_files import load_checkpoint, load_part, load_state

_AT_ONCE = 64


@torch.no_grad()
def read_samples(network: Recogniser, samples: Samples) -> list[str]:
    """By the best path, without a language model."""
    said, device = [""] * len(samples), next(network.parameters()).device
    for width in set(samples.widths.tolist()):
        alike = np.flatnonzero(samples.widths == width)
        for chosen in np.split(alike, range(_AT_ONCE, len(alike), _AT_ONCE)):
            ink = torch.from_numpy(np.array([to_input(samples.images[index], width) for index in chosen]))
            for index, text in zip(chosen, network.read(ink[:, None].to(device)), strict=True):
                said[index] = text
    return said


class Recognition(Stage):
    def __init__(self, network: Recogniser, settings: RecogniserRecipe, validation: dict[str, Samples]) -> None:
        super().__init__()
        self.network, self.settings, self.validation = network, settings, validation
        network.encoder.requires_grad_(not settings.frozen)
        self.train()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.network.encoder.train(mode and not self.settings.frozen)
        return self

    def batch_of(self, samples: list[Sample], width: int, rng: np.random.Generator) -> Batch:
        augment, alphabet = AUGMENTATIONS[self.settings.augmentation], self.network.alphabet
        spelled = [torch.tensor(list(map(alphabet.index, text)), dtype=torch.long) for _, text in samples]
        return {
            "ink": torch.from_numpy(np.array([to_input(augment(image, rng), width) for image, _ in samples])[:, None]),
            "targets": pad_sequence(spelled, batch_first=True, padding_value=BLANK),
        }

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        return self.network.losses(batch["ink"], batch["targets"])

    def figures(self) -> dict[str, float]:
        return {
            f"{name}/{figure}": value
            for name, samples in self.validation.items()
            for figure, value in error_rates(read_samples(self.network, samples), samples.texts).items()
        }

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["shape"] = asdict(self.network.shape)

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, nn.ModuleList([self.network.encoder, self.network.context]), self.settings)


def trained_recogniser(checkpoint: Path, dropout: float = 0.0) -> Recogniser:
    network = Recogniser(Shape(**load_checkpoint(checkpoint)["shape"]), dropout)
    load_part(network, checkpoint, "network")
    return network


@torch.no_grad()
def _take_encoder(encoder: nn.Module, checkpoint: Path) -> None:
    """Muon leaves kernels several times as large as new ones, which would learn that much more slowly."""
    blocks = (part for part in encoder.modules() if isinstance(part, nn.Sequential) and type(part[0]) is nn.Conv2d)
    pairs: list[Any] = [block[:2] for block in blocks]
    sizes = [convolution.weight.norm() for convolution, _ in pairs]
    load_part(encoder, checkpoint, "encoder")
    for (convolution, norm), size in zip(pairs, sizes, strict=True):
        factor = size / convolution.weight.norm()
        convolution.weight *= factor
        norm.running_mean *= factor
        norm.running_var *= factor**2


def starting_recogniser(recipe: HandRecipe, texts: Sequence[str]) -> Recogniser:
    """With every character of `texts` in its alphabet."""
    settings, state = recipe.finetune, None
    shape = Shape(f"\0{FOREIGN} ", recipe.encoder.width_factor, settings.hidden, settings.decoder)
    start = recipe.checkpoint("pretrain") if settings.start_from == "pretrain" else Path(settings.start_from)
    if settings.start_from and start.is_dir():
        shape, state = stored_recogniser(start)
    new = "".join(sorted(set("".join(texts)) - set(shape.characters)))
    torch.manual_seed(settings.seed)
    network = Recogniser(replace(shape, characters=shape.characters + new), settings.dropout)
    if state:
        load_state(network, with_new_characters(state, network, len(shape.characters)), start)
    elif settings.start_from:
        _take_encoder(network.encoder, start)
    return network


def train_recogniser(
    recipe: HandRecipe, mixture: Mixture, validation: dict[str, Samples], name: str = "finetune"
) -> Recogniser:
    settings, checkpoint = recipe.finetune, recipe.checkpoint(name)
    if checkpoint.exists():
        network = trained_recogniser(checkpoint, settings.dropout)
        wanted = Shape(network.shape.characters, recipe.encoder.width_factor, settings.hidden, settings.decoder)
        if network.shape != wanted and not (settings.start_from and Path(settings.start_from).is_dir()):
            raise InputError(f"{checkpoint}: these weights do not fit the recipe's model")
    else:
        network = starting_recogniser(recipe, [text for _, text in mixture.samples])
    stage = Recognition(network, settings, validation)
    fit(stage, lambda rng: stage.batch_of(*mixture.draw(settings.batch, rng), rng), settings, checkpoint)
    return network.eval()


def finetune(recipe: HandRecipe) -> None:
    validation = {name: Samples.of(recipe.pools[name]) for name in recipe.finetune.validation}
    train_recogniser(recipe, Mixture(*open_pools(recipe, recipe.finetune)), validation)
