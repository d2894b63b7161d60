"""The `train` commands that run one stage of a recipe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from inkstyle.cli.options import JobsOption
from inkstyle.cli.train.common import train_extra
from inkstyle.errors import SetupError

if TYPE_CHECKING:
    from inkstyle.training.recipe import Recipe

app = typer.Typer()

RecipePath = Annotated[Path, typer.Argument(metavar="RECIPE", help="A TOML file, such as recipes/compact.toml.")]


def _ready_for(stage: str, path: Path) -> Recipe:
    from inkstyle.training.pool import require_pools
    from inkstyle.training.recipe import load_recipe

    recipe = load_recipe(path)
    require_pools(recipe, getattr(recipe, stage))
    return recipe


@app.command()
def fonts(recipe: RecipePath) -> None:
    """Download the training fonts and word lists, and index them. Uses apt-get, npm and micromamba."""
    with train_extra():
        from inkstyle.training.pdf_fonts import rebuild_pdf_fonts
        from inkstyle.training.recipe import load_recipe
        from inkstyle.training.synth.faces import index_fonts
        from inkstyle.training.synth.fetch import fetch_fonts
        from inkstyle.training.synth.text import save_word_lists

        loaded = load_recipe(recipe)
        folder = loaded.fonts
        rebuild_pdf_fonts(loaded)  # first, since it finds a wrong path before the long download
        failures = fetch_fonts(folder)
        save_word_lists(folder)
        typer.echo(f"{folder}: {len(index_fonts(folder))} families", err=True)
    if failures:
        package, cause = next(iter(failures.items()))
        raise SetupError(f"{len(failures)} packages were not fetched; the first is {package}: {cause}")


@app.command()
def synth(
    recipe: RecipePath,
    pools: Annotated[list[str] | None, typer.Argument(help="Which of the recipe's pools. Default: all.")] = None,
    jobs: JobsOption = None,
) -> None:
    """Make the pools of strips: synthetic pages, printed PDFs and real scans."""
    with train_extra():
        from inkstyle.threads import usable_cores
        from inkstyle.training.build_pools import build_pool
        from inkstyle.training.recipe import load_recipe

        loaded = load_recipe(recipe)
        for name in pools or loaded.pools:
            typer.echo(build_pool(loaded, name, jobs or usable_cores()), err=True)


@app.command()
def pretrain(recipe: RecipePath) -> None:
    """Pre-train the encoder without labels. Resumes from its checkpoint."""
    with train_extra():
        from inkstyle.training.taco import pretrain

        pretrain.pretrain(_ready_for("pretrain", recipe))


@app.command()
def finetune(recipe: RecipePath) -> None:
    """Train the line model's heads, and its encoder unless the recipe says `linear`. Resumes from its checkpoint."""
    with train_extra():
        from inkstyle.training.taco import finetune

        finetune.finetune(_ready_for("finetune", recipe))


@app.command()
def classify(recipe: RecipePath) -> None:
    """Train the paper's six heads on segments, with any backbone. Resumes from its checkpoint."""
    with train_extra():
        from inkstyle.training.taco import classify

        classify.classify(_ready_for("classify", recipe))


@app.command()
def characters(
    recipe: RecipePath,
    output: Annotated[Path, typer.Option("--output", "-o", help="The ONNX file, for `inkstyle read --characters`.")],
) -> None:
    """Train the character detector, and export it. Resumes from its checkpoint."""
    with train_extra():
        from inkstyle.training.characters.stage import export_characters, train_characters
        from inkstyle.training.whole_batch import is_first_process

        loaded = _ready_for("characters", recipe)
        train_characters(loaded)
        if is_first_process():
            export_characters(loaded, output)


@app.command()
def experiments(
    recipe: RecipePath,
    tables: Annotated[list[int] | None, typer.Option("--table", help="1 to 5; may be repeated. Default: all.")] = None,
    minutes: Annotated[
        float, typer.Option(min=0.001, help="CPU time of a run. All tables take 41 times as much.")
    ] = 10,
    jobs: JobsOption = None,
) -> None:
    """Rerun the paper's tables, and draw its t-SNE and Grad-CAM figures. Resumes where it stopped."""
    with train_extra():
        from inkstyle.threads import usable_cores
        from inkstyle.training.experiments.plan import TABLES
        from inkstyle.training.experiments.rerun import rerun
        from inkstyle.training.recipe import load_recipe

        typer.echo(rerun(load_recipe(recipe), tables or list(TABLES), minutes, jobs or usable_cores()))


@app.command()
def cmtco(
    stage: Annotated[Literal["pretrain", "finetune", "export"], typer.Argument(metavar="pretrain|finetune|export")],
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE", help="A TOML file, such as recipes/handwriting.toml.")],
) -> None:
    """Train a handwriting recogniser from nothing, as the CMT-Co paper does. Resumes from its checkpoint."""
    with train_extra():
        from inkstyle.training.cmtco.export import export
        from inkstyle.training.cmtco.finetune import finetune
        from inkstyle.training.cmtco.pretrain import pretrain
        from inkstyle.training.cmtco.recipe import load_hand_recipe

        {"pretrain": pretrain, "finetune": finetune, "export": export}[stage](load_hand_recipe(recipe))


@app.command()
def context(recipe: RecipePath) -> None:
    """Train the page context on the fine-tuned model's words. Resumes from its checkpoint."""
    with train_extra():
        from inkstyle.training.context.stage import train_context

        train_context(_ready_for("context", recipe))


@app.command()
def detector(recipe: RecipePath) -> None:
    """Train the line detector, on tiles that it makes from the pools' sources. Resumes from its checkpoint."""
    with train_extra():
        from inkstyle.training.detector.stage import train_detector
        from inkstyle.training.recipe import load_recipe

        train_detector(load_recipe(recipe))


@app.command()
def spotter(recipe: RecipePath) -> None:
    """Train the network that tells handwriting from print. Resumes from its checkpoint."""
    with train_extra():
        from inkstyle.training.spotter.stage import train_spotter

        train_spotter(_ready_for("spotter", recipe))


@app.command()
def export(
    recipe: RecipePath,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write, for `inkstyle read --model`.")],
) -> None:
    """Write the trained networks as ONNX and safetensors files, then fit what depends on them."""
    with train_extra():
        from inkstyle.training.export import export_model
        from inkstyle.training.recipe import load_recipe

        export_model(load_recipe(recipe), output)


@app.command()
def catalogue(
    recipe: RecipePath,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The folder of an exported model.")],
) -> None:
    """Rebuild only a model's font catalogue, from the recipe's fonts."""
    with train_extra():
        from inkstyle.training.catalogue import build_catalogue
        from inkstyle.training.recipe import load_recipe

        built = build_catalogue(load_recipe(recipe), model)
        typer.echo(f"{model}: {len(built.families)} families, {len(built.styles)} faces", err=True)
