"""How much `inkstyle train adapt` gains on dot-matrix print.

    python benchmarks/adapt.py print ../shared/data/pdfs/pdfs.zip runs/dots/train --pages 30
    python benchmarks/adapt.py print ../shared/bench/documents/pages runs/dots/test
    inkstyle train adapt --corrected runs/dots/train -o runs/dots/model
    python benchmarks/adapt.py score runs/dots/test runs/dots/model

`print` puts born-digital pages through a simulated pin printer and a scanner. Beside each image it writes the PDF's own
words and styles as result JSON, which stands for a user's corrections. With `--spaced`, the pages are synthetic
instead, and their letter-spaced words have the attribute `spaced`.
"""

import argparse
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from inkstyle.document import Block, Document, Page
from inkstyle.evaluation.specimens import moved_box
from inkstyle.pages.pdf import open_pdf
from inkstyle.pdf import read_lines
from inkstyle.runtime import WEIGHTS
from inkstyle.scanner import capture, draw_device
from inkstyle.style.model import StyleModel
from inkstyle.training.adapt.corrected import CorrectedPages
from inkstyle.training.adapt.report import count_errors, report
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.sources import list_files

PINS_PER_INCH, CELL = 110, 4  # and the pixels of each pin's cell
DPI = PINS_PER_INCH * CELL
FEWEST_WORDS, MOST_INCHES = 100, 15


def pin_printed(page, rng):
    """Each dark pixel becomes a round dot. The nine pins strike unevenly, and the ribbon has faded."""
    grey = page.render(scale=PINS_PER_INCH / 72, grayscale=True).to_numpy().squeeze()
    force = np.resize(rng.uniform(0.55, 1, 9), len(grey))[:, None] * rng.uniform(0.75, 1, grey.shape)
    dot = np.float32([[0.1, 0.6, 0.6, 0.1], [0.6, 1, 1, 0.6], [0.6, 1, 1, 0.6], [0.1, 0.6, 0.6, 0.1]])
    ink = np.kron(((grey < 160) * force).astype(np.float32), dot)
    return (255 - 255 * ink).astype(np.uint8)


def save(folder, name, pixels, dpi, lines):
    Image.fromarray(pixels).save(folder / f"{name}.png", dpi=(dpi, dpi))
    page = Page(number=1, width=pixels.shape[1], height=len(pixels), dpi=dpi, blocks=[Block(lines=lines)])
    Document(source=f"{name}.png", pages=[page]).save(folder / f"{name}.json")


def print_page(page, name, folder, rng):
    lines = read_lines(page, DPI)
    words = [word for line in lines for word in line.words]
    if len(words) < FEWEST_WORDS or max(page.get_size()) > 72 * MOST_INCHES:
        return False
    device = replace(draw_device("scan", rng), dpi=int(rng.uniform(200, 300)), spread=0, show_through=0)
    pixels, transform = capture(pin_printed(page, rng), DPI, device, rng)
    for word in words:
        unknown = {field: None for field in ("font", "size") if not word.confidence.get(field, 1)}
        for part in (word, *(word.runs or ())):
            part.box, part.style = moved_box(part.box, transform), part.style.model_copy(update=unknown)
    save(folder, name, pixels, device.dpi, [line.model_copy(update={"baseline": []}) for line in lines])
    return True


def print_pages(options):
    """The first page of each file, in a random order."""
    rng, printed = np.random.default_rng(0), 0
    files = list_files(PoolRecipe("pdfs", files=str(options.source)), ".pdf")
    options.folder.mkdir(parents=True, exist_ok=True)
    for file in map(files.__getitem__, rng.permutation(len(files))):
        with open_pdf(file.read_bytes()) as pdf, closing(pdf[0]) as page:
            printed += print_page(page, file.stem, options.folder, rng)
        if printed == options.pages:
            break


def score(options):
    pages = CorrectedPages(sorted(options.folder.glob("*.json")), StyleModel(WEIGHTS).line)
    before, after = (count_errors(model, map(pages.specimen, range(len(pages)))) for model in (None, options.model))
    print(report("corrected", len(pages), before, after, ()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    printing, scoring = commands.add_parser("print"), commands.add_parser("score")
    printing.add_argument("source", type=Path)
    printing.add_argument("folder", type=Path)
    printing.add_argument("--pages", type=int)
    scoring.add_argument("folder", type=Path)
    scoring.add_argument("model", type=Path)
    printing.set_defaults(run=print_pages)
    scoring.set_defaults(run=score)
    options = parser.parse_args()
    options.run(options)
