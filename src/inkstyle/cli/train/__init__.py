"""`inkstyle train`: everything that needs the `train` extra."""

import typer

from inkstyle.cli.train import adapting, fontgen, forms, stages

app = typer.Typer(no_args_is_help=True, help="Make training data, and train and export a model.")
app.add_typer(adapting.app)
app.add_typer(stages.app)
app.add_typer(forms.app, name="forms")
app.add_typer(fontgen.app, name="fontgen")
