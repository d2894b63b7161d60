"""`inkstyle train fontgen fit`."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torchmetrics.functional.image import structural_similarity_index_measure

from inkstyle.errors import InputError
from inkstyle.training.fontgen.generator import Generator, save_generator
from inkstyle.training.fontgen.glyphs import CHARACTERS, REQUIRED, GlyphSet, glyph_sets, set_text
from inkstyle.training.fontgen.predict import imitate
from inkstyle.training.fontgen.stage import FontgenRecipe, train_generator
from inkstyle.training.new_model import new_model

SAMPLE_TEXT = "Handgloves"
SCORED = "".join(sign for sign in REQUIRED if sign not in SAMPLE_TEXT)
_HELD_OUT = 0.1


def split_families(sets: Sequence[GlyphSet]) -> tuple[list[GlyphSet], list[GlyphSet]]:
    """To train on and to report on. Names with one first word count as a family, such as Roboto and Roboto Slab."""
    names = [(each.family.split() or [""])[0].lower() for each in sets]
    families = sorted(set(names), key=lambda name: (zlib.crc32(name.encode()), name))
    if len(families) < 2:
        raise InputError(f"at least 2 font families with Latin letters are needed, and there are {len(families)}")
    held_out = set(families[: max(round(_HELD_OUT * len(families)), 1)])
    named = list(zip(sets, names, strict=True))
    return [each for each, name in named if name not in held_out], [each for each, name in named if name in held_out]


def likeness(drawn: Sequence[GlyphSet], true: Sequence[GlyphSet]) -> tuple[float, float]:
    """The mean L1 and SSIM of the scored letters, with ink from 0 to 1."""
    places, figures = list(map(CHARACTERS.index, SCORED)), []
    for pair in zip(drawn, true, strict=True):
        one, other = (torch.from_numpy(each.squares[places, None]) / 255 for each in pair)
        similarity = structural_similarity_index_measure(one, other, data_range=1.0)
        figures.append([float((one - other).abs().mean()), float(similarity)])  # type: ignore[arg-type]
    means = np.mean(figures, axis=0)
    return float(means[0]), float(means[1])


def imitations(generator: Generator, sets: Sequence[GlyphSet]) -> list[GlyphSet]:
    return [imitate(generator, np.divide(set_text(each, SAMPLE_TEXT), 255, dtype="f"), REQUIRED) for each in sets]


def content_face(generator: Generator) -> GlyphSet:
    return GlyphSet("", "", generator.squares.numpy(), generator.advances.numpy())


def fit_fontgen(folder: Path, settings: FontgenRecipe, output: Path) -> str:
    """Write the model, and return the report on the held-out fonts."""
    with new_model(output, [folder, *filter(None, [settings.encoder])], (folder, settings)) as model:
        own, held_out = split_families(glyph_sets(folder))
        generator = train_generator(own, settings, model.with_name("last.ckpt"))
        save_generator(generator, model)
        tried = {"drawn": imitations(generator, held_out), "copied": [content_face(generator)] * len(held_out)}
        rows = [f"Trained on {len(own)} faces. On {len(held_out)} of other families:", f"{'':8}{'L1':>8}{'SSIM':>8}"]
        rows += ["{:8}{:8.4f}{:8.3f}".format(name, *likeness(drawn, held_out)) for name, drawn in tried.items()]
    return "\n".join(rows)
