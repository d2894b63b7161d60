"""The whole way, on the shipped model."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from printing import PROSE, prose, render, rule, show, text_line

import inkstyle
from inkstyle.errors import SetupError
from inkstyle.runtime import WEIGHTS
from inkstyle.scanner import Device, capture

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "page.jpg"
SENTENCE = " ".join(PROSE)


def text_of(words):
    return " ".join(word.text for word in words)


def having(document, field, value=True):
    runs = (run for word in document.words for run in word.parts if getattr(run.style, field) == value)
    return re.sub(r"[.,•]", "", text_of(runs)).split()


def scanned(content, **device):
    return capture(render(content, 300), 300, Device(200, **device), np.random.default_rng(0))[0]


def near(color, wanted):
    return np.abs(np.subtract(list(bytes.fromhex(color[1:])), list(bytes.fromhex(wanted[1:])))).max() <= 40


@pytest.fixture(scope="module")
def example():
    return inkstyle.read(EXAMPLE)


def style_of(document, text):
    return next(word.style for word in document.words if word.text == text)


def test_the_example_is_read_in_order(example):
    assert text_of(example.words).startswith(
        "Rules of the Reading Room These rules apply to every visitor, and replace"
    )
    assert [block.kind for block in example.pages[0].blocks].count("heading") == 3


def test_the_flags_of_the_example(example):
    assert having(example, "strike") == [
        "fourteen",
        "days",
        "Maps",
        "and",
        "atlases",
        "never",
        "leave",
        "the",
        "building",
    ]
    assert having(example, "underline") == ["three", "weeks", "six", "o'clock"]
    assert having(example, "italic") == ["Handbook", "for", "Readers", "all"]
    headings = "Rules of the Reading Room every visitor 1 Borrowing 2 At the desk"
    assert having(example, "bold") == f"{headings} pencil six o'clock".split()
    assert having(example, "script", "sub") == ["2"]


def test_the_fonts_sizes_and_colours_of_the_example(example):
    title, body = style_of(example, "Reading"), style_of(example, "replace")
    assert (title.font, title.font_class, title.size) == ("Arial", "sans", pytest.approx(20, abs=0.5))
    assert (body.font, body.font_class, body.size) == ("Times New Roman", "serif", 12)
    assert (body.color, body.background) == ("#000000", "#ffffff")
    assert near(title.color, "#1f497d")
    assert near(style_of(example, "fourteen").color, "#c00000")
    assert near(style_of(example, "clean").background, "#ffff00")


def test_the_readme_example_runs_without_pytorch(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    shutil.copytree(EXAMPLE.parent, tmp_path / "examples")
    check = "import sys; assert 'torch' not in sys.modules"
    done = subprocess.run(
        [sys.executable, "-c", code + check], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "'fourteen', 'days'" in done.stdout
    assert (tmp_path / "page.docx").exists()


def test_given_words_keep_their_text_and_boxes(example, tmp_path):
    page = example.pages[0]
    span = '<span class="ocrx_word" title="bbox {} {} {} {}">{}</span>'
    lines = ("".join(span.format(*word.box, word.text.upper()) for word in line.words) for line in page.lines)
    body = "".join(f'<span class="ocr_line">{line}</span>' for line in lines)
    path = tmp_path / "page.hocr"
    path.write_text(f'<div class="ocr_page" title="bbox 0 0 {page.width} {page.height}">{body}</div>', encoding="utf-8")
    document = inkstyle.read(EXAMPLE, words=path)
    assert sorted((word.box, word.text) for word in document.words) == sorted(
        (word.box, word.text.upper()) for word in example.words
    )
    assert having(document, "strike") == [text.upper() for text in having(example, "strike")]


def test_boxes_are_tight_around_the_ink():
    page = render(text_line(100, show("Typography")))
    (word,) = inkstyle.read(page).words
    x, y, width, height = cv2.boundingRect((page[..., 0] < 160).astype(np.uint8))
    assert word.box == pytest.approx((x, y, x + width, y + height), abs=2)


@pytest.mark.parametrize(("font", "bold"), [("Times", False), ("TimesBold", True), ("Sans", False), ("SansBold", True)])
def test_a_page_all_in_one_weight_and_a_single_word(font, bold):
    page = inkstyle.read(scanned(prose(font), blur=0.7, noise=4), dpi=200)
    assert text_of(page.words) == SENTENCE
    assert {(word.style.bold, word.style.size) for word in page.words} == {(bold, 12)}
    (word,) = inkstyle.read(render(text_line(5, show("Harvest", font), x=2), width=50, height=16)).words
    assert (word.text, word.style.bold) == ("Harvest", bold)


def test_heavy_ink_does_not_make_a_page_bold():
    content = prose() + text_line(
        107, show("Only one word is "), show("heavier", "TimesBold"), show(" than the others.")
    )
    assert having(inkstyle.read(scanned(content, spread=0.3, roughness=0.6, blur=0.8, noise=5)), "bold") == ["heavier"]


@pytest.mark.parametrize(
    "warp", [[[1, -0.16, 60], [0, 1, 0]], [[0.997, 0.07, 0], [-0.07, 0.997, 70]]], ids=["lean", "skew"]
)
def test_the_cameras_slant_is_not_italic(warp):
    page = render(prose("Sans"))
    document = inkstyle.read(cv2.warpAffine(page, np.array(warp), page.shape[1::-1], borderValue=(255,) * 3))
    assert text_of(document.words) == SENTENCE
    assert having(document, "italic") == []


def test_a_tables_rules_are_not_underlines():
    content = "".join(rule(20, 400, 165.5 - 15.6 * row) for row in range(-1, 4)) + prose(size=12)
    assert having(inkstyle.read(scanned(content, blur=0.7)), "underline") == []


def test_a_struck_word_that_touches_its_replacement_has_two_runs():
    # Courier advances by 7.2 points here.
    content = text_line(100, show("pay within thirtysixty days of the notice", "Mono"))
    content += rule(30 + 7.2 * 11, 30 + 7.2 * 17, 103) + rule(30 + 7.2 * 17, 30 + 7.2 * 22, 98)
    word = inkstyle.read(scanned(content, blur=0.7)).words[2]
    assert [(run.text, run.style.strike, run.style.underline) for run in word.runs] == [
        ("thirty", True, False),
        ("sixty", False, True),
    ]


def test_a_footnote_mark_is_a_run_of_the_size_around_it():
    content = prose() + text_line(107, show("as the minutes record"), show("12", size=8, rise=4.5), show(" in detail"))
    word = next(word for word in inkstyle.read(render(content), dpi=200).words if word.text == "record12")
    assert [(run.text, run.style.script, run.style.size) for run in word.runs] == [
        ("record", "normal", 12),
        ("12", "super", 12),
    ]


def test_double_rules_have_fields_of_their_own():
    content = text_line(100, show("one line here, two lines there, none at all", "Mono"))
    content += (
        rule(30, 30 + 7.2 * 13, 98)
        + rule(30 + 7.2 * 15, 30 + 7.2 * 30, 98.3)
        + rule(30 + 7.2 * 15, 30 + 7.2 * 30, 96.9)
    )
    document = inkstyle.read(render(content))
    assert having(document, "underline") == ["one", "line", "here", "two", "lines", "there"]
    assert having(document, "double_underline") == ["two", "lines", "there"]


def test_light_text_on_a_dark_band():
    content = (
        prose() + rule(20, 400, 85, "0.1 0.2 0.5", 24) + text_line(93, show("Decisions taken", "Sans", color="1 1 1"))
    )
    style = style_of(inkstyle.read(scanned(content, blur=0.7, noise=3, jpeg=80)), "Decisions")
    assert style.color == "#ffffff"
    assert near(style.background, "#1a3380")


def test_black_on_a_grey_unevenly_lit_scan_is_black_on_white():
    document = inkstyle.read(scanned(prose(), blur=0.8, noise=5, black=60, paper=(200, 195, 180), shadow=0.35, jpeg=70))
    assert {(word.style.color, word.style.background) for word in document.words} == {("#000000", "#ffffff")}


def test_a_page_says_when_its_resolution_is_estimated():
    page = inkstyle.read(render(prose(size=11), 150)).pages[0]
    assert (page.dpi_source, page.dpi) == ("estimated", pytest.approx(150, rel=0.04))


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2), (800, 600)])
def test_a_blank_image_is_an_empty_page(shape):
    (page,) = inkstyle.read(np.full(shape, 255, np.uint8)).pages
    assert (page.height, page.width, page.blocks) == (*shape, [])


@pytest.mark.parametrize("name", ["line.onnx", "context.onnx", "fonts.npz"])
def test_a_damaged_model_is_named(name, tmp_path):
    shutil.copytree(WEIGHTS, tmp_path / "model")
    (tmp_path / "model" / name).write_bytes(b"damaged")
    with pytest.raises(SetupError, match=name):
        inkstyle.Reader(tmp_path / "model").read(EXAMPLE)
