"""Multi-head fine-tuning, and linear evaluation."""

import math
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inkstyle.errors import InputError, UsageError
from inkstyle.ocr.alphabet import BLANK
from inkstyle.style.attributes import FLAGS, MEASURES
from inkstyle.training import optimizers
from inkstyle.training.batches import join, mixed
from inkstyle.training.labels import UNKNOWN
from inkstyle.training.loop import Batch, Sampler, Stage, fit
from inkstyle.training.pool import Pool, open_pools
from inkstyle.training.recipe import Recipe
from inkstyle.training.taco import probes
from inkstyle.training.taco.font_list import font_shares, stage_fonts
from inkstyle.training.taco.heads import (
    PAPER_WEIGHTS,
    Words,
    class_loss,
    ctc_loss,
    flag_losses,
    measure_losses,
    passage_font_loss,
)
from inkstyle.training.taco.model import LineModel
from inkstyle.training.taco.stored import load_weights
from inkstyle.training.weight_files import load_checkpoint, load_part
from inkstyle.training.windows import Windows

_CTC_EVERY = 8  # CTC is slow on a CPU, so most windows learn from their known path alone
_VALIDATION_WINDOWS = 1024


def line_losses(model: LineModel, batch: Batch, ctc_every: int = _CTC_EVERY) -> dict[str, Tensor]:
    columns, words = model(batch["ink"]), Words(batch["word"], least_columns=3)
    return {
        "font": class_loss(model.font(words.mean(columns.font)), words.shared(batch["font"])[:, 0]),
        "passage_font": passage_font_loss(model.font, columns.font, batch["font"]),
        **dict(zip(FLAGS, flag_losses(columns.flags, batch["flags"]), strict=True)),
        **dict(zip(MEASURES, measure_losses(columns.measures, batch["measures"]), strict=True)),
        "text": class_loss(columns.text.flatten(0, 1), batch["frames"].flatten()),
        "ctc": ctc_loss(columns.text[::ctc_every], batch["frames"][::ctc_every]),
    }


class Finetuning(Stage):
    fonts: list[str]

    def __init__(self, recipe: Recipe, fonts: list[str]) -> None:
        super().__init__()
        if recipe.encoder.backbone != "compact" or recipe.encoder.color:
            raise UsageError("the line model needs the compact encoder in grey; `inkstyle train classify` takes any")
        self.recipe, self.fonts = recipe, fonts
        self.model = LineModel(recipe.encoder, len(fonts))
        self.model.encoder.requires_grad_(not recipe.finetune.linear)
        if strangers := recipe.finetune.weights.keys() - PAPER_WEIGHTS.keys():
            raise UsageError(f"no such loss: {', '.join(sorted(strangers))}")
        self.weights = PAPER_WEIGHTS | recipe.finetune.weights
        self.train()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.model.encoder.train(mode and not self.recipe.finetune.linear)
        return self

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        parts = line_losses(self.model, batch)
        loss = torch.stack([self.weights[name] * part for name, part in parts.items()]).sum()
        return {"loss": loss} | {
            name: parts[name].detach() for name in ("font", "passage_font", *FLAGS[:4], "log_em", "ctc")
        }

    def figures(self) -> dict[str, float]:
        return {
            f"{name}/{figure}": value
            for name in self.recipe.finetune.validation
            for figure, value in self._figures_on(Windows(Pool(self.recipe.pool(name)), self.fonts)).items()
        }

    def _figures_on(self, windows: Windows) -> dict[str, float]:
        rng, found = np.random.default_rng(0), []
        for _ in range(_VALIDATION_WINDOWS // 64):
            drawn = join([windows.draw(64, self.recipe.finetune.window, rng)])
            batch = {name: value.to(self.device) for name, value in drawn.items()}
            columns, words = self.model(batch["ink"]), Words(batch["word"], least_columns=3)
            letters = batch["frames"] > BLANK + 1
            said = columns.flags, columns.font, columns.measures, batch["measures"]
            labels = words.shared(batch["flags"]), words.shared(batch["font"])[:, 0]
            text = columns.text[letters][:, 1:].argmax(1) + 1 == batch["frames"][letters]
            found.append((*map(words.mean, said), *labels, text))
        flags, embeddings, measures, true_measures, true_flags, fonts, text = map(torch.cat, zip(*found, strict=True))
        return probes.flag_f1(flags, true_flags) | {
            "font": probes.accuracy(self.model.font(embeddings), fonts),
            "size": probes.size_accuracy(measures[:, 0], true_measures[:, 0]),
            "letters": float(text.float().mean()),
        }

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, self.model.encoder, self.recipe.finetune)


@torch.no_grad()
def place_prototypes(model: LineModel, new: list[int], sample: Sampler, batches_per_font: float = 0.4) -> None:
    """Start each new font where the model already embeds its text. From a random place, a rare one never arrives."""
    prototypes, rng = model.font.prototypes, np.random.default_rng(0)
    sums = torch.zeros_like(prototypes)
    for _ in range(math.ceil(len(new) * batches_per_font)):
        batch = sample(rng)
        known = batch["font"] != UNKNOWN
        sums.index_add_(0, batch["font"][known], model.eval()(batch["ink"]).font[known])
    seen = [row for row in new if sums[row].any()]
    prototypes[seen] = functional.normalize(sums[seen]) * prototypes[seen].norm(dim=1, keepdim=True)


def _start(model: LineModel, fonts: list[str], recipe: Recipe, sample: Sampler) -> None:
    source = recipe.finetune.start_from
    try:
        if source == "pretrain":
            load_part(model.encoder, recipe.checkpoint("pretrain"), "encoder")
        elif source:
            place_prototypes(model, load_weights(model, fonts, Path(source)), sample)
    except RuntimeError as error:
        raise InputError(f"{source}: these weights do not fit the recipe's encoder") from error


def load_finetuned(recipe: Recipe) -> tuple[LineModel, list[str]]:
    """The model in the recipe's checkpoint, and the fonts of its prototypes."""
    checkpoint = load_checkpoint(recipe.checkpoint("finetune"))
    stage = Finetuning(recipe, checkpoint["fonts"])
    load_part(stage.model, recipe.checkpoint("finetune"), "model")
    return stage.model.eval(), stage.fonts


def finetune(recipe: Recipe) -> None:
    settings = recipe.finetune
    pools, shares = open_pools(recipe, settings)
    checkpoint, common = recipe.checkpoint("finetune"), font_shares(pools, shares)
    fonts = stage_fonts(pools, shares, checkpoint)
    draw = mixed([partial(Windows(pool, fonts).draw, width=settings.window) for pool in pools], shares, settings.batch)

    def sample(rng: np.random.Generator) -> Batch:
        batch = draw(rng)
        batch["ink"] *= torch.from_numpy(rng.uniform(0.88, 1.12, (settings.batch, 1, 1, 1)).astype(np.float32))
        return batch

    torch.manual_seed(settings.seed)
    stage = Finetuning(recipe, fonts)
    if not checkpoint.exists():
        stage.model.font.prior.data = torch.tensor(list(common.values()), dtype=torch.float32).log()
        _start(stage.model, fonts, recipe, sample)
        stage.train()
    if settings.compile:
        stage.model.compile()
    fit(stage, sample, settings, checkpoint)
