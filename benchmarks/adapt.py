"""How much `inkstyle train adapt` gains on dot-matrix print.

    python benchmarks/adapt.py print ../shared/data/pdfs/pdfs.zip runs/dots/train --pages 30
    python benchmarks/adapt.py print ../shared/bench/documents/pages runs/dots/test --pages 30
    printf '[adapt]\\nattributes = ["spaced"]' > runs/dots/spaced.toml
    inkstyle train adapt --corrected runs/dots/train --recipe runs/dots/spaced.toml -o runs/dots/model
    python benchmarks/adapt.py score runs/dots/test runs/dots/model

`print` puts born-digital pages through a simulated pin printer and a scanner. Beside each image it writes the PDF's own
words and styles as result JSON, which stands for a user's corrections.
"""

import argparse
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pin_printer
from PIL import Image

from inkstyle.document import Block, Document, Line, Page
from inkstyle.evaluation.specimens import moved_box
from inkstyle.pages.pdf import open_pdf
from inkstyle.runtime import WEIGHTS
from inkstyle.scanner import capture, draw_device
from inkstyle.style.model import StyleModel
from inkstyle.training.adapt.corrected import CorrectedPages
from inkstyle.training.adapt.report import count_errors, report
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.sources import list_files

FEWEST_WORDS, MOST_INCHES = 100, 15


def print_page(page, mode, path, rng):
    if max(page.get_size()) > 72 * MOST_INCHES:
        return False
    printed, lines = getattr(pin_printer, mode)(page, rng)
    words = [word for line in lines for word in line.words]
    if len(words) < FEWEST_WORDS:
        return False
    device = replace(draw_device("scan", rng), dpi=int(rng.uniform(200, 300)), spread=0, show_through=0)
    pixels, transform = capture(printed, pin_printer.DPI, device, rng)
    for word in words:
        word.box = moved_box(word.box, transform)
    Image.fromarray(pixels).save(path, dpi=(device.dpi,) * 2, compress_level=1)
    blocks = [Block(lines=[Line(words=line.words) for line in lines])]
    truth = Page(number=1, width=pixels.shape[1], height=len(pixels), dpi=device.dpi, blocks=blocks)
    Document(source=path.name, pages=[truth]).save(path.with_suffix(".json"))
    return True


def print_pages(options):
    """The first page of each file, in a random order."""
    rng, printed = np.random.default_rng(0), 0
    files = list_files(PoolRecipe("pdfs", files=str(options.source)), ".pdf")
    options.folder.mkdir(parents=True, exist_ok=True)
    for file in map(files.__getitem__, rng.permutation(len(files))):
        with open_pdf(file.read_bytes()) as pdf, closing(pdf[0]) as page:
            printed += print_page(page, options.mode, options.folder / f"{file.stem}.png", rng)
        if printed == options.pages:
            break


def score(options):
    pages = CorrectedPages(sorted(options.folder.glob("*.json")), StyleModel(WEIGHTS).line)
    own = StyleModel(options.model).attributes
    before, after = (
        count_errors(model, map(pages.specimen, range(len(pages))), own) for model in (None, options.model)
    )
    print(report("corrected", len(pages), before, after, own))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    printing, scoring = commands.add_parser("print"), commands.add_parser("score")
    printing.add_argument("source", type=Path)
    printing.add_argument("folder", type=Path)
    printing.add_argument("--pages", type=int)
    printing.add_argument("--mode", choices=("draft", "graphics"), default="draft")
    scoring.add_argument("folder", type=Path)
    scoring.add_argument("model", type=Path)
    printing.set_defaults(run=print_pages)
    scoring.set_defaults(run=score)
    options = parser.parse_args()
    options.run(options)
