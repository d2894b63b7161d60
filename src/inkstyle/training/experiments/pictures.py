"""The paper's figures 4 and 5, on synthetic text: where the encoder looks, and how its features cluster."""

import io

import numpy as np
import torch
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from torch import Tensor

from inkstyle.lines.strips import HEIGHT
from inkstyle.training.batches import join
from inkstyle.training.experiments.plan import Run
from inkstyle.training.experiments.runner import recipe_of
from inkstyle.training.labels import UNKNOWN
from inkstyle.training.loop import Batch
from inkstyle.training.pool import Pool
from inkstyle.training.recipe import Recipe
from inkstyle.training.taco.backbones import mean_of_used
from inkstyle.training.taco.classify import Classification, Samples
from inkstyle.training.taco.encoder import LineEncoder
from inkstyle.training.taco.pretrain import nearest_neighbour_accuracy
from inkstyle.training.taco.views import VIEW_WIDTH
from inkstyle.training.weight_files import load_checkpoint, load_state

_FONTS, _SEGMENTS, _SHOWN = 20, 2000, 6


def _load(base: Recipe, run: Run) -> tuple[Classification, Samples]:
    recipe = recipe_of(base, run)
    checkpoint = load_checkpoint(recipe.checkpoint("classify"))
    stage = Classification(recipe, checkpoint["fonts"])
    load_state(stage, checkpoint["state_dict"], recipe.checkpoint("classify"))
    return stage.eval(), Samples(recipe, Pool(recipe.pool(next(iter(recipe.classify.pools)))), stage.fonts)


def _png(figure: Figure) -> bytes:
    figure.savefig(file := io.BytesIO(), format="png", dpi=90, metadata={"Software": None})
    return file.getvalue()


@torch.no_grad()
def draw_tsne(base: Recipe, runs: dict[str, Run]) -> bytes:
    """A panel for each run, with a colour for each of the commonest fonts."""
    figure = Figure((4 * len(runs), 4.2), layout="constrained")
    for axes, (title, run) in zip(figure.subplots(1, len(runs), squeeze=False)[0], runs.items(), strict=True):
        stage, samples = _load(base, run)
        batches = samples.batches(min(_SEGMENTS, base.classify.scored))
        found = [(stage.represent(batch), batch["labels"][:, 0]) for batch in batches]
        features, fonts = map(torch.cat, zip(*found, strict=True))
        features, fonts = (part[(fonts != UNKNOWN) & (fonts < _FONTS)] for part in (features, fonts))
        points = TSNE(perplexity=min(30, len(fonts) / 3), random_state=0).fit_transform(features.numpy())
        axes.scatter(*points.T, c=fonts.numpy(), cmap="tab20", vmin=0, vmax=_FONTS - 1, s=6)
        agreement = nearest_neighbour_accuracy(features, fonts)
        axes.set(title=f"{title}\n{agreement:.0%} share their nearest neighbour's font", xticks=[], yticks=[])
    return _png(figure)


def grad_cam(stage: Classification, batch: Batch) -> Tensor:
    """For each segment, how much each place of the last stage's map speaks for its true font, from 0 to 1."""
    encoder = stage.encoder
    assert isinstance(encoder, LineEncoder)
    _, shapes, columns = encoder.last_maps(batch["ink"])
    logits = stage.heads(mean_of_used(columns[:, :, 0].transpose(1, 2), batch["used"]))
    (gradient,) = torch.autograd.grad(logits.gather(1, batch["labels"][:, :1].clamp(min=0)).sum(), shapes)
    heat = (gradient.mean((2, 3), keepdim=True) * shapes).sum(1).relu().detach()
    return heat / heat.amax((1, 2), keepdim=True).clamp(min=1e-9)


def draw_grad_cam(base: Recipe, runs: dict[str, Run]) -> bytes:
    """The same segments in a column for each run."""
    figure = Figure((5 * len(runs), 0.72 * _SHOWN + 0.3), layout="constrained")
    for column, (title, run) in zip(figure.subplots(_SHOWN, len(runs), squeeze=False).T, runs.items(), strict=True):
        stage, samples = _load(base, run)
        batch = join([samples.draw(_SHOWN, np.random.default_rng(1))])
        column[0].set_title(title)
        for axes, ink, heat in zip(column, batch["ink"], grad_cam(stage, batch), strict=True):
            whole = (0, VIEW_WIDTH, HEIGHT, 0)
            axes.imshow(ink.mean(0).numpy(), "gray_r", extent=whole)
            axes.imshow(heat.numpy(), "jet", alpha=0.4, interpolation="bilinear", extent=whole, vmin=0, vmax=1)
            axes.set_axis_off()
    return _png(figure)
