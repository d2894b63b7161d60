"""`inkstyle train`: everything that needs the `train` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from inkstyle.cli.read import JobsOption
from inkstyle.errors import SetupError
from inkstyle.settings import SHIPPED_HANDWRITING

if TYPE_CHECKING:
    from inkstyle.training.recipe import Recipe

app = typer.Typer(no_args_is_help=True, help="Make training data, and train and export a model.")
forms = typer.Typer(no_args_is_help=True, help="Label the headers, questions and answers of forms.")
fontgen = typer.Typer(no_args_is_help=True, help="Draw text in the style of a sample.")
app.add_typer(forms, name="forms")
app.add_typer(fontgen, name="fontgen")

RecipePath = Annotated[Path, typer.Argument(metavar="RECIPE", help="A TOML file, such as recipes/compact.toml.")]
NewModel = Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="A new folder, for `predict`.")]
FittedModel = Annotated[Path, typer.Option("--model", metavar="MODEL", help="The folder that `fit` wrote.")]
Steps = Annotated[int, typer.Option(metavar="N", min=1, help="Of training.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**31, help="Of the weights and the batches.")]


@contextmanager
def _extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(f"{error.name} is missing: install Inkstyle with its `train` extra") from error


def _ready_for(stage: str, path: Path) -> "Recipe":
    from inkstyle.training.pool import require_pools
    from inkstyle.training.recipe import load_recipe

    recipe = load_recipe(path)
    require_pools(recipe, getattr(recipe, stage))
    return recipe


@app.command()
def adapt(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder, for `inkstyle read --model`.")],
    corrected: Annotated[Path | None, typer.Option(metavar="DIR", help="Result JSON that you have corrected.")] = None,
    pdfs: Annotated[Path | None, typer.Option(metavar="DIR", help="Born-digital PDFs.")] = None,
    fonts: Annotated[Path | None, typer.Option(metavar="DIR", help="Font files.")] = None,
    scans: Annotated[Path | None, typer.Option(metavar="DIR", help="Scans without labels.")] = None,
    recipe: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file with a table [adapt].")] = None,
) -> None:
    """Adapt the shipped model to your documents, and report on pages held out from them."""
    with _extra():
        from inkstyle.training.adapt.material import Inputs
        from inkstyle.training.adapt.run import adapt
        from inkstyle.training.recipe import AdaptRecipe, load_adapt_recipe

        settings = load_adapt_recipe(recipe) if recipe else AdaptRecipe()
        typer.echo(adapt(Inputs(corrected, pdfs, fonts, scans), settings, output))


@app.command()
def handwriting(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="Files, folders or zip files: images of pages or lines, with ALTO, PAGE or .gt.txt for those that "
            "are transcribed; or Parquet.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder, for `inkstyle read --handwriting`.")],
    validation: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Transcribed lines to report on. Default: a tenth.")
    ] = None,
    start_from: Annotated[
        Path, typer.Option(metavar="MODEL", show_default=False, help="In place of the shipped model.")
    ] = SHIPPED_HANDWRITING,
    steps: Annotated[int | None, typer.Option(metavar="N", min=1, help="Default: by the amount of text.")] = None,
) -> None:
    """Teach the handwriting reader your hands, and report its errors on lines held out from them."""
    with _extra():
        from inkstyle.training.archive.run import train_handwriting

        typer.echo(train_handwriting(inputs, validation or [], start_from, steps, output))


@app.command()
def fonts(recipe: RecipePath) -> None:
    """Download the training fonts and word lists, and index them. Uses apt-get, npm and micromamba."""
    with _extra():
        from inkstyle.training.pdf_fonts import rebuild_pdf_fonts
        from inkstyle.training.recipe import load_recipe
        from inkstyle.training.synth.faces import index_fonts
        from inkstyle.training.synth.fetch import fetch_fonts
        from inkstyle.training.synth.text import save_word_lists

        loaded = load_recipe(recipe)
        folder = loaded.fonts
        failures = fetch_fonts(folder)
        rebuild_pdf_fonts(loaded)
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
    with _extra():
        from inkstyle.threads import usable_cores
        from inkstyle.training.build_pools import build_pool
        from inkstyle.training.recipe import load_recipe

        loaded = load_recipe(recipe)
        for name in pools or loaded.pools:
            typer.echo(build_pool(loaded, name, jobs or usable_cores()), err=True)


@app.command()
def pretrain(recipe: RecipePath) -> None:
    """Pre-train the encoder without labels. Resumes from its checkpoint."""
    with _extra():
        from inkstyle.training.taco import pretrain

        pretrain.pretrain(_ready_for("pretrain", recipe))


@app.command()
def finetune(recipe: RecipePath) -> None:
    """Train the line model's heads, and its encoder unless the recipe says `linear`. Resumes from its checkpoint."""
    with _extra():
        from inkstyle.training.taco import finetune

        finetune.finetune(_ready_for("finetune", recipe))


@app.command()
def classify(recipe: RecipePath) -> None:
    """Train the paper's six heads on segments, with any backbone. Resumes from its checkpoint."""
    with _extra():
        from inkstyle.training.taco import classify

        classify.classify(_ready_for("classify", recipe))


