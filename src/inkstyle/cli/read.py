"""`inkstyle read`."""

import logging
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from inkstyle.cli.messages import paused, progress_bar, report
from inkstyle.cli.options import (
    FontsOption,
    HandwritingOption,
    JobsOption,
    ModelOption,
    OcrModelOption,
    TimeoutOption,
    unwinding_on_termination,
)
from inkstyle.errors import UsageError
from inkstyle.settings import Settings

if TYPE_CHECKING:
    from inkstyle.batch.run import Batch


def read(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Images, PDFs, folders, or - for stdin.")],
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE|DIR/", help="Where to write, if not to stdout.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="F",
            help="json, markdown, text, html, docx, hocr, alto, page, csv or png. "
            "By default the output's suffix, or markdown.",
        ),
    ] = None,
    words: Annotated[
        Path | None,
        typer.Option(metavar="FILE|DIR", help="Another engine's OCR result. A folder is matched to inputs by stem."),
    ] = None,
    struck: Annotated[
        Literal["mark", "drop", "keep"],
        typer.Option(help="Mark struck text as struck, drop it, or keep it as plain text."),
    ] = "mark",
    track_changes: Annotated[
        bool, typer.Option("--track-changes", help="Write a redline as Word's deletions and insertions (DOCX).")
    ] = False,
    pages: Annotated[str | None, typer.Option(metavar="1-3,7,10-", help="Read only these pages.")] = None,
    password: Annotated[
        str | None, typer.Option(metavar="TEXT", envvar="INKSTYLE_PASSWORD", help="Opens encrypted PDFs.")
    ] = None,
    ocr: Annotated[bool, typer.Option("--ocr", help="Read PDFs from their pixels even where they have text.")] = False,
    dpi: Annotated[
        float | None,
        typer.Option(metavar="N", help="The true resolution of images, and the one at which to render PDFs."),
    ] = None,
    model: ModelOption = None,
    ocr_model: OcrModelOption = None,
    fonts: FontsOption = None,
    characters: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="A character detector, for each character's box and style.")
    ] = None,
    handwriting: HandwritingOption = None,
    resume: Annotated[bool, typer.Option("--resume", help="Keep what an earlier run of this call finished.")] = False,
    jobs: JobsOption = None,
    timeout: TimeoutOption = 300,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Read the pages on this dask scheduler's workers.")
    ] = None,
) -> None:
    """Read the words of scans and PDFs, and the style of each word."""
    from inkstyle.batch.workers import Workers
    from inkstyle.threads import usable_cores

    if output == "":  # as from a shell variable that is not set
        raise UsageError("-o is empty; name a file or a folder")
    if [*inputs, str(words)].count("-") > 1:
        raise UsageError("stdin (-) can be read only once")
    if resume and output in (None, "-"):
        raise UsageError("--resume continues output files; add -o")
    with ExitStack() as stack:
        stack.enter_context(unwinding_on_termination())
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="inkstyle-")))
        workers = stack.enter_context(closing(Workers(jobs or usable_cores())))
        workers.start(len(inputs))  # first, so that they import while we do

        from inkstyle.batch.run import Batch
        from inkstyle.batch.steps import Item
        from inkstyle.batch.tasks import Request
        from inkstyle.cli.destinations import choose_format, choose_paths, is_folder
        from inkstyle.cli.inputs import find_inputs, match_words
        from inkstyle.files import Protected
        from inkstyle.formats.writing import Options
        from inkstyle.pages.selection import parse_pages

        settings = Settings(model, ocr_model, fonts, characters, handwriting)
        request = Request(settings, parse_pages(pages), dpi, ocr, password)
        options = Options(struck, track_changes)
        found, problems = find_inputs(inputs, output, scratch)
        word_files = match_words(found, words, scratch)
        format = choose_format(output, format, next(iter(word_files), None), options)
        protected = Protected([*(each.path for each in found), *word_files])
        targets = choose_paths([each.relative for each in found], output, format, protected)
        items = [Item(each.name, each.path, *rest) for each, *rest in zip(found, word_files, targets, strict=True)]
        batch = Batch(items, request, format, options, workers, protected, scratch, resume, timeout, is_folder(output))
        for problem in problems:
            report(problem)
        if cluster:
            from inkstyle.batch.cluster import Cluster

            logging.disable()  # dask logs tracebacks of failures that get one line from us
            stack.callback(logging.disable, logging.NOTSET)
            batch.cluster = connected = stack.enter_context(closing(Cluster(cluster)))
            if not connected.threads:
                report(f"waiting for workers at {cluster}")
        in_full = _present(batch)
    raise typer.Exit(0 if in_full and not problems else 1)


def _present(batch: Batch) -> bool:
    """Run the batch, and tell whether every input was read in full and written."""
    from inkstyle.files import chunks_of, writing

    in_full = True
    with progress_bar() as progress:
        bar = progress.add_task("Reading", total=len(batch.items))
        batch.on_progress = lambda share: progress.advance(bar, share)
        with closing(batch.run()) as jobs:
            for job in jobs:
                if not (job.problems or job.notes or job.stdout):
                    continue
                in_full = in_full and not job.problems
                with paused(progress), writing("stdout"):
                    if job.stdout:
                        sys.stdout.buffer.writelines(chunks_of(job.stdout))
                        sys.stdout.buffer.write(b"\n" if len(batch.items) > 1 else b"")
                        sys.stdout.buffer.flush()
                    for message in (*job.notes, *job.problems):
                        report(message)
    return in_full
