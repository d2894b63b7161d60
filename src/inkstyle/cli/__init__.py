"""The `inkstyle` command. Each sub-command imports what is heavy inside its function, so that `--help` is quick."""

import os
import sys
import warnings
from typing import Annotated

import typer

import inkstyle
from inkstyle.cli import evaluate, font, fonts, read, serve, train
from inkstyle.cli.messages import report
from inkstyle.cli.options import WithHandwriting
from inkstyle.errors import InkstyleError

# Plain help, as rich would double the time that it takes.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command(cls=WithHandwriting)(read.read)
app.command()(font.font)
app.add_typer(fonts.app, name="fonts")
app.command(cls=WithHandwriting)(serve.serve)
app.command()(evaluate.evaluate)
app.add_typer(train.app, name="train")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"inkstyle {inkstyle.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Read how text looks: font, size, colour, bold, italic, underline and strike for every word of a scan."""


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and exit with its code."""
    warnings.filterwarnings("ignore", module=r"PIL\.")  # a damaged image gets one line, from us
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads spin, on the cores that the networks need
    try:
        app(arguments, prog_name="inkstyle")
    except InkstyleError as error:
        report(error)
        sys.exit(error.exit_code)
    except OSError as error:  # such as a folder that may not be looked into
        report(error)
        sys.exit(1)
