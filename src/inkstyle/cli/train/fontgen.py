"""`inkstyle train fontgen`."""

from pathlib import Path
from typing import Annotated

import typer

from inkstyle.cli.train.common import FittedModel, NewModel, Seed, Steps, train_extra

app = typer.Typer(no_args_is_help=True, help="Draw text in the style of a sample.")


@app.command("fit")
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
    with train_extra():
        from inkstyle.runtime import WEIGHTS
        from inkstyle.training.fontgen import fit, stage

        encoder = {"shipped": WEIGHTS, "random": None}.get(discriminator, Path(discriminator))
        settings = stage.FontgenRecipe(steps=steps, batch=batch, seed=seed, paired=paired, encoder=encoder)
        typer.echo(fit.fit_fontgen(folder, settings, output))


@app.command("predict")
def predict_fontgen(
    sample: Annotated[Path, typer.Argument(metavar="SAMPLE", help="A picture of a word or a line.")],
    text: Annotated[str, typer.Option("--text", metavar="TEXT", help="What to draw.")],
    model: FittedModel,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A PNG file. Default: NAME.drawn.png.")
    ] = None,
) -> None:
    """Draw text in the style of a sample's most prominent line."""
    with train_extra():
        from inkstyle.training.fontgen.predict import predict_text

        predict_text(sample, text, model, output := output or Path(f"{sample.stem}.drawn.png"))
        typer.echo(typer.format_filename(output), err=True)
