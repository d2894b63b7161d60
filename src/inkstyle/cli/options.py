"""What several commands share."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from inkstyle.settings import HANDWRITING_FILE, SHIPPED_HANDWRITING

ModelOption = Annotated[Path | None, typer.Option(metavar="DIR", help="An exported model to use.")]
OcrModelOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A PaddleOCR recogniser (ONNX), for other scripts.")
]
FontsOption = Annotated[Path | None, typer.Option(metavar="DIR", help="Name only the fonts in this folder.")]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", "-j", metavar="N", min=1, help="Processes. Default: one a usable core.")
]
HandwritingOption = Annotated[
    Path | None, typer.Option(metavar="[MODEL]", help="Read handwritten lines, with the shipped model or with yours.")
]
TimeoutOption = Annotated[float, typer.Option(metavar="SECONDS", min=1, help="Give up on a page after this long.")]


class WithHandwriting(TyperCommand):
    """`--handwriting` takes the next argument only if that is a model's folder, since it may as well be an input."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = args[: args.index("--")] if "--" in args else args
        filled = [
            f"{word}={SHIPPED_HANDWRITING}" if word == "--handwriting" and not _is_hand_model(after) else word
            for word, after in zip(options, [*options[1:], None], strict=False)
        ]
        return super().parse_args(ctx, [*filled, *args[len(options) :]])


def _is_hand_model(argument: str | None) -> bool:
    return argument is not None and os.path.exists(Path(argument, HANDWRITING_FILE))  # noqa: PTH110  Path's can raise


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """So that `kill` leaves no temporary copy of a document behind."""
    before = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
