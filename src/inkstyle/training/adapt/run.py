"""The whole of `inkstyle train adapt`."""

import json
import shutil
from pathlib import Path

from inkstyle.document import Style
from inkstyle.errors import UsageError
from inkstyle.files import write_atomically
from inkstyle.models import DETECTOR_FILE, GATE_FILE
from inkstyle.runtime import WEIGHTS, Network
from inkstyle.style.model import ATTRIBUTES_FILE, CONTEXT_FILE, FONTS_FILE, INKS_FILE, LINE_FILE, StyleModel
from inkstyle.training.adapt.attributes import fit_attributes, require_labels
from inkstyle.training.adapt.faces import extended_catalogue
from inkstyle.training.adapt.material import Inputs, Material, Workbench
from inkstyle.training.adapt.report import count_errors, report
from inkstyle.training.adapt.stage import train_adapted
from inkstyle.training.export import export_line
from inkstyle.training.new_model import new_model
from inkstyle.training.recipe import AdaptRecipe


def _check(inputs: Inputs, recipe: AdaptRecipe) -> None:
    if not inputs.given:
        raise UsageError("give something to learn from: --corrected, --pdfs, --fonts or --scans")
    if recipe.attributes and not inputs.corrected:
        raise UsageError("new attributes take their labels from --corrected")
    if taken := set(recipe.attributes) & {"text", "words", "all", *Style.model_fields}:
        raise UsageError(f"a new attribute cannot be named {min(taken)}")


def _make_model(recipe: AdaptRecipe, materials: dict[str, Material], bench: Workbench, folder: Path) -> None:
    labelled = [material.pool for kind, material in materials.items() if kind != "scans"]
    scans, general = materials["scans"].pool if "scans" in materials else None, bench.general()
    model, fonts = train_adapted(recipe, labelled, scans, general, bench.folder / "adapt" / "last.ckpt")
    for name in (CONTEXT_FILE, DETECTOR_FILE, GATE_FILE, INKS_FILE):
        shutil.copyfile(WEIGHTS / name, folder / name)
    catalogue = extended_catalogue(model, labelled, StyleModel(WEIGHTS).catalogue)
    write_atomically(folder / FONTS_FILE, catalogue.to_bytes())
    facts = {"attributes": json.dumps(recipe.attributes)}
    export_line(model, fonts, folder, [general, *(material.pool for material in materials.values())], facts)
    if recipe.attributes:
        corrected = materials["corrected"]
        head = fit_attributes(Network(folder / LINE_FILE), corrected.specimens(corrected.trained), [*recipe.attributes])
        write_atomically(folder / ATTRIBUTES_FILE, head.to_bytes())


def adapt(inputs: Inputs, recipe: AdaptRecipe, output: Path) -> str:
    """Write the model, and return the report on the held-out pages."""
    _check(inputs, recipe)
    reports = []
    with new_model(output, [*inputs.given.values()], (inputs, recipe)) as model:
        bench = Workbench(model.parent, recipe)
        materials = {kind: bench.material(kind, path) for kind, path in inputs.given.items()}
        if recipe.attributes:
            require_labels(materials["corrected"].specimens(materials["corrected"].trained), recipe.attributes)
        _make_model(recipe, materials, bench, model)
        for kind, material in materials.items():
            attributes = recipe.attributes if kind == "corrected" else ()
            before, after = (
                count_errors(each, material.specimens(material.held_out), attributes) for each in (None, model)
            )
            reports.append(report(kind, len(material.held_out), before, after, attributes))
    return "\n\n".join(reports)
