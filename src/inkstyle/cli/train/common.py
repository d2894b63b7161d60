"""What the `train` commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from inkstyle.errors import SetupError

NewModel = Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="A new folder, for `predict`.")]
FittedModel = Annotated[Path, typer.Option("--model", metavar="MODEL", help="The folder that `fit` wrote.")]
Steps = Annotated[int, typer.Option(metavar="N", min=1, help="Of training.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**31, help="Of the weights and the batches.")]


@contextmanager
def train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(f"{error.name} is missing: install Inkstyle with its `train` extra") from error
