"""`inkstyle train forms fit`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics import precision_recall_fscore_support
from torch import Tensor
from torch.nn import functional

from inkstyle.errors import InputError
from inkstyle.pages import open_pages
from inkstyle.reader import Reader
from inkstyle.training import optimizers
from inkstyle.training.forms.form import Form, styled_words, to_form
from inkstyle.training.forms.funsd import LABELS, Entity, labelled_files
from inkstyle.training.forms.inputs import to_batch
from inkstyle.training.forms.network import Labeller, save_labeller
from inkstyle.training.loop import Batch, Stage, fastest_precision, fit
from inkstyle.training.new_model import new_model
from inkstyle.training.progress import tracked
from inkstyle.training.recipe import StageRecipe

_TEST_FOLDER = "testing_data"
_HELD_OUT = 0.1
_LINK_WEIGHT = 0.5
_SCORED = LABELS[:-1]  # as is usual for FUNSD, `other` is no entity to find


@dataclass(frozen=True)
class FormsRecipe(StageRecipe):
    """A step takes one form."""

    learning_rate: float = 1.5e-3
    weight_decay: float = 0.1
    optimizer: str = "adamw"
    grid: bool = True


class Labelling(Stage):
    def __init__(self, network: Labeller, settings: StageRecipe) -> None:
        super().__init__()
        self.network, self.settings = network, settings

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Links are only learned: they teach the attention which question an answer belongs to."""
        labels, links = self.network(batch)
        label = functional.cross_entropy(labels, batch["labels"], label_smoothing=0.1)
        link = functional.binary_cross_entropy_with_logits(links - 4, batch["links"]) * len(links)
        return {"loss": label + _LINK_WEIGHT * link, "label": label.detach()}

    def configure_optimizers(self) -> Any:
        return optimizers.configure(self, self.network.layers, self.settings)


def read_forms(files: Sequence[tuple[Path, list[Entity]]]) -> list[Form]:
    forms = []
    with closing(Reader(jobs=1)) as reader:
        for image, entities in tracked(files, "Reading the words' attributes"):
            with closing(open_pages(image)) as pages:
                page = next(pages)
            try:
                forms.append(to_form(page, entities, styled_words(reader, page, entities)))
            except InputError as error:
                raise InputError(f"{image}: {error}") from error
    return forms


def train_labeller(forms: Sequence[Form], settings: FormsRecipe, checkpoint: Path) -> Labeller:
    torch.manual_seed(settings.seed)
    stage = Labelling(Labeller(settings.grid), settings)
    settings = replace(settings, precision=fastest_precision())
    fit(stage, lambda rng: to_batch(forms[int(rng.integers(len(forms)))], rng), settings, checkpoint)
    return stage.network.eval()


@torch.no_grad()
def label_chances(network: Labeller, form: Form) -> Tensor:
    chances: Tensor = network(to_batch(form))[0].softmax(1)
    return chances


def scores_of(said: Sequence[str | None], true: Sequence[str | None]) -> dict[str, tuple[float, ...]]:
    """Precision, recall and F1 for each label, and over all their entities."""
    groups = {label: [label] for label in _SCORED} | {"all": list(_SCORED)}
    return {
        name: precision_recall_fscore_support(true, said, labels=labels, average="micro", zero_division=0)[:3]
        for name, labels in groups.items()
    }


def score(network: Labeller, forms: Sequence[Form]) -> dict[str, tuple[float, ...]]:
    said = [LABELS[index] for form in forms for index in label_chances(network, form).argmax(1)]
    return scores_of(said, [entity.label for form in forms for entity in form.entities])


def _split(folder: Path, validation: Path | None) -> tuple[list[tuple[Path, list[Entity]]], ...]:
    files = labelled_files(folder)
    depth = len(folder.absolute().parts)
    held_out = [file for file in files if _TEST_FOLDER in file[0].parts[depth:]]
    files = [file for file in files if file not in held_out]
    held_out = labelled_files(validation) if validation else held_out
    if not held_out:
        chosen = np.random.default_rng(0).permutation(len(files))[: max(round(_HELD_OUT * len(files)), 1)]
        held_out = [files[index] for index in chosen]
    reported = {image.resolve() for image, _ in held_out}
    if not (files := [file for file in files if file[0].resolve() not in reported]):
        raise InputError(f"{folder}: no form is left to train on beside the {len(held_out)} to report on")
    return files, held_out


def fit_forms(folder: Path, validation: Path | None, settings: FormsRecipe, output: Path) -> str:
    """Write the model, and return the report on the held-out forms."""
    inputs = [folder, *([validation] if validation else [])]
    with new_model(output, inputs, (inputs, settings)) as model:
        own, held_out = map(read_forms, _split(folder, validation))
        network = train_labeller(own, settings, model.with_name("last.ckpt"))
        save_labeller(network, model)
        rows = [f"Trained on {len(own)} forms. On {len(held_out)} others:", f"{'':9}precision   recall       F1"]
        for name, figures in score(network, held_out).items():
            rows.append(f"{name:9}" + "".join(f"{figure:9.3f}" for figure in figures))
    return "\n".join(rows)
