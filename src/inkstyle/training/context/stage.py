"""Training the page context."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inkstyle.style.attributes import OUTPUT
from inkstyle.training import optimizers
from inkstyle.training.batches import Arrays, join, share_out
from inkstyle.training.context.network import PageContext, Verdict
from inkstyle.training.context.self_labels import self_label
from inkstyle.training.context.words import see_pages
from inkstyle.training.labels import UNKNOWN
from inkstyle.training.loop import Batch, Stage, fit
from inkstyle.training.pool import Pool
from inkstyle.training.recipe import Recipe
from inkstyle.training.taco import probes
from inkstyle.training.taco.finetune import load_finetuned
from inkstyle.training.taco.heads import class_loss, flag_losses, measure_losses
from inkstyle.training.taco.model import FontHead, Inference

_WINDOW = 160  # words of a page in one sample
_ALL_BOLD = 0.04  # the share of samples that keep only a page's bold words
_MISJUDGED, _SURE_BOLD = 0.25, 4.0  # the share of samples made to look heavier, and the logit that they near
_PADDING = {"flags": UNKNOWN, "font": UNKNOWN, "log_em": np.nan}
_FLAG_WEIGHT, _SIZE_WEIGHT, _FONT_WEIGHT = 10, 15, 0.5


def _window(page: Arrays, first: int, count: int, length: int) -> Arrays:
    """`count` words from `first` on, padded to `length`, as a batch of one."""
    cut = {name: values[first : first + count] for name, values in page.items()}
    cut["present"] = np.ones(len(cut["font"]), np.float32)
    padded = {
        name: np.full((1, length, *values.shape[1:]), _PADDING.get(name, 0), values.dtype)
        for name, values in cut.items()
    }
    for name, values in cut.items():
        padded[name][0, : len(values)] = values
    return padded


def _heavier(page: Arrays, rng: np.random.Generator) -> Arrays:
    """The page as the line model sees unfamiliar heavy type: all of it bolder, and plain words most of all."""
    words = page["words"].copy()
    logits = words[:, OUTPUT["bold"]].astype(np.float32)
    lift = rng.uniform(0.2, 0.8)
    words[:, OUTPUT["bold"]] = logits + lift * (_SURE_BOLD - logits).clip(0) + rng.normal(0, lift, len(logits))
    words[:, OUTPUT["ink"]] *= 1 + 0.4 * lift
    return page | {"words": words}


def _draw_window(pages: list[Arrays], odds: np.ndarray, rng: np.random.Generator) -> Arrays:
    page = pages[np.searchsorted(odds, rng.random() * odds[-1])]
    bold = page["flags"][:, OUTPUT["bold"]] == 1
    if rng.random() < _ALL_BOLD and bold.sum() >= 10:  # or it would learn that some of every page is plain
        page = {name: values[bold] for name, values in page.items()}
    elif rng.random() < _MISJUDGED:
        page = _heavier(page, rng)
    count = int(rng.choice((1, 2, 4, 10))) if rng.random() < 0.1 else _WINDOW  # a crop is a page too
    return _window(page, int(rng.integers(max(len(page["font"]) - count, 0) + 1)), count, _WINDOW)


class ContextTraining(Stage):
    def __init__(self, recipe: Recipe, font: FontHead, validation: dict[str, list[Arrays]]) -> None:
        super().__init__()
        self.recipe, self.validation = recipe, validation
        self.context = PageContext(recipe.encoder)
        self.font = font.requires_grad_(False)

    def judge(self, batch: Batch) -> Verdict:
        verdict: Verdict = self.context(batch["words"].float(), batch["places"], batch["present"])
        return verdict._replace(font=self.font(verdict.font))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        verdict = self.judge(batch)
        sized, size_error = ~batch["log_em"].isnan(), (verdict.log_em.detach() - batch["log_em"]).abs()
        parts = {
            "flags": _FLAG_WEIGHT * flag_losses(verdict.flags, batch["flags"]).sum(),
            "size": _SIZE_WEIGHT * measure_losses(verdict.log_em[..., None], batch["log_em"][..., None]).sum(),
            "size_is_right": functional.binary_cross_entropy_with_logits(
                verdict.size_is_right[sized], (size_error[sized] < probes.SIZE_TOLERANCE).float()
            ),
            "font": _FONT_WEIGHT * class_loss(verdict.font.flatten(0, 1), batch["font"].flatten()),
        }
        return {"loss": torch.stack(list(parts.values())).sum()} | {name: part.detach() for name, part in parts.items()}

    def figures(self) -> dict[str, float]:
        figures: dict[str, float] = {}
        for name, pages in self.validation.items():
            found = []
            for page in pages:
                whole = join([_window(page, 0, len(page["font"]), len(page["font"]))])
                batch = {key: value.to(self.device) for key, value in whole.items()}
                verdict = self.judge(batch)
                found.append([part[0] for part in (*verdict, batch["flags"], batch["log_em"], batch["font"])])
            flags, log_em, _, font, true_flags, true_log_em, true_font = map(torch.cat, zip(*found, strict=True))
            scores = probes.flag_f1(flags, true_flags)
            scores |= {"font": probes.accuracy(font, true_font), "size": probes.size_accuracy(log_em, true_log_em)}
            figures |= {f"{name}/{figure}": value for figure, value in scores.items()}
        return figures

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, self.context.blocks, self.recipe.context)


def train_context(recipe: Recipe) -> None:
    settings = recipe.context
    model, fonts = load_finetuned(recipe)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    reader = Inference(model).to(device).eval()

    def see(name: str) -> list[Arrays]:
        with torch.autocast(device, torch.bfloat16, enabled="bf16" in recipe.finetune.precision):
            pages = see_pages(reader, Pool(recipe.pool(name)), fonts, settings.words)
        return [self_label(page) for page in pages] if recipe.pools[name].source == "scans" else pages

    pools = [see(name) for name in settings.pools]
    odds = [np.cumsum([len(page["font"]) for page in pages]) for pages in pools]
    sources = list(zip(pools, odds, share_out(settings.batch, list(settings.pools.values())), strict=True))

    def sample(rng: np.random.Generator) -> Batch:
        return join([_draw_window(pages, chances, rng) for pages, chances, count in sources for _ in range(count)])

    torch.manual_seed(settings.seed)
    stage = ContextTraining(recipe, model.font, {name: see(name) for name in settings.validation})
    fit(stage, sample, settings, recipe.checkpoint("context"))
