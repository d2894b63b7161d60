"""The `train` commands that teach a shipped model a user's own documents."""

from pathlib import Path
from typing import Annotated

import typer

from inkstyle.cli.train.common import train_extra
from inkstyle.settings import SHIPPED_HANDWRITING

app = typer.Typer()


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
    with train_extra():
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
    with train_extra():
        from inkstyle.training.archive.run import train_handwriting

        typer.echo(train_handwriting(inputs, validation or [], start_from, steps, output))
