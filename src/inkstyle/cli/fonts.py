"""`inkstyle fonts`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from inkstyle.cli.messages import paused, progress_bar, report
from inkstyle.cli.options import ModelOption
from inkstyle.errors import InputError, UsageError
from inkstyle.settings import Settings, user_fonts

app = typer.Typer(no_args_is_help=True, help="List the font catalogue, and add your own fonts to it.")


@app.command("list")
def list_fonts(
    added: Annotated[bool, typer.Option("--added", help="Only the fonts that you have added.")] = False,
    format: Annotated[Literal["text", "json"], typer.Option(help="Of the list.")] = "text",
    model: ModelOption = None,
) -> None:
    """List the families that can be named."""
    from inkstyle.models import Models

    entries = [entry for entry in Models(Settings(model=model)).catalogue.describe() if entry["added"] or not added]
    if format == "json":
        typer.echo(json.dumps(entries, indent=2))
        return
    for entry in entries:
        mark = " (added)" if entry["added"] else ""
        typer.echo(f"{entry['family'] + mark:34} {entry['font_class']:8} {entry['licence']:12} {entry['source']}")


@app.command()
def add(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", readable=False, help="Font files, folders of them, or born-digital PDFs."),
    ] = None,
    system: Annotated[bool, typer.Option("--system", help="Add the fonts that are installed here.")] = False,
    model: ModelOption = None,
) -> None:
    """Teach Inkstyle your own fonts."""
    from inkstyle.catalogues.adding import entries_of
    from inkstyle.catalogues.shelf import Shelf
    from inkstyle.fonts.files import system_font_folders
    from inkstyle.models import Models
    from inkstyle.threads import usable_cores

    if not paths and not system:
        raise UsageError("name font files, folders or PDFs, or give --system")
    style, skipped, count = Models(Settings(model=model, threads=usable_cores())).style, [], 0
    with progress_bar() as progress:

        def skip(error: InputError) -> None:
            skipped.append(error)
            with paused(progress):
                report(f"{error}; skipped")

        files = entries_of(style, [*(paths or ()), *(system_font_folders() if system else ())], skip)
        for entries in filter(None, progress.track(files, description="Adding")):
            Shelf(user_fonts()).put(entries, style.fingerprint)
            count += len(entries)
            with paused(progress):
                for entry in entries:
                    known_as = "" if entry.family.name == entry.design else f", as {entry.family.name}"
                    typer.echo(f"added {entry.design} {entry.style}{known_as}")
    # Every system has fonts of symbols, and asking for all of them is not asking for those.
    raise typer.Exit(int(not count or bool(skipped and paths)))


@app.command()
def remove(
    families: Annotated[list[str], typer.Argument(metavar="FAMILY...", help="As `fonts list` names it.")],
) -> None:
    """Remove fonts that you have added."""
    from inkstyle.catalogues.shelf import Shelf

    missing = [family for family in families if not Shelf(user_fonts()).remove(family)]
    for family in families:
        if family not in missing:
            typer.echo(f"removed {family}")
    for family in missing:
        report(f"{family}: you have added no such family; the shipped ones cannot be removed")
    raise typer.Exit(int(bool(missing)))
