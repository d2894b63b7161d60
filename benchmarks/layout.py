"""Reading order and headings, on documents that LibreOffice typesets in one, two and three columns and we then scan.

    python benchmarks/layout.py runs/layout --seed 1000 --documents 24

The folder keeps the scans and their recognised lines, so a second run measures only layout.
"""

import argparse
import io
import pickle
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from random import Random

import cv2
import docx
import numpy as np
import pypdfium2
import wordfreq
from docx.enum.section import WD_SECTION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from inkstyle.document import Page
from inkstyle.engine import Engine
from inkstyle.layout import lay_out
from inkstyle.pages import PageImage
from inkstyle.scanner import capture, draw_device, move_points
from inkstyle.settings import Settings

FONTS = ("Liberation Serif", "Liberation Sans", "Carlito", "Caladea", "DejaVu Serif")
WORDS = [word for word in wordfreq.top_n_list("en", 4000) if word.isascii() and word.isalpha() and len(word) > 1]
WEIGHTS = [1 / (rank + 8) for rank in range(len(WORDS))]
RENDER_DPI, MARGIN = 300, 72


@dataclass
class TrueWord:
    center: np.ndarray
    role: str
    """`heading`, `text` or `furniture`."""
    paragraph: int


def phrase(rng: Random, fewest: int, most: int) -> str:
    return " ".join(rng.choices(WORDS, WEIGHTS, k=rng.randint(fewest, most))).capitalize()


def sentences(rng: Random, most: int) -> str:
    return " ".join(phrase(rng, 5, 18) + "." for _ in range(rng.randint(1, most)))


def photo(rng: Random) -> io.BytesIO:
    noise = np.random.default_rng(rng.randrange(10**6))
    layers = [cv2.resize(noise.random((n, 2 * n, 3)), (400, 200)) * share for n, share in ((3, 170), (40, 70))]
    return io.BytesIO(cv2.imencode(".png", sum(layers).astype(np.uint8))[1].tobytes())


def set_styles(document, rng: Random) -> None:
    font, size = rng.choice(FONTS), rng.choice((9, 10, 10.5, 11, 12))
    heading_font, color = rng.choice((font, rng.choice(FONTS))), rng.choice(("000000", "000000", "1F497D"))
    looks = {
        "Normal": (font, size, False),
        "Title": (heading_font, size * 2, rng.random() < 0.5),
        "Heading 1": (heading_font, size + rng.choice((2, 3, 5)), rng.random() < 0.8),
        "Heading 2": (heading_font, size + rng.choice((0, 0, 1)), True),
    }
    for name, (family, points, bold) in looks.items():
        style = document.styles[name]
        style.element.remove(style.element.get_or_add_rPr())  # the template's theme fonts would override ours
        style.font.name, style.font.size, style.font.bold = family, Pt(points), bold
        style.font.color.rgb = RGBColor.from_string("000000" if name == "Normal" else color)
        style.paragraph_format.space_before = Pt(10 if name.startswith("Heading") else 0)
        style.paragraph_format.space_after = Pt(rng.choice((3, 6)))
    document.styles["Normal"].paragraph_format.line_spacing = rng.choice((1.0, 1.0, 1.15, 1.3))


