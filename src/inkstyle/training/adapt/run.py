"""The whole of `inkstyle train adapt`."""

import hashlib
import json
import shutil
from pathlib import Path

from inkstyle.document import Style
from inkstyle.errors import InputError, UsageError
from inkstyle.files import write_atomically, writing
from inkstyle.models import DETECTOR_FILE, GATE_FILE
from inkstyle.runtime import WEIGHTS, Network
from inkstyle.style.model import ATTRIBUTES_FILE, CONTEXT_FILE, FONTS_FILE, INKS_FILE, LINE_FILE, StyleModel
from inkstyle.training.adapt.attributes import fit_attributes, require_labels
from inkstyle.training.adapt.faces import extended_catalogue
from inkstyle.training.adapt.material import Inputs, Material, Workbench
from inkstyle.training.adapt.report import count_errors, report
from inkstyle.training.adapt.stage import train_adapted
from inkstyle.training.export import export_line
from inkstyle.training.recipe import AdaptRecipe


def _check(inputs: Inputs, recipe: AdaptRecipe, output: Path) -> None:
    if not inputs.given:
        raise UsageError("give something to learn from: --corrected, --pdfs, --fonts or --scans")
    for path in inputs.given.values():
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder")
        if output.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"{output} lies in {path}, where its files would be taken for data; choose another folder")
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise UsageError(f"{output} is there already; choose another folder for the model")
    if recipe.attributes and not inputs.corrected:
        raise UsageError("new attributes take their labels from --corrected")
    if taken := set(recipe.attributes) & {"text", "words", "all", *Style.model_fields}:
        raise UsageError(f"a new attribute cannot be named {min(taken)}")


def _work_folder(inputs: Inputs, recipe: AdaptRecipe, output: Path) -> Path:
    """Only the same call on the same files resumes from it."""
    files = [file for path in inputs.given.values() for file in sorted([path, *path.rglob("*")]) if file.is_file()]
    state = [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    folder = output.resolve().with_name(f"{output.resolve().name}.partial")
    return folder / hashlib.sha256(ascii((inputs, recipe, state)).encode()).hexdigest()[:16]


def _make_model(recipe: AdaptRecipe, materials: dict[str, Material], bench: Workbench, folder: Path) -> None:
    labelled = [material.pool for kind, material in materials.items() if kind != "scans"]
    scans, general = materials["scans"].pool if "scans" in materials else None, bench.general()
    model, fonts = train_adapted(recipe, labelled, scans, general, bench.folder / "adapt" / "last.ckpt")
    folder.mkdir(exist_ok=True)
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
    _check(inputs, recipe, output)
    work = _work_folder(inputs, recipe, output)
    with writing(output):
        work.mkdir(0o700, parents=True, exist_ok=True)  # it holds strips of the user's pages
    bench, reports = Workbench(work, recipe), []
    try:
        materials = {kind: bench.material(kind, path) for kind, path in inputs.given.items()}
        if recipe.attributes:
            require_labels(materials["corrected"].specimens(materials["corrected"].trained), recipe.attributes)
    except InputError:
        _clear(work)
        raise
    _make_model(recipe, materials, bench, work / "model")
    for kind, material in materials.items():
        attributes = recipe.attributes if kind == "corrected" else ()
        before, after = (
            count_errors(model, material.specimens(material.held_out), attributes) for model in (None, work / "model")
        )
        reports.append(report(kind, len(material.held_out), before, after, attributes))
    with writing(output):
        if output.exists():
            output.rmdir()  # it is empty, and Windows would not rename over it
        (work / "model").rename(output)
    _clear(work)
    return "\n\n".join(reports)


def _clear(work: Path) -> None:
    shutil.rmtree(work)
    if not any(work.parent.iterdir()):
        work.parent.rmdir()