@app.command()
def characters(
    recipe: RecipePath,
    output: Annotated[Path, typer.Option("--output", "-o", help="The ONNX file, for `inkstyle read --characters`.")],
) -> None:
    """Train the character detector, and export it. Resumes from its checkpoint."""
    with _extra():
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
    with _extra():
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
    with _extra():
        from inkstyle.training.cmtco.export import export
        from inkstyle.training.cmtco.finetune import finetune
        from inkstyle.training.cmtco.pretrain import pretrain
        from inkstyle.training.cmtco.recipe import load_hand_recipe

        {"pretrain": pretrain, "finetune": finetune, "export": export}[stage](load_hand_recipe(recipe))


@app.command()
def context(recipe: RecipePath) -> None:
    """Train the page context on the fine-tuned model's words. Resumes from its checkpoint."""
    with _extra():
        from inkstyle.training.context.stage import train_context

        train_context(_ready_for("context", recipe))


@app.command()
def detector(recipe: RecipePath) -> None:
    """Train the line detector, on tiles that it makes from the pools' sources. Resumes from its checkpoint."""
    with _extra():
        from inkstyle.training.detector.stage import train_detector
        from inkstyle.training.recipe import load_recipe

        train_detector(load_recipe(recipe))


@app.command()
def spotter(recipe: RecipePath) -> None:
    """Train the network that tells handwriting from print. Resumes from its checkpoint."""
    with _extra():
        from inkstyle.training.spotter.stage import train_spotter

        train_spotter(_ready_for("spotter", recipe))


@app.command()
def export(
    recipe: RecipePath,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write, for `inkstyle read --model`.")],
) -> None:
    """Write the trained networks as ONNX and safetensors files, then fit what depends on them."""
    with _extra():
        from inkstyle.training.export import export_model
        from inkstyle.training.recipe import load_recipe

        export_model(load_recipe(recipe), output)


@app.command()
def catalogue(
    recipe: RecipePath,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The folder of an exported model.")],
) -> None:
    """Rebuild only a model's font catalogue, from the recipe's fonts."""
    with _extra():
        from inkstyle.training.catalogue import build_catalogue
        from inkstyle.training.recipe import load_recipe

        built = build_catalogue(load_recipe(recipe), model)
        typer.echo(f"{model}: {len(built.families)} families, {len(built.styles)} faces", err=True)


@forms.command("fit")
def fit_forms(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="With annotations/ and images/, as FUNSD has them.")],
    output: NewModel,
    validation: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Forms to report on. Default: testing_data/, or a tenth.")
    ] = None,
    attributes: Annotated[bool, typer.Option(help="Whether the words' attributes are painted into the ResNet.")] = True,
    steps: Steps = 3000,
    seed: Seed = 0,
) -> None:
    """Train on labelled forms, and report on others. Resumes from its checkpoint."""
    with _extra():
        from inkstyle.training.forms import fit

        typer.echo(fit.fit_forms(folder, validation, fit.FormsRecipe(steps=steps, seed=seed, grid=attributes), output))


@forms.command("predict")
def predict_forms(
    page: Annotated[Path, typer.Argument(metavar="PAGE", help="An image or a PDF.")],
    model: FittedModel,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")] = Path(),
    entities: Annotated[
        Path | None, typer.Option(metavar="FILE", help="FUNSD's JSON, whose entities to label. Default: find them.")
    ] = None,
) -> None:
    """Label a form, and write NAME.entities.json and the overlay NAME.entities.png."""
    with _extra():
        from inkstyle.training.forms import predict

        for path in predict.predict_forms(page, model, entities, output):
            typer.echo(typer.format_filename(path), err=True)


@fontgen.command("fit")
def fit_fontgen(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Font files, of two families or more.")],
    output: NewModel,
    discriminator: Annotated[
        str,
        typer.Option(metavar="WEIGHTS", help="`shipped`, `random`, a model's folder or a pre-training's checkpoint."),
    ] = "shipped",
    paired: Annotated[
        float, typer.Option(metavar="WEIGHT", min=0, max=1000, help="Of L1 against the true letter; 0 in DG-Font.")
    ] = 30,
    steps: Steps = 4000,
    batch: Annotated[int, typer.Option(metavar="N", min=1, help="Fonts in a step, with four letters each.")] = 4,
    seed: Seed = 0,
) -> None:
    """Train on fonts, and report on a tenth of the families, which is held out. Resumes from its checkpoint."""
    with _extra():
        from inkstyle.runtime import WEIGHTS
        from inkstyle.training.fontgen import fit, stage

        encoder = {"shipped": WEIGHTS, "random": None}.get(discriminator, Path(discriminator))
        settings = stage.FontgenRecipe(steps=steps, batch=batch, seed=seed, paired=paired, encoder=encoder)
        typer.echo(fit.fit_fontgen(folder, settings, output))


@fontgen.command("predict")
def predict_fontgen(
    sample: Annotated[Path, typer.Argument(metavar="SAMPLE", help="A picture of a word or a line.")],
    text: Annotated[str, typer.Option("--text", metavar="TEXT", help="What to draw.")],
    model: FittedModel,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A PNG file. Default: NAME.drawn.png.")
    ] = None,
) -> None:
    """Draw text in the style of a sample's most prominent line."""
    with _extra():
        from inkstyle.training.fontgen.predict import predict_text

        predict_text(sample, text, model, output := output or Path(f"{sample.stem}.drawn.png"))
        typer.echo(typer.format_filename(output), err=True)
