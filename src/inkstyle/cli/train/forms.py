"""`inkstyle train forms`."""

from pathlib import Path
from typing import Annotated

import typer

from inkstyle.cli.train.common import FittedModel, NewModel, Seed, Steps, train_extra

app = typer.Typer(no_args_is_help=True, help="Label the headers, questions and answers of forms.")


@app.command("fit")
def fit_forms(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="With annotations/ and images/, as FUNSD has them.")],
    output: NewModel,
    validation: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Forms to report on. Default: testing_data/, or a tenth.")
    ] = None,
    attributes: Annotated[bool, typer.Option(help="Whether the words' attributes are painted into the ResNet.")] = True,
    steps: Steps = 2000,
    seed: Seed = 0,
) -> None:
    """Train on labelled forms, and report on others. Resumes from its checkpoint."""
    with train_extra():
        from inkstyle.training.forms import fit

        typer.echo(fit.fit_forms(folder, validation, fit.FormsRecipe(steps=steps, seed=seed, grid=attributes), output))


@app.command("predict")
def predict_forms(
    page: Annotated[Path, typer.Argument(metavar="PAGE", help="An image or a PDF.")],
    model: FittedModel,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")] = Path(),
    entities: Annotated[
        Path | None, typer.Option(metavar="FILE", help="FUNSD's JSON, whose entities to label. Default: find them.")
    ] = None,
) -> None:
    """Label a form, and write NAME.entities.json and the overlay NAME.entities.png."""
    with train_extra():
        from inkstyle.training.forms import predict

        for path in predict.predict_forms(page, model, entities, output):
            typer.echo(typer.format_filename(path), err=True)
