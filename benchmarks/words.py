"""How well given words are told from another page's, and found again from their lines or regions."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

from inkstyle.engine import Engine
from inkstyle.errors import InputError
from inkstyle.formats.pieces import GivenPage, Piece, hull
from inkstyle.given import fit_words, load_words
from inkstyle.pages import open_pages
from inkstyle.settings import Settings


def as_lines(page):
    return [Piece(" ".join(word.text for word in line), hull(word.box for word in line), "line") for line in page.lines]


def as_regions(page):
    """Lines that follow closely and start at about the same place make a region."""
    regions = []
    for line in as_lines(page):
        left, top, _, bottom = line.box
        if regions and -5 < top - regions[-1].box[3] < bottom - top and abs(left - regions[-1].box[0]) < 80:
            last = regions.pop()
            line = Piece(f"{last.text}\n{line.text}", hull([last.box, line.box]))
        regions.append(line._replace(level="region"))
    return regions


def stretched(page, size):
    scales = (size[0] / page.size[0], size[1] / page.size[1]) * 2

    def moved(word):
        return word._replace(box=tuple(number * scale for number, scale in zip(word.box, scales, strict=True)))

    return GivenPage([list(map(moved, line)) for line in page.lines], size)


def is_found(box, truth):
    shared = min(box[2], truth[2]) - max(box[0], truth[0])
    is_level = min(box[3], truth[3]) > max(box[1], truth[1])
    return is_level and shared > 0.7 * (max(box[2], truth[2]) - min(box[0], truth[0]))


def verdict(page, image):
    calls = []
    try:
        fit_words(page, image, lambda: calls.append(1) or [])
    except InputError:
        return "refused"
    return "doubted" if calls else "accepted"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds images/ and words/")
    parser.add_argument("--every", type=int, default=1, help="take every nth page")
    parser.add_argument("--find", action="store_true", help="also find the words of lines and regions, which runs OCR")
    options = parser.parse_args()
    images = {path.stem: path for path in (options.folder / "images").iterdir()}
    engine, scores, previous = Engine(Settings()), defaultdict(list), None
    for path in sorted((options.folder / "words").iterdir())[:: options.every]:
        image, (page,) = next(open_pages(images[path.stem])), load_words(path.read_bytes(), str(path))
        scores["own words accepted with no OCR"].append(verdict(page, image) == "accepted")
        if previous:
            scores["another page's refused"].append(verdict(stretched(previous, page.size), image) == "refused")
        previous = page
        if not options.find:
            continue
        truth = [word.box for line in page.lines for word in line]
        for how, found in (("aligned", engine.read_lines(image).lines), ("by the gaps", [])):
            for name, pieces in (("lines", as_lines(page)), ("regions", as_regions(page))):
                lines = fit_words(GivenPage([[piece] for piece in pieces], page.size), image, found.copy)
                scores[f"{name}, {how}"] += map(
                    is_found, (word.box for line in lines for word in line.words), truth, strict=False
                )
    for name, results in scores.items():
        print(f"{name}: {mean(results):.3f} of {len(results)}")


if __name__ == "__main__":
    main()
