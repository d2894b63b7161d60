"""The paper's recogniser: six linear heads on the mean feature of a segment, trained whole or on a frozen encoder."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from inkstyle.lines.strips import HEIGHT
from inkstyle.training import optimizers
from inkstyle.training.batches import Arrays, join, mixed, share_out
from inkstyle.training.characters.cells import CROP_WIDTH, draw_crops
from inkstyle.training.loop import Batch, Sampler, Stage, fit
from inkstyle.training.pool import Pool, open_pools
from inkstyle.training.recipe import Recipe
from inkstyle.training.taco import variants
from inkstyle.training.taco.backbones import build_encoder, mean_of_used
from inkstyle.training.taco.font_list import stage_fonts
from inkstyle.training.taco.pretrain import start_encoder
from inkstyle.training.taco.segments import as_input, draw_intact
from inkstyle.training.taco.six_heads import SixHeads, attribute_figures, labels_of
from inkstyle.training.taco.views import VIEW_WIDTH
from inkstyle.training.windows import font_classes

_AT_ONCE = 64


@dataclass(frozen=True)
class Samples:
    """A pool's segments or characters, with their six labels."""

    recipe: Recipe
    pool: Pool
    fonts: list[str]

    def draw(self, count: int, rng: np.random.Generator) -> Arrays:
        whole = self.recipe.classify.unit == "segment"
        views, characters = (draw_intact if whole else draw_crops)(self.pool, count, rng)
        width = VIEW_WIDTH if whole else CROP_WIDTH
        return {
            "ink": np.array([as_input(view, self.recipe.encoder.color, width) for view in views]),
            "used": np.array([view.shape[1] / width for view in views], np.float32),
            "labels": labels_of(characters, font_classes(self.pool, self.fonts)),
        }

    def batches(self, count: int, seed: int = 0) -> Iterator[Batch]:
        rng = np.random.default_rng(seed)
        return (join([self.draw(min(_AT_ONCE, count - done), rng)]) for done in range(0, count, _AT_ONCE))


class Classification(Stage):
    fonts: list[str]

    def __init__(self, recipe: Recipe, fonts: list[str]) -> None:
        super().__init__()
        self.recipe, self.settings, self.fonts = recipe, recipe.classify, fonts
        self.encoder = build_encoder(recipe.encoder)
        # A frozen encoder's features have any scale, which would decide how fast the heads learn.
        self.standardize = nn.BatchNorm1d(self.encoder.width, affine=False) if self.settings.linear else nn.Identity()
        self.heads = SixHeads(self.encoder.width, len(fonts))
        self.variant = "none" if self.settings.linear else self.settings.variant
        if self.variant == "deepfont":
            example = torch.zeros(1, recipe.encoder.input_channels, HEIGHT, VIEW_WIDTH)
            self.autoencoder = variants.Autoencoder(self.encoder, example)
        self.encoder.requires_grad_(not self.settings.linear)

    def represent(self, batch: Batch) -> Tensor:
        return mean_of_used(self.encoder(batch["ink"].to(self.device)), batch["used"].to(self.device))

    def _squeezed_logits(self, batch: Batch, ratio: float) -> Tensor:
        squeezed = {"ink": variants.squeeze(batch["ink"], ratio), "used": batch["used"] * ratio}
        logits: Tensor = self.heads(self.represent(squeezed))
        return logits

    def logits(self, batch: Batch) -> Tensor:
        match self.variant, self.training:
            case "deepfont", True:
                return self._squeezed_logits(batch, float(torch.empty(()).uniform_(*variants.SQUEEZES[::2])))
            case "deepfont", False:
                return torch.stack([self._squeezed_logits(batch, ratio) for ratio in variants.SQUEEZES]).mean(0)
            case "henet", True:
                return mean_of_used(variants.hide_peaks(self.heads(self.encoder(batch["ink"]))), batch["used"])
            case "dropregion", True:
                batch = batch | {"ink": variants.drop_regions(batch["ink"])}
        logits: Tensor = self.heads(
            self.standardize(batch["features"] if "features" in batch else self.represent(batch))
        )
        return logits

    @property
    def _is_reconstructing(self) -> bool:
        return self.variant == "deepfont" and self.global_step < variants.AUTOENCODER_SHARE * self.settings.steps

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        if self._is_reconstructing:
            return {"loss": self.autoencoder(self.encoder.first_map(batch["ink"]), batch["ink"])}
        return self.heads.losses(self.logits(batch), batch["labels"])

    def on_after_backward(self) -> None:
        if self.variant == "deepfont" and not self._is_reconstructing:
            for weight in self.autoencoder.first_layers:
                weight.grad = None

    def figures(self) -> dict[str, float]:
        figures: dict[str, float] = {}
        for name in self.settings.validation:
            batches = Samples(self.recipe, Pool(self.recipe.pool(name)), self.fonts).batches(self.settings.scored)
            found = [(self.heads.decide(self.logits(batch)).cpu(), batch["labels"]) for batch in batches]
            said, labels = map(torch.cat, zip(*found, strict=True))
            figures |= {f"{name}/{figure}": value for figure, value in attribute_figures(said, labels).items()}
        return figures

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, self.encoder, self.settings)


@torch.no_grad()
def _encoded_once(stage: Classification, sources: list[Samples], shares: list[float]) -> Sampler:
    """Without augmentation a frozen encoder says the same each time, and it costs far more than the heads."""
    settings = stage.settings
    stage.to("cuda" if torch.cuda.is_available() else "cpu").eval()
    counts = share_out(settings.segments, shares)
    batches = (batch for source, n in zip(sources, counts, strict=True) for batch in source.batches(n, settings.seed))
    with torch.autocast(stage.device.type, torch.bfloat16, enabled="bf16" in settings.precision):
        found = [(stage.represent(batch).float().cpu(), batch["labels"]) for batch in batches]
    features, labels = map(torch.cat, zip(*found, strict=True))
    stage.train()

    def sample(rng: np.random.Generator) -> Batch:
        rows = torch.from_numpy(rng.integers(len(labels), size=settings.batch))
        return {"features": features[rows], "labels": labels[rows]}

    return sample


def classify(recipe: Recipe) -> None:
    settings, checkpoint = recipe.classify, recipe.checkpoint("classify")
    pools, shares = open_pools(recipe, settings)
    fonts = stage_fonts(pools, shares, checkpoint)
    sources = [Samples(recipe, pool, fonts) for pool in pools]
    sample = mixed([source.draw for source in sources], shares, settings.batch)

    torch.manual_seed(settings.seed)
    stage = Classification(recipe, fonts)
    if settings.linear or not checkpoint.exists():
        start_encoder(stage.encoder, recipe, settings.start_from)
    if settings.compile:
        stage.encoder.compile()
    fit(stage, _encoded_once(stage, sources, shares) if settings.linear else sample, settings, checkpoint)
