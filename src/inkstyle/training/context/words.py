"""Training data for the page context: what the fine-tuned model sees in each word of a pool's pages."""

from typing import Any

import numpy as np
import torch

from inkstyle.lines.strips import GAP, Floats, to_grey, to_ink
from inkstyle.style.columns import mean_between, places_of, run_strips
from inkstyle.training.batches import Arrays
from inkstyle.training.labels import UNKNOWN, Rows
from inkstyle.training.pool import Pool
from inkstyle.training.progress import tracked
from inkstyle.training.taco.model import Inference
from inkstyle.training.windows import font_classes

_STEP = 128  # few distinct widths, since PyTorch prepares its kernels anew for each


def _labels(rows: Rows, firsts: Rows, scale: float) -> Arrays:
    """A word has the flags of most of its characters, and the size and font of its middle one."""
    counts = np.diff(firsts, append=len(rows))
    unknown = np.add.reduceat(rows["flags"] == UNKNOWN, firsts) * 2 >= counts[:, None]
    middle = rows[firsts + counts // 2]
    return {
        "flags": np.where(unknown, UNKNOWN, np.add.reduceat(rows["flags"] == 1, firsts) * 2 > counts[:, None]),
        "log_em": np.log(np.where(middle["em"] > 0, middle["em"] * scale, np.nan)).astype(np.float32),
        "font": middle["font"],
    }


@torch.no_grad()
def see_pages(model: Inference, pool: Pool, fonts: list[str], most_words: int) -> list[Arrays]:
    """Pages spread evenly over the pool, with about `most_words` words in all."""
    device = next(model.parameters()).device

    def network(ink: Floats) -> list[Floats]:
        return [model.columns(torch.from_numpy(ink).to(device))[0].float().cpu().numpy()]

    bounds = np.flatnonzero(np.diff(pool.lines["page"], prepend=-1, append=-1))
    count = max(round((len(bounds) - 1) * min(most_words / pool.characters["starts_word"].sum(), 1)), 1)
    classes, pages = font_classes(pool, fonts), list[dict[str, np.ndarray]]()
    for page in tracked(np.linspace(0, len(bounds) - 2, count).astype(int), "Reading words", count):
        numbers = range(bounds[page], bounds[page + 1])
        lines, cut = pool.lines[numbers], [pool.line(number) for number in numbers]
        inks = [
            to_ink(to_grey(pixels)[:, :-GAP], line["paper"], line["contrast"])
            for (pixels, _), line in zip(cut, lines, strict=True)
        ]
        parts: list[dict[str, Any]] = []
        for index, ((columns,), (_, rows), line) in enumerate(
            zip(run_strips(network, inks, _STEP), cut, lines, strict=True)
        ):
            firsts = np.flatnonzero(rows["starts_word"])
            left, right = np.minimum.reduceat(rows["box"][:, 0], firsts), np.maximum.reduceat(rows["box"][:, 2], firsts)
            places = places_of(left, right, line["origin"], line["scale"], index, line["contrast"])
            seen = {"words": mean_between(columns, left, right).astype(np.float16), "places": places}
            parts.append(seen | _labels(rows, firsts, line["scale"]))
        pages.append({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
        pages[-1]["font"] = classes[pages[-1]["font"]]
    return pages
