"""Time every command and output format, through the command line and through Python, on four sizes of input.

    python benchmarks/commands.py PAGE NEWSPAPER PDF

PAGE and NEWSPAPER are images; a word is cut from the first. The born-digital PDF's pages are repeated to make a book.
Times of the command line include its start. Those of Python are for a reader that has loaded its models.
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageFont
from speed import INKSTYLE, run, timed

import inkstyle
from inkstyle.formats import FORMATS


def make_book(source: Path, count: int, path: Path) -> Path:
    book, pdf = pdfium.PdfDocument.new(), pdfium.PdfDocument(source)
    book.import_pages(pdf, [number % len(pdf) for number in range(count)])
    book.save(path)
    return path


def show(title: str, seconds: list[float]) -> None:
    print(f"{title:28}" + "".join(f"{each:11.3f}" for each in seconds), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("page", "newspaper", "pdf"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--book-pages", type=int, default=500)
    parser.add_argument("--book-formats", nargs="*", default=list(FORMATS), help="those to time on the book")
    for name in ("--forms", "--fontgen"):
        parser.add_argument(name, type=Path, metavar="MODEL", help="time its `predict` too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, os.environ["INKSTYLE_HOME"] = Path(name), name
        # First, because a child's peak memory counts that of this process when it started.
        for count in (options.book_pages // 10, options.book_pages):
            path = make_book(options.pdf, count, folder / "book.pdf")
            taken, memory = timed(partial(run, INKSTYLE, "read", path, "-o", folder / "book.json"))
            print(f"{count} pages to JSON: {taken:.1f} s, {memory:.0f} MB")
        longest = max(inkstyle.read(options.page).words, key=lambda word: word.box[2] - word.box[0])
        x0, y0, x1, y1 = longest.box
        Image.open(options.page).crop((x0 - 6, y0 - 6, x1 + 6, y1 + 6)).save(folder / "word.png")
        images = [folder / "word.png", options.page, options.newspaper]
        book = make_book(options.pdf, options.book_pages, folder / "book.pdf")

        def command(*arguments: object) -> float:
            return timed(partial(run, INKSTYLE, *arguments))[0]

        print(f"{'seconds':28}{'word':>11}{'page':>11}{'newspaper':>11}{'book':>11}")
        for warm_up in (inkstyle.read, inkstyle.identify_font):
            warm_up(images[0])
        seconds, documents = zip(*(timed(partial(inkstyle.read, path)) for path in [*images, book]), strict=True)
        show("inkstyle.read", list(seconds))
        for format in FORMATS:
            count = 4 if format in options.book_formats else 3
            show(
                f"  save, {format}",
                [timed(partial(each.save, folder / "saved", format))[0] for each in documents[:count]],
            )
            show(
                f"inkstyle read, {format}",
                [command("read", path, "--format", format, "-o", f"{folder}/out/") for path in [*images, book][:count]],
            )
        show("inkstyle read --handwriting", [command("read", path, "--handwriting") for path in images])
        for name, model, more in (
            ("forms", options.forms, ["-o", folder]),
            ("fontgen", options.fontgen, ["-o", folder / "drawn.png", "--text", "Open on Sundays"]),
        ):
            if model:
                times = [command("train", name, "predict", path, "--model", model, *more) for path in images]
                show(f"train {name} predict", times)
        show("inkstyle.identify_font", [timed(partial(inkstyle.identify_font, path))[0] for path in images])
        show("inkstyle font", [command("font", path) for path in images])
        (folder / "font.ttf").write_bytes(ImageFont.load_default(10).font_bytes)
        for arguments in (["fonts", "add", folder / "font.ttf"], ["fonts", "list"], ["fonts", "remove", "Aileron"]):
            show(f"inkstyle fonts {arguments[1]}", [command(*arguments)])
        show("inkstyle evaluate, 5 pages", [command("evaluate", make_book(options.pdf, 5, folder / "few.pdf"))])


if __name__ == "__main__":
    main()
