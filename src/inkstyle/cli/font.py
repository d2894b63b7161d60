"""`inkstyle font`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from inkstyle.cli.messages import report
from inkstyle.cli.options import ModelOption
from inkstyle.errors import InputError

if TYPE_CHECKING:
    from inkstyle.identify import FontResult, FoundFont


def font(
    images: Annotated[
        list[Path],
        typer.Argument(metavar="IMAGE...", readable=False, help="A word, a line, a logo or a screenshot; - for stdin."),
    ],
    fonts: Annotated[Path | None, typer.Option(metavar="DIR", help="Choose only among this folder's fonts.")] = None,
    format: Annotated[Literal["text", "json"], typer.Option(help="Of the answer.")] = "text",
    model: ModelOption = None,
) -> None:
    """Name the font in a picture."""
    from inkstyle.identify import identify_with
    from inkstyle.models import Models
    from inkstyle.settings import Settings
    from inkstyle.threads import map_in_order, usable_cores

    models = Models(Settings(model=model, fonts=fonts, threads=usable_cores() if len(images) == 1 else 1))

    def identify(path: Path) -> FontResult | InputError:
        try:
            return identify_with(models, typer.get_binary_stream("stdin").read() if str(path) == "-" else path)
        except InputError as error:
            return error

    entries, failed = [], False
    names = ["stdin" if str(path) == "-" else str(path) for path in images]
    for name, result in zip(names, map_in_order(identify, images), strict=True):
        if isinstance(result, InputError):
            report(result)
            entries.append({"source": name, "known": False, "matches": [], "others": [], "error": str(result)})
            failed = True
        elif format == "json":
            entries.append({"source": name} | result.model_dump(exclude={"source"}))
        else:
            typer.echo(_describe(f"{typer.format_filename(name)}:", result))
            for other in result.others:
                typer.echo(_describe("  also", other, shown=1))
    if format == "json":
        typer.echo(json.dumps(entries, indent=2))
    raise typer.Exit(int(failed))


def _describe(title: str, found: FoundFont, shown: int | None = None) -> str:
    lines = [f"{title} “{found.text}”" + ("" if found.known else " is probably in no font of the catalogue; nearest:")]
    for match in found.matches[:shown]:
        lines.append(f"  {match.score:6.1%}  {f'{match.family} {match.style}':36} {match.licence}, {match.source}")
    return "\n".join(lines)
