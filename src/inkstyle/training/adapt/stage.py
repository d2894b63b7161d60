"""Training on the user's strips, while the shipped model holds the result to what it says of other text."""

from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inkstyle.runtime import WEIGHTS
from inkstyle.training import optimizers
from inkstyle.training.batches import join, mixed
from inkstyle.training.loop import Batch, Sampler, Stage, fit
from inkstyle.training.pool import Pool
from inkstyle.training.recipe import AdaptRecipe, EncoderRecipe, PretrainRecipe
from inkstyle.training.taco.finetune import line_losses, place_prototypes
from inkstyle.training.taco.font_list import font_shares
from inkstyle.training.taco.model import Columns, LineModel
from inkstyle.training.taco.pretrain import Contrast
from inkstyle.training.taco.segments import draw_views
from inkstyle.training.taco.stored import WEIGHTS_FILE, load_weights, stored_fonts
from inkstyle.training.taco.variants import squeeze
from inkstyle.training.windows import Windows

_WINDOW = 384
_WEIGHTS = {"font": 2, "passage_font": 2, "bold": 18, "italic": 7, "underline": 12, "strike": 8, "log_em": 20}
_WEIGHTS |= {"baseline": 8, "text": 3, "ctc": 40}  # any other counts 4
_STRETCHES = 0.8, 1.3  # of the general text, so that its few fonts stand for many


def drift(student: Columns, teacher: Columns) -> Tensor:
    """How far two models are apart. The page context reads the features, and the catalogue the font embedding."""

    def relative(own: Tensor, other: Tensor) -> Tensor:
        return functional.mse_loss(own.float(), other.float()) / other.float().var()

    text = functional.kl_div(student.text.float().log_softmax(-1), teacher.text.float().softmax(-1), reduction="none")
    flags = functional.smooth_l1_loss(student.flags.float().clamp(-8, 8), teacher.flags.float().clamp(-8, 8))
    sizes = functional.l1_loss(student.measures, teacher.measures)
    features = relative(student.features, teacher.features) + 2 * relative(student.font, teacher.font)
    return features + text.sum(-1).mean() + flags / 2 + 8 * sizes


class Adaptation(Stage):
    fonts: list[str]

    def __init__(self, recipe: AdaptRecipe, model: LineModel, fonts: list[str]) -> None:
        super().__init__()
        self.recipe, self.model, self.fonts = recipe, model, fonts
        self.teacher = deepcopy(model).requires_grad_(False)
        self.contrast = Contrast(model.encoder.width, PretrainRecipe())
        model.font.prototypes.requires_grad_(False)  # so that the catalogue stays true
        self.train()

    def train(self, mode: bool = True) -> Self:
        """The batch norms keep their statistics, which a batch of the user's text would skew."""
        super().train(mode)
        self.model.eval()
        self.teacher.eval()
        return self

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        with torch.no_grad():
            taught = self.teacher(batch["general"])
        shown = {"drift": drift(self.model(batch["general"]), taught)}
        loss = self.recipe.keep * shown["drift"]
        if "frames" in batch:
            parts = line_losses(self.model, batch, ctc_every=1)  # a corrected word does not say where its letters are
            loss = loss + torch.stack([_WEIGHTS.get(name, 4) * part for name, part in parts.items()]).sum()
            shown |= {name: parts[name] for name in ("font", "bold", "log_em", "ctc")}
        if "views" in batch:
            shown["contrast"] = self.contrast(self.model.encoder, batch["views"], batch["widths"])["loss"]
            loss = loss + shown["contrast"]
        return {"loss": loss} | {name: part.detach() for name, part in shown.items()}

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, self.model.encoder, self.recipe)


def _labelled_sampler(pools: list[Pool], fonts: list[str], count: int) -> Sampler:
    return mixed([partial(Windows(pool, fonts).draw, width=_WINDOW) for pool in pools], [1] * len(pools), count)


def train_adapted(
    recipe: AdaptRecipe, labelled: list[Pool], scans: Pool | None, general: Pool, checkpoint: Path
) -> tuple[LineModel, list[str]]:
    """Half of each batch is general text. Labelled strips and the views of scans share the other."""
    named = font_shares(labelled, [1] * len(labelled))
    fonts = list(dict.fromkeys([*stored_fonts(WEIGHTS / WEIGHTS_FILE), *named]))
    torch.manual_seed(recipe.seed)
    model, half = LineModel(EncoderRecipe(), len(fonts)), max(recipe.batch // 2, 2)
    new = load_weights(model, fonts, WEIGHTS / WEIGHTS_FILE)
    draw_labelled = _labelled_sampler(labelled, fonts, half) if labelled else None
    if draw_labelled:
        place_prototypes(model, new, draw_labelled, batches_per_font=10)
    remembered = Windows(general, [])

    def sample(rng: np.random.Generator) -> Batch:
        ink = torch.from_numpy(remembered.draw(half, _WINDOW, rng)["ink"])
        batch = {"general": squeeze(ink, rng.uniform(*_STRETCHES))}
        if scans:
            views = join([draw_views(scans, max(half // 2, 2), rng)])
            batch |= {"views": views["ink"], "widths": views["widths"]}
        return batch | (draw_labelled(rng) if draw_labelled else {})

    fit(Adaptation(recipe, model, fonts), sample, recipe, checkpoint)
    return model.cpu().eval(), fonts
