"""Reading a PDF's pages from their pixels, and scoring the result."""

from collections.abc import Iterator
from pathlib import Path

from inkstyle.errors import InputError
from inkstyle.evaluation.scores import Mistake, Scores
from inkstyle.evaluation.specimens import Specimen, specimens
from inkstyle.reader import Reader
from inkstyle.threads import map_in_order


def evaluate(
    reader: Reader, path: Path, kind: str, ocr: bool, scores: Scores
) -> Iterator[tuple[Specimen, list[Mistake]]]:
    """Add each page to `scores`, and yield it with its mistakes. Without `ocr`, the true words and boxes are given."""
    found_text = False
    for specimen, page in map_in_order(
        lambda one: (one, reader.engine.read_page(one.image, None if ocr else one.unstyled)), specimens(path, kind)
    ):
        found_text = True
        yield specimen, scores.add([word for line in specimen.truth for word in line.words], page.words)
    if not found_text:
        raise InputError(f"{path}: no page has text of its own to compare with; is it a scan?")
