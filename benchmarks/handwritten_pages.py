"""Pages that mix unseen writers with print: the `handwritten` flag, and the text of both.

    python benchmarks/handwritten_pages.py make ../shared/data/handwriting runs/fonts runs/mixed [--split validation]
    python benchmarks/handwritten_pages.py score runs/mixed [--handwriting]

Each page has one writer's real lines, alone in a row or as the answer after a printed label, among printed lines of
which half are in script fonts. Every fourth page is all handwriting. Pages go through a simulated scanner.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

import inkstyle
from inkstyle.evaluation.text import error_rates
from inkstyle.scanner import capture, draw_device, move_points
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.spotter.pages import DPI, HandwrittenPages

FEWEST_LINES = 6


def make(data: Path, fonts: Path, output: Path, split: str) -> None:
    source = HandwrittenPages(PoolRecipe("handwritten", files=str(data), split=split), fonts)
    output.mkdir(parents=True)
    for number, writer in enumerate(writer for writer in source.writers if len(writer.rows) >= FEWEST_LINES):
        rng = np.random.default_rng(number)
        page, rows = source.compose(writer, number % 4 != 3, rng)
        pixels, transform = capture(page, DPI, draw_device("scan", rng), rng)
        Image.fromarray(pixels).save(output / f"{number:02}.png")
        regions = [piece._asdict() for row in rows for piece in row]
        truth = {"regions": regions, "back": np.linalg.inv(transform).tolist(), "collection": writer.collection}
        (output / f"{number:02}.json").write_text(json.dumps(truth))


def words_by_region(page: inkstyle.Page, truth: dict) -> list[list[inkstyle.Word]]:
    """Each word goes to the region that its middle is nearest to, from left to right."""
    boxes, found = np.array([region["box"] for region in truth["regions"]]), [[] for _ in truth["regions"]]
    for word in sorted(page.words, key=lambda word: word.box[0]):
        x, y = move_points(np.reshape(word.box, (2, 2)).mean(0, keepdims=True), np.array(truth["back"]))[0]
        aside = np.maximum(boxes[:, 0] - x, x - boxes[:, 2]).clip(0)
        found[np.argmin(aside + abs(y - boxes[:, 1::2].mean(1)))].append(word)
    return found


def score(folder: Path, **options: object) -> None:
    """A region's true words count as flagged by the share of its found words that are. Unfound ones are missed."""
    reader, texts, seconds = inkstyle.Reader(jobs=1, **options), defaultdict(list), []
    flagged, counts = defaultdict(float), defaultdict(int)
    for path in sorted(folder.glob("*.png")):
        truth, started = json.loads(path.with_suffix(".json").read_text()), time.perf_counter()
        page = reader.read(path).pages[0]
        seconds.append(time.perf_counter() - started)
        for region, words in zip(truth["regions"], words_by_region(page, truth), strict=True):
            kind, count = region["kind"], len(region["text"].split())
            counts[kind] += count
            flagged[kind] += count * sum(word.style.handwritten for word in words) / max(len(words), 1)
            said = " ".join(word.text for word in words)
            texts[truth["collection"] if kind == "hand" else kind].append((said, region["text"]))
    print(f"{len(seconds)} pages, {np.median(seconds):.2f} s each")
    print(f"handwritten F1 {2 * flagged['hand'] / (sum(flagged.values()) + counts['hand']):.3f}")
    for kind, count in counts.items():
        print(f"  {kind}: {flagged[kind] / count:.1%} of {count} words flagged")
    for kind, pairs in sorted(texts.items()):
        print(f"CER of {kind}: {error_rates(*zip(*pairs, strict=True))['cer']:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=("make", "score"))
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--split", default="test")
    parser.add_argument("--handwriting", nargs="?", const=True, default=False, metavar="MODEL")
    given = parser.parse_args()
    if given.command == "make":
        make(*given.folders, given.split)
    else:
        score(*given.folders, handwriting=given.handwriting)
