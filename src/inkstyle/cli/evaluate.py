"""`inkstyle evaluate`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from inkstyle.cli.messages import paused, progress_bar, report
from inkstyle.cli.options import ModelOption
from inkstyle.errors import InputError


class Device(StrEnum):
    PRINT = "print"
    SCREEN = "screen"
    SCAN = "scan"
    FAX = "fax"
    PHOTO = "photo"
    WORN = "worn"


def evaluate(
    pdfs: Annotated[list[Path], typer.Argument(metavar="PDF...", help="Born-digital PDFs.")],
    devices: Annotated[
        list[Device] | None, typer.Option("--device", help="What to simulate; may be repeated. Default: scan.")
    ] = None,
    ocr: Annotated[bool, typer.Option("--ocr", help="Find and read the words too, in place of the true ones.")] = False,
    errors: Annotated[Path | None, typer.Option(metavar="DIR", help="Draw each page's mistakes here.")] = None,
    format: Annotated[Literal["text", "json"], typer.Option(help="Of the figures.")] = "text",
    model: ModelOption = None,
) -> None:
    """Measure accuracy on your own documents: print each page through a simulated device, read it, and compare."""
    from inkstyle.evaluation import run
    from inkstyle.evaluation.picture import draw_mistakes
    from inkstyle.evaluation.scores import Scores
    from inkstyle.files import make_folder, write_atomically
    from inkstyle.reader import Reader

    if errors:
        make_folder(errors)
    reader, failed = Reader(model), False
    scores = {device.value: Scores() for device in devices or [Device.SCAN]}
    with progress_bar() as progress:
        for index, path in enumerate(progress.track(pdfs, description="Evaluating"), start=1):
            try:
                for kind, tally in scores.items():
                    for specimen, mistakes in run.evaluate(reader, path, kind, ocr, tally):
                        if errors and mistakes:
                            write_atomically(
                                errors / f"{index}-{specimen.name}.png", draw_mistakes(specimen.image, mistakes)
                            )
            except InputError as error:
                failed = True
                with paused(progress):
                    report(error)

    figures = {kind: tally.figures() for kind, tally in scores.items()}
    if not ocr:
        figures = {
            kind: {name: value for name, value in row.items() if name not in ("text", "struck")}
            for kind, row in figures.items()
        }
    if format == "json":
        typer.echo(
            json.dumps(
                {
                    kind: {"words": tally.words, **figures[kind], "calibration_error": tally.calibration_errors()}
                    for kind, tally in scores.items()
                },
                indent=2,
            )
        )
    elif any(figures.values()):
        typer.echo(" " * 14 + "".join(f"{kind:>8}" for kind in scores))
        typer.echo(f"{'words':14}" + "".join(f"{tally.words:8}" for tally in scores.values()))
        for name in dict.fromkeys(name for row in figures.values() for name in row):
            typer.echo(
                f"{name:14}" + "".join(f"{row[name]:8.3f}" if name in row else " " * 8 for row in figures.values())
            )
    raise typer.Exit(int(failed))
