"""Training the gate, on pages that both readers read in full."""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from torch.nn import functional

from inkstyle.files import write_atomically
from inkstyle.finding import own_lines
from inkstyle.lines.strips import Floats, Pixels, cut_strip, to_rgb
from inkstyle.models import GATE_FILE, Models
from inkstyle.ocr.alphabet import FOREIGN
from inkstyle.ocr.general import ZOOM
from inkstyle.perceptron import sigmoid
from inkstyle.settings import Settings
from inkstyle.style.seen import see_lines
from inkstyle.style.wording import RISK, gate_facts, read_stretch
from inkstyle.threads import map_in_order
from inkstyle.training.detector.pages import marked_pages
from inkstyle.training.perceptrons import fit_perceptron
from inkstyle.training.progress import tracked
from inkstyle.training.recipe import Recipe
from inkstyle.training.source_tasks import open_source

_LINES_A_PAGE = 10  # many pages teach more than many lines


def _examples(models: Models, grey: Pixels) -> Floats | None:
    """A row for each word: its facts, and last whether asking the general engine changed it."""
    courses = own_lines(models, grey)
    lines = [line for line in see_lines(models.style.line, grey, courses) if line.words]
    if not lines:
        return None
    facts, texts = gate_facts(lines)
    page, changed = to_rgb(grey), []
    for index, line in enumerate(lines):
        if index % -(-len(lines) // _LINES_A_PAGE):
            changed += [-1] * len(line.words)
            continue
        pixels = cut_strip(page, line.strip.course, ZOOM).pixels
        both = read_stretch(models.general_reader, pixels, line, 0, line.strip.width) or []
        for word in line.words:
            changed.append(
                not any(span.text == word.text and span.left < word.right and word.left < span.right for span in both)
            )
    kept = (np.array(changed) >= 0) & [FOREIGN not in text for text in texts]
    return np.column_stack([facts, changed]).astype(np.float32)[kept]


def _pages(recipe: Recipe, name: str) -> Iterator[Pixels]:
    source, rng = open_source(recipe.pools[name], recipe.fonts), np.random.default_rng(recipe.pools[name].seed + 1)
    for index in rng.permutation(len(source)).tolist():
        yield from (page.grey for page in islice(marked_pages(source, index, rng, guess=False), 1))


def train_gate(recipe: Recipe, folder: Path) -> None:
    """Write the gate of the exported model in `folder`."""
    models, examples = Models(Settings(model=folder)), {}
    for name, count in recipe.gate.pages.items():
        found = map_in_order(lambda grey: _examples(models, grey), islice(_pages(recipe, name), count))
        examples[name] = np.concatenate([rows for rows in tracked(found, name, count) if rows is not None])
    table = np.concatenate(list(examples.values()))
    gate = fit_perceptron(table[:, :-1], table[:, -1:], [24, 1], functional.binary_cross_entropy_with_logits)
    for name, rows in examples.items():
        asked, changed = sigmoid(gate(rows[:, :-1])[:, 0]) > RISK, rows[:, -1] > 0
        shares = f"{changed.mean():.1%} changed, {asked.mean():.1%} asked, {(changed & ~asked).mean():.2%} missed"
        print(f"{name}: {len(rows)} words, {shares}", file=sys.stderr)
    write_atomically(folder / GATE_FILE, gate.to_bytes())
