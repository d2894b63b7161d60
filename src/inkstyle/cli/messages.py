"""What the command line says on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from rich.progress import Progress


def report(message: object) -> None:
    """Print an error or a note as one line."""
    typer.echo(f"inkstyle: {' '.join(str(message).splitlines())}", err=True)


def progress_bar() -> Progress:
    """A bar that shows only on a terminal, and leaves nothing behind."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    return Progress(
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True, quiet=not sys.stderr.isatty()),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )


@contextmanager
def paused(progress: Progress) -> Iterator[None]:
    """Take the bar off the screen while something else is printed."""
    progress.stop()
    yield
    progress.start()
