"""Typeset test documents with LibreOffice, for `inkstyle evaluate`: redlines, scripts, small caps and highlights.

    python benchmarks/typeset.py runs/fonts runs/typeset            # in the families that training leaves out
    python benchmarks/typeset.py runs/fonts runs/typeset --common   # in the families that documents use

The first folder is the one that `inkstyle train fonts` filled.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from random import Random
from xml.sax.saxutils import escape

import docx
from docx.enum.text import WD_COLOR_INDEX
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph
from fontTools.ttLib import TTFont

from inkstyle.training.synth.faces import Face, Family, load_families
from inkstyle.training.synth.text import LANGUAGES, Vocabulary
from inkstyle.training.synth.typefaces import HEAVY

COLORS = ("C00000", "FF0000", "0000FF", "0563C1", "008000", "7030A0", "ED7D31", "1F497D", "808080")
MARKERS = (WD_COLOR_INDEX.YELLOW, WD_COLOR_INDEX.BRIGHT_GREEN, WD_COLOR_INDEX.TURQUOISE, WD_COLOR_INDEX.GRAY_25)
KINDS = ("bold", "italic", "underline", "strike", "redline", "super", "sub", "small_caps", "highlight", "color")


def add(paragraph: Paragraph, text: str, color: str | None = None, **looks: object) -> None:
    font = paragraph.add_run(text).font
    for name, value in looks.items():
        setattr(font, name, value)
    if color:
        font.color.rgb = RGBColor.from_string(color)


def add_phrase(paragraph: Paragraph, words: list[str], rng: Random) -> None:
    text, color = " ".join(words), rng.choice(COLORS)
    match kind := rng.choice(KINDS):
        case "redline":
            add(paragraph, words[0], rng.choice((None, color)), strike=True)
            add(paragraph, words[-1], rng.choice((None, rng.choice(COLORS))), underline=True)
        case "super":
            add(paragraph, text)
            add(paragraph, str(rng.randint(1, 40)), superscript=True)
        case "sub":
            add(paragraph, rng.choice(("H", "CO", "x", "a", "T", "log")))
            add(paragraph, rng.choice(("2", "1", "n", "i", "max", "10")), subscript=True)
        case "small_caps":  # without an initial capital, the PDF shows only capitals of a smaller size
            add(paragraph, text.title(), small_caps=True)
        case "highlight":
            add(paragraph, text, highlight_color=rng.choice(MARKERS))
        case "color":
            add(paragraph, text, color)
        case _:
            add(paragraph, text, color if rng.random() < 0.25 else None, **{kind: True})


def write_page(path: Path, font: str, language: str, vocabulary: Vocabulary, rng: Random) -> None:
    document = docx.Document()
    normal = document.styles["Normal"].font
    normal.name, normal.size = font, Pt(rng.choice((9, 10, 10.5, 11, 12)))
    for _ in range(4):
        heading = " ".join(vocabulary.prose(language, 4, "title", 0, rng))
        add(document.add_paragraph(), heading, bold=True, size=Pt(rng.choice((12, 14, 16))))
        paragraph = document.add_paragraph()
        for _ in range(7):
            add(paragraph, " ".join(vocabulary.prose(language, rng.randint(3, 11), "sentence", 0.05, rng)) + " ")
            add_phrase(paragraph, [vocabulary.word(language, rng) for _ in range(rng.randint(1, 4))], rng)
            add(paragraph, " ")
    document.save(str(path))


def install(family: Family, script: str, fonts: Path, folder: Path) -> str:
    """Copy one design's faces to `folder` as plain font files under one name, and return that name."""
    faces = [face for face in family.faces if script in face.scripts]
    name = f"Specimen {family.name}"
    for bold in (False, True):
        for italic in (False, True):
            fitting = [
                f for f in faces if f.design == faces[0].design and (f.weight >= 600, f.italic) == (bold, italic)
            ]
            if not fitting:
                continue
            font = TTFont(fonts / min(fitting, key=lambda f: abs(f.weight - (700 if bold else 400))).path, fontNumber=0)
            style = " ".join(["Bold"] * bold + ["Italic"] * italic) or "Regular"
            font["name"].names = []
            for number, text in {
                1: name,
                2: style,
                4: f"{name} {style}",
                6: f"{family.name}-{style}".replace(" ", ""),
            }.items():
                font["name"].setName(text, number, 3, 1, 0x409)
            font.flavor = None
            font.save(folder / f"{name} {style}.ttf")
    return name


def is_for_text(face: Face) -> bool:
    """Some display families call a black weight regular, and then bold has no right answer."""
    return face.weight == 400 and face.lowercase == "normal" and face.stem / face.x_height <= HEAVY


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("fonts", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--common", action="store_true")
    parser.add_argument("--language", default="en", help="en, fr, ru, el, zh and others")
    parser.add_argument("--pages", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    rng, vocabulary, script = Random(options.seed), Vocabulary(options.fonts), LANGUAGES[options.language][0]
    families = [
        family
        for family in load_families(options.fonts)
        if family.held_out != options.common
        and family.font_class in ("serif", "sans")
        and any(script in face.scripts and is_for_text(face) for face in family.faces)
    ]
    chosen = families[: options.pages] if options.common else rng.sample(families, min(options.pages, len(families)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings = folder / "fonts.conf"
        settings.write_text(f"<fontconfig><dir>{escape(name)}</dir><cachedir>{escape(name)}</cachedir></fontconfig>")
        for number, family in enumerate(chosen):
            font = install(family, script, options.fonts, folder)
            write_page(folder / f"{options.language}-{number:02}.docx", font, options.language, vocabulary, rng)
        convert = ["soffice", "--headless", "--convert-to", "pdf", "--outdir", options.output, *folder.glob("*.docx")]
        subprocess.run(convert, check=True, capture_output=True, env=os.environ | {"FONTCONFIG_FILE": str(settings)})


if __name__ == "__main__":
    main()