def write_document(path: Path, columns: int, rng: Random) -> None:
    document = docx.Document()
    set_styles(document, rng)
    section = document.sections[0]
    section.left_margin = section.right_margin = Inches(rng.choice((0.7, 1, 1.1)))
    section.top_margin = section.bottom_margin = Pt(MARGIN)
    section.header.paragraphs[0].text = rng.choice(("", phrase(rng, 2, 6), f"{phrase(rng, 2, 4)}\t\t17"))
    section.footer.paragraphs[0].text = rng.choice(("", "\t4", "\t\tPage 3 of 9", f"{phrase(rng, 2, 4)}\t\t12"))
    if rng.random() < 0.6:
        document.add_paragraph(phrase(rng, 3, 8), "Title").alignment = rng.choice((None, WD_ALIGN_PARAGRAPH.CENTER))
        if rng.random() < 0.5:
            document.add_paragraph(sentences(rng, 4))
        section = document.add_section(WD_SECTION.CONTINUOUS)
    layout = section._sectPr.find(qn("w:cols"))
    layout.set(qn("w:num"), str(columns))
    layout.set(qn("w:space"), str(rng.choice((280, 400, 560))))
    justified, indented, numbered = rng.random() < 0.5, rng.random() < 0.5, rng.random() < 0.4
    for number in range(1, 14):
        document.add_heading(f"{number} " * numbered + phrase(rng, 1, 5), rng.choice((1, 2)))
        for _ in range(rng.randint(1, 3)):
            paragraph = document.add_paragraph(sentences(rng, 4) + " ")
            paragraph.add_run(phrase(rng, 1, 4) + " ").bold = rng.random() < 0.2
            paragraph.add_run(phrase(rng, 5, 14).lower() + ".")
            paragraph.alignment = WD_ALIGN_PARAGRAPH.JUSTIFY if justified else None
            if indented:
                paragraph.paragraph_format.first_line_indent, paragraph.paragraph_format.space_after = Pt(14), Pt(0)
        extra, style = rng.random(), rng.choice(("List Bullet", "List Number"))
        if extra < 0.25:
            for _ in range(rng.randint(2, 4)):
                document.add_paragraph(phrase(rng, 2, 16), style)
        elif extra < 0.4:
            table = document.add_table(rng.randint(2, 4), 5 - columns, "Table Grid")
            for cell in table._cells:
                cell.text, cell.width = phrase(rng, 1, 2), Inches(5.4 / columns / (5 - columns))
        elif extra < 0.5:
            document.add_picture(photo(rng), width=Inches(4.5 / columns))
    document.save(str(path))


def true_words(page: pypdfium2.PdfPage, source: Path) -> list[TrueWord]:
    """LibreOffice draws text in reading order. Its letters are followed through the source to find the headings."""
    letters = [
        (letter, number, paragraph.style.name.startswith(("Heading", "Title")))
        for number, paragraph in enumerate(docx.Document(str(source)).paragraphs)
        for letter in "".join(paragraph.text.split())
    ]
    text, height = page.get_textpage(), page.get_height()
    characters = [(text.get_text_range(index, 1), text.get_charbox(index)) for index in range(text.count_chars())]
    words, done = [], 0
    for is_word, group in groupby(characters, key=lambda character: character[0].isalnum() or character[0] == "."):
        if not is_word:
            continue
        spelling, boxes = zip(*group, strict=True)
        x, y = np.reshape(boxes, (-1, 2)).mean(axis=0)
        word = TrueWord(np.array([x, height - y]), "text" if MARGIN < y < height - MARGIN else "furniture", -1)
        expected = letters[done : done + len(spelling)]
        if word.role == "text" and spelling == tuple(letter for letter, _, _ in expected):
            done += len(spelling)
            word.paragraph, word.role = expected[0][1], "heading" if expected[0][2] else "text"
        words.append(word)
    return words


def prepare(folder: Path, seeds: list[int]) -> None:
    """Typeset, scan and recognise the first page of each document."""
    engine = Engine(Settings())
    with tempfile.TemporaryDirectory() as name:
        sources = [Path(name) / f"{seed}.docx" for seed in seeds]
        for seed, source in zip(seeds, sources, strict=True):
            write_document(source, seed % 3 + 1, Random(seed))
        profile = f"-env:UserInstallation={Path(name).as_uri()}/profile"
        convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", name, *sources]
        subprocess.run(convert, check=True, capture_output=True)
        for seed, source in zip(seeds, sources, strict=True):
            page, rng = pypdfium2.PdfDocument(source.with_suffix(".pdf"))[0], np.random.default_rng(seed)
            clean, device = np.asarray(page.render(RENDER_DPI / 72).to_pil().convert("RGB")), draw_device("scan", rng)
            pixels, transform = capture(clean, RENDER_DPI, device, rng)
            truth = true_words(page, source)
            for word in truth:
                word.center = move_points(word.center * RENDER_DPI / 72, transform)
            found = engine.read_lines(PageImage(1, pixels, device.dpi))
            (folder / f"{seed}.pickle").write_bytes(pickle.dumps((found.page, found.lines, pixels, truth)))


