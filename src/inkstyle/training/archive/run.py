"""The whole of `inkstyle train handwriting`."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from inkstyle.errors import InputError
from inkstyle.handwriting.reader import HandReader
from inkstyle.handwriting.search import read_with
from inkstyle.lines.strips import Pixels
from inkstyle.training.archive.gathering import Gathered, gather
from inkstyle.training.cmtco.export import export_recogniser, rates_with
from inkstyle.training.cmtco.finetune import train_recogniser
from inkstyle.training.cmtco.network import stored_recogniser
from inkstyle.training.cmtco.recipe import HandRecipe, RecogniserRecipe
from inkstyle.training.cmtco.samples import Mixture, Sample, Samples
from inkstyle.training.loop import fastest_precision
from inkstyle.training.new_model import new_model

FEWEST_LINES = 10
_FEWEST_PAGES = 10  # from which whole pages are held out
_FEWEST_FOR_ENCODER = 200  # lines. On a few dozen it forgets more than it learns
_HELD_OUT = 0.1
_OWN_TEXT = 4.0  # how many times the user's text counts in the language model
_TRUSTED = 0.6  # of the untranscribed lines, the surest
_SETTINGS = RecogniserRecipe(batch=32, learning_rate=4e-4, weight_decay=0.05, augmentation="page", checkpoint_every=200)


def _split(gathered: Gathered, validation: Sequence[Path]) -> tuple[list[Sample], list[Sample]]:
    """Lines to train on, and lines to report on."""
    held_out = gathered.set_aside
    if validation:
        given = gather(validation)
        if not (held_out := [line for page in (*given.pages, given.set_aside) for line in page]):
            raise InputError("--validation holds no transcribed line")
    gathered.leave_out(held_out)
    groups = gathered.pages
    if (count := sum(map(len, groups))) < FEWEST_LINES:
        raise InputError(
            f"found {count} transcribed lines, and at least {FEWEST_LINES} are needed; give ALTO, PAGE or .gt.txt "
            "files that have a text for each line, with their images, or Parquet whose `split`, if any, is `train`"
        )
    if len(groups) < _FEWEST_PAGES:
        groups = [[line] for page in groups for line in page]
    groups = [groups[index] for index in np.random.default_rng(0).permutation(len(groups))]
    taken = 0 if held_out else round(_HELD_OUT * len(groups))
    return [line for each in groups[taken:] for line in each], held_out or [
        line for each in groups[:taken] for line in each
    ]


def _self_labelled(model: Path, images: list[Pixels]) -> list[Sample]:
    reader = HandReader(model)
    readings = [(image, read_with(reader.language, reader.frames(image))) for image in images]
    readings = [(image, reading) for image, reading in readings if reading.text.strip()]
    readings.sort(key=lambda pair: -pair[1].confidences.mean())
    return [(image, reading.text) for image, reading in readings[: round(_TRUSTED * len(readings))]]


def _report(before: dict[str, float], after: dict[str, float], count: int) -> str:
    rows = [f"On {count} held-out lines:", f"{'':8}{'CER':>7}{'WER':>7}"]
    rows += [
        f"{name:8}{rates['cer']:7.1%}{rates['wer']:7.1%}" for name, rates in (("before", before), ("after", after))
    ]
    if after["cer"] >= before["cer"]:
        rows.append("The new model does not read them better. Transcribe more lines, or keep the one that you have.")
    return "\n".join(rows)


def train_handwriting(
    inputs: Sequence[Path], validation: Sequence[Path], start: Path, steps: int | None, output: Path
) -> str:
    """Write the model, and return the report on the held-out lines."""
    with new_model(output, [*inputs, *validation, start], (inputs, validation, start, steps)) as model:
        known, starting = stored_recogniser(start)[0].characters, HandReader(start)
        gathered = gather(inputs)
        own, held_out = (Samples(lines) for lines in _split(gathered, validation))
        new = " ".join(sorted(set("".join(own.texts)) - set(known))) or "none"
        left_out = f" Left out, as they are not single level lines: {gathered.unusable}." if gathered.unusable else ""
        print(
            f"Lines: {len(own)} transcribed, {len(held_out)} held out, {len(gathered.untranscribed)} untranscribed."
            f"{left_out} New characters: {new}",
            file=sys.stderr,
        )
        language = starting.language.with_texts([(text, _OWN_TEXT) for text in own.texts])
        settings = replace(
            _SETTINGS,
            start_from=str(start),
            steps=steps or min(20 + 2 * len(own), 20_000),
            frozen=len(own) < _FEWEST_FOR_ENCODER,
            precision=fastest_precision(),
        )
        recipe = HandRecipe(model.parent, finetune=settings)
        network = train_recogniser(recipe, Mixture([own], [1]), {}, "transcribed")
        after = export_recogniser(network, language, [held_out], model)
        if guessed := _self_labelled(model, gathered.untranscribed):
            print(f"Training again, with {len(guessed)} lines that the model has read itself.", file=sys.stderr)
            share = min(len(guessed) / len(own), 2)
            recipe = replace(recipe, finetune=replace(settings, steps=round(settings.steps * (1 + share))))
            rival = train_recogniser(recipe, Mixture([own, Samples(guessed)], [1, share]), {}, "all")
            (rival_model := model.with_name("self-trained")).mkdir(exist_ok=True)
            if (rates := export_recogniser(rival, language, [held_out], rival_model))["cer"] < after["cer"]:
                after = rates
                shutil.copytree(rival_model, model, dirs_exist_ok=True)
        return _report(rates_with([starting.language], starting, [held_out])[0], after, len(held_out))
