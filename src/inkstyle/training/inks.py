"""Training the network that says what colour the ink of a captured page was."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inkstyle.errors import UsageError
from inkstyle.files import write_atomically
from inkstyle.lines.strips import Floats, to_grey
from inkstyle.ocr.words import Span
from inkstyle.perceptron import Perceptron
from inkstyle.runtime import Network
from inkstyle.scanner import Device
from inkstyle.style.color import Swatches
from inkstyle.style.columns import LineNetwork
from inkstyle.style.model import INKS_FILE, LINE_FILE
from inkstyle.style.seen import look
from inkstyle.training.cutting import cut_lines
from inkstyle.training.labels import Sheet, words_of
from inkstyle.training.perceptrons import fit_perceptron
from inkstyle.training.printed_pdfs import PrintedPdfs
from inkstyle.training.progress import tracked
from inkstyle.training.recipe import Recipe
from inkstyle.training.source_tasks import open_source
from inkstyle.training.synthetic_pages import SyntheticPages

_DEVICES = {"scan": 4.0, "photo": 5.0, "worn": 0.5, "screen": 0.5}
_BLACK, _WHITE, _RIGHT = 80 / 255, 228 / 255, 40 / 255
_MOST_OF_A_COLOUR = 60  # words of one page; more of them teach nothing new

Example = tuple[Swatches, Floats]
"""A page, and the true colour of each of its words."""


def _sheets(recipe: Recipe, name: str) -> Iterator[tuple[Sheet, Device]]:
    settings = replace(recipe.pools[name], color=True, devices=_DEVICES, copies=2)
    source, rng = open_source(settings, recipe.fonts), np.random.default_rng(settings.seed + 2)
    if not isinstance(source, SyntheticPages | PrintedPdfs):
        raise UsageError(f"{name}: scans do not tell their true colours")
    return (pair for index in rng.permutation(len(source)).tolist() for pair in source.sheets(index, rng))


def ink_examples(network: LineNetwork, recipe: Recipe, name: str, count: int) -> Iterator[Example]:
    rng = np.random.default_rng(0)
    for sheet, device in tracked(islice(_sheets(recipe, name), count), name, count):
        page, cut = cut_lines(sheet, device, rng)
        lines, colors = [], []
        for line, (_, rows) in zip(look(network, to_grey(page), [strip.course for strip, _ in cut]), cut, strict=True):
            words = words_of(rows)
            lines.append((line, [Span("x" * len(word), word["box"][0, 0], word["box"][-1, 2]) for word in words]))
            colors += [word["color"][len(word) // 2] for word in words]
        if lines and not (swatches := Swatches.of(page, lines)).is_exact:
            yield swatches, np.array(colors, np.float32)


def _loss(answers: Tensor, targets: Tensor) -> Tensor:
    measured, true = targets.chunk(2, dim=1)
    black, white = true.amax(1) <= _BLACK, true.amin(1) > _WHITE
    errors, other = (measured + answers[:, :3] - true).abs(), (~black & ~white).float()
    right = (measured + answers[:, :3]).clamp(0, 1).sub(true).abs().amax(1) <= _RIGHT
    each = functional.binary_cross_entropy_with_logits(
        answers[:, 3:], torch.stack([black, white, right], 1).float(), reduction="none"
    )
    return (
        each[:, :2].sum(1).mean() + ((6 * errors.clamp(max=0.3).sum(1) + errors.sum(1) + each[:, 2] / 2) * other).mean()
    )


def fit_inks(examples: list[Example]) -> Perceptron:
    rng, facts, targets = np.random.default_rng(0), [], []
    for swatches, colors in examples:
        _, kind, counts = np.unique(colors, axis=0, return_inverse=True, return_counts=True)
        kept = rng.random(len(colors)) < _MOST_OF_A_COLOUR / counts[kind]
        facts.append(swatches.facts[kept])
        targets.append(np.hstack([swatches.backgrounds + swatches.steps, colors])[kept] / 255)
    return fit_perceptron(np.concatenate(facts), np.concatenate(targets).astype(np.float32), [64, 48, 6], _loss)


def train_inks(recipe: Recipe, folder: Path) -> None:
    """Write the judge of inks of the exported model in `folder`."""
    network = Network(folder / LINE_FILE)
    examples = [
        page for name, count in recipe.inks.pages.items() for page in ink_examples(network, recipe, name, count)
    ]
    write_atomically(folder / INKS_FILE, fit_inks(examples).to_bytes())