def score(page: Page, truth: list[TrueWord]) -> Counter[str]:
    """A true word is the output word that covers its centre. A pair is kept if nothing comes between the two."""
    placed = [(word, block) for block in page.blocks for word in block.words]
    boxes = np.array([word.box for word, _ in placed])
    places = []
    for word in truth:
        covering = np.flatnonzero(((boxes[:, :2] <= word.center) & (word.center <= boxes[:, 2:])).all(axis=1))
        places.append(int(covering[0]) if len(covering) else None)
    found = [(word, place) for word, place in zip(truth, places, strict=True) if place is not None]
    flowing = sorted({place for _, place in found if not placed[place][1].is_furniture})
    rank = {place: index for index, place in enumerate(flowing)}
    counts = Counter(words=len(truth), found=len(found))
    for before, after in pairwise(place for word, place in found if word.role != "furniture"):
        counts["pairs"] += 1
        counts["kept"] += before in rank and after in rank and rank[after] - rank[before] in (0, 1)
    true_headings, our_headings = {}, {}
    for word, place in found:
        block = placed[place][1]
        counts["furniture"] += word.role == "furniture"
        counts["set aside"] += word.role == "furniture" and block.is_furniture
        counts["text set aside"] += word.role != "furniture" and block.is_furniture
        if word.role == "heading":
            true_headings.setdefault(word.paragraph, set()).add(place)
        if block.kind == "heading":
            our_headings.setdefault(id(block), set()).add(place)
    counts["true headings"], counts["our headings"] = len(true_headings), len(our_headings)
    counts["right headings"] = sum(heading in our_headings.values() for heading in true_headings.values())
    return counts


def report(name: str, counts: Counter[str]) -> None:
    f1 = 2 * counts["right headings"] / (counts["true headings"] + counts["our headings"])
    print(
        f"{name}: pairs in order {counts['kept'] / counts['pairs']:.2%} of {counts['pairs']}, "
        f"heading F1 {f1:.3f} of {counts['true headings']}, words found {counts['found'] / counts['words']:.2%}, "
        f"furniture words set aside {counts['set aside']} of {counts['furniture']}, "
        f"body words set aside {counts['text set aside']}, "
        f"{counts['ms'] / counts['pages']:.0f} ms of CPU for {counts['words'] // counts['pages']} words a page"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="of the first document")
    parser.add_argument("--documents", type=int, default=24)
    options = parser.parse_args()

    cv2.setNumThreads(1)
    options.folder.mkdir(parents=True, exist_ok=True)
    seeds = range(options.seed, options.seed + options.documents)
    if missing := [seed for seed in seeds if not (options.folder / f"{seed}.pickle").exists()]:
        prepare(options.folder, missing)
    totals: dict[int, Counter[str]] = {columns: Counter() for columns in (1, 2, 3)}
    for seed in seeds:
        blank, lines, pixels, truth = pickle.loads((options.folder / f"{seed}.pickle").read_bytes())
        start = time.process_time()
        page = lay_out(blank, lines, pixels)
        totals[seed % 3 + 1].update(pages=1, ms=round(1000 * (time.process_time() - start)))
        totals[seed % 3 + 1].update(score(page, truth))
    for columns, counts in totals.items():
        report(f"{columns} columns", counts)
    report("all", sum(totals.values(), Counter()))


if __name__ == "__main__":
    main()
