"""`inkstyle read`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from inkstyle.cli.messages import paused, progress_bar, report
from inkstyle.errors import InkstyleError, OutputError, UsageError

if TYPE_CHECKING:
    from inkstyle.document import Document, Struck


def read(
    inputs: Annotated[
        list[Path],
        # An unreadable file is that input's failure, not a wrong call.
        typer.Argument(metavar="INPUT", readable=False, help="Images and PDFs."),
    ],
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE|DIR/", help="Where to write, if not to stdout."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(help="json, markdown, text, html or docx. By default the output's suffix, or markdown."),
    ] = None,
    words: Annotated[
        Path | None,
        typer.Option(metavar="FILE|DIR", help="Take the words from hOCR. A folder is matched to the inputs by stem."),
    ] = None,
    struck: Annotated[
        Literal["mark", "drop", "keep"],
        typer.Option(help="Mark struck text as struck, drop it, or keep it as plain text."),
    ] = "mark",
    dpi: Annotated[
        float | None,
        typer.Option(metavar="N", help="The true resolution of images, and the one at which to render PDFs."),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="An exported model to use in place of the shipped one."),
    ] = None,
) -> None:
    """Read the words of scans, and the style of each word."""
    from inkstyle.batch import read_many
    from inkstyle.cli.destinations import choose_destinations
    from inkstyle.given import find_words
    from inkstyle.pages.resolution import check_dpi
    from inkstyle.reader import Reader

    check_dpi(dpi)
    if words and len(inputs) > 1 and not words.is_dir():
        raise UsageError(f"with several inputs, --words must be a folder, and {words} is not one")
    word_files = [find_words(words, source) for source in inputs] if words else []
    destinations = choose_destinations(inputs, output, format, keep=inputs + word_files)

    exit_code = 0
    with progress_bar() as progress:
        bar = progress.add_task("Reading", total=len(inputs))
        results = read_many(
            Reader(model), inputs, words=words, dpi=dpi, on_progress=lambda done: progress.update(bar, completed=done)
        )
        for result, path in zip(results, destinations.paths, strict=True):
            with paused(progress):
                try:
                    if isinstance(result, InkstyleError):
                        raise result
                    _write(result, path, destinations.format, struck, separate=len(inputs) > 1)
                except InkstyleError as error:
                    report(error)
                    exit_code = max(exit_code, error.exit_code)
    raise typer.Exit(exit_code)


def _write(document: "Document", path: Path | None, format: str, struck: "Struck", separate: bool) -> None:
    from inkstyle import formats

    if path is not None:
        formats.save(document, path, format, struck)
        return
    data = formats.render(document, format, struck)
    try:
        sys.stdout.buffer.write(data + b"\n" if separate else data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # as under `| head`; typer exits quietly
    except OSError as error:
        raise OutputError(f"stdout: cannot be written: {error.strerror}") from error
