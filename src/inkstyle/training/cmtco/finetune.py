"""The recogniser: ResNet29, a BiLSTM and a decoder, trained whole or on a frozen encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from inkstyle.lines.strips import Floats
from inkstyle.ocr.alphabet import BLANK, FOREIGN, Alphabet
from inkstyle.training import optimizers
from inkstyle.training.cmtco.decoders import DECODERS
from inkstyle.training.cmtco.recipe import HandRecipe
from inkstyle.training.cmtco.resnet29 import STRIDE, ResNet29
from inkstyle.training.cmtco.samples import Samples, open_pools, to_input
from inkstyle.training.cmtco.text_aug import AUGMENTATIONS
from inkstyle.training.loop import Batch, Stage, fit, load_checkpoint, load_part

_AT_ONCE = 32


def error_rates(said: Sequence[str], true: Sequence[str]) -> dict[str, float]:
    """Edits over all characters and over all words, and the share of samples without any."""
    pairs = list(zip(said, true, strict=True))
    in_characters = sum(Levenshtein.distance(*pair) for pair in pairs)
    in_words = sum(Levenshtein.distance(one.split(), other.split()) for one, other in pairs)
    return {
        "cer": in_characters / max(sum(map(len, true)), 1),
        "wer": in_words / max(sum(len(text.split()) for text in true), 1),
        "exact": sum(one == other for one, other in pairs) / len(pairs),
    }


def _padded(inks: list[Floats]) -> Batch:
    columns = pad_sequence([torch.from_numpy(ink.T) for ink in inks], batch_first=True)
    return {"ink": columns.mT[:, None], "lengths": torch.tensor([ink.shape[1] // STRIDE + 1 for ink in inks])}


class Recognition(Stage):
    def __init__(self, recipe: HandRecipe, characters: str) -> None:
        super().__init__()
        self.settings, self.alphabet = recipe.finetune, Alphabet(characters)
        self.validation = {name: Samples(recipe.pools[name]) for name in self.settings.validation}
        self.encoder = ResNet29(recipe.encoder.width_factor).requires_grad_(not self.settings.frozen)
        self.context = nn.LSTM(self.encoder.width, self.settings.hidden, 2, batch_first=True, bidirectional=True)
        self.decoder = DECODERS[self.settings.decoder](2 * self.settings.hidden, self.alphabet)
        self.train()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.encoder.train(mode and not self.settings.frozen)
        return self

    def _frames(self, ink: Tensor) -> Tensor:
        frames: Tensor = self.context(self.encoder(ink))[0]
        return frames

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        return {"loss": self.decoder.loss(self._frames(batch["ink"]), batch["lengths"], batch["targets"])}

    def read(self, samples: Samples) -> list[str]:
        said = []
        for start in range(0, len(samples), _AT_ONCE):
            batch = _padded([to_input(image, samples.are_lines) for image in samples.images[start : start + _AT_ONCE]])
            said += self.decoder.read(self._frames(batch["ink"].to(self.device)), batch["lengths"].to(self.device))
        return [text.strip() for text in said]

    def figures(self) -> dict[str, float]:
        return {
            f"{name}/{figure}": value
            for name, samples in self.validation.items()
            for figure, value in error_rates(self.read(samples), samples.texts).items()
        }

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["alphabet"] = self.alphabet.characters

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, nn.ModuleList([self.encoder, self.context]), self.settings)


def finetune(recipe: HandRecipe) -> None:
    settings, checkpoint = recipe.finetune, recipe.checkpoint("finetune")
    pools, chances = open_pools(recipe, settings)
    written = {character for pool in pools for text in pool.texts for character in text} - {"\0", FOREIGN}
    resumed = checkpoint.exists()
    torch.manual_seed(settings.seed)
    stage = Recognition(
        recipe, load_checkpoint(checkpoint)["alphabet"] if resumed else f"\0{FOREIGN}" + "".join(sorted(written))
    )
    if settings.start_from and not resumed:
        start = recipe.checkpoint("pretrain") if settings.start_from == "pretrain" else Path(settings.start_from)
        load_part(stage.encoder, start, "encoder")
    augment = AUGMENTATIONS[settings.augmentation]

    def sample(rng: np.random.Generator) -> Batch:
        """From one pool, since words and lines differ in width."""
        pool = pools[rng.choice(len(pools), p=chances)]
        chosen = pool.draw(settings.batch, rng)
        spelled = [torch.tensor(list(map(stage.alphabet.index, pool.texts[each])), dtype=torch.long) for each in chosen]
        batch = _padded([to_input(augment(pool.images[each], rng), pool.are_lines) for each in chosen])
        return batch | {"targets": pad_sequence(spelled, batch_first=True, padding_value=BLANK)}

    fit(stage, sample, settings, checkpoint)
