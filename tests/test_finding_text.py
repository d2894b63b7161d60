"""Which way up a page lies, which reader is asked, and what is said of text that neither can read."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pypdfium2 as pdfium
import pytest
from printing import PROSE, pdf_bytes, prose, render, show, text_line

import inkstyle
from inkstyle.errors import SetupError
from inkstyle.finding import own_lines
from inkstyle.lines.strips import Course, to_grey
from inkstyle.models import Models
from inkstyle.ocr.alphabet import FOREIGN
from inkstyle.ocr.ctc import Reading
from inkstyle.ocr.general import GeneralReader
from inkstyle.ocr.words import Span
from inkstyle.runtime import rapidocr_model
from inkstyle.settings import Settings
from inkstyle.style.seen import Hand
from inkstyle.style.sifting import sift
from inkstyle.turning import turn_box, turn_page, upright

PAGE = render(prose(top=180) + prose(top=100))
WORDS = " ".join(PROSE * 2).split()


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_page_reads_as_the_upright_one_with_boxes_where_it_lies(rotation, given):
    (straight,) = inkstyle.read(PAGE, dpi=200).pages
    height, width = PAGE.shape[:2]
    boxes = [turn_box(word.box, -rotation, width, height) for word in straight.words]
    turned = np.rot90(PAGE, rotation // 90)
    (page,) = inkstyle.read(turned, dpi=200, words=list(zip(WORDS, boxes, strict=True)) if given else None).pages
    assert (straight.rotation, page.rotation, (page.height, page.width)) == (0, rotation, turned.shape[:2])
    assert [(word.text, word.style.italic) for word in page.words] == [(text, False) for text in WORDS]
    assert [word.box for word in page.words] == boxes
    assert turn_page(upright(page), -rotation) == page


def test_plain_print_is_mostly_read_without_the_general_engine(monkeypatch):
    widths, read = [], GeneralReader.__call__
    monkeypatch.setattr(
        GeneralReader, "__call__", lambda self, pixels, *how: widths.append(pixels.shape[1]) or read(self, pixels, *how)
    )
    assert [word.text for word in inkstyle.read(PAGE, dpi=200).words] == WORDS
    assert sum(widths) < 800  # of some 7,000


@pytest.fixture(scope="module")
def recogniser(tmp_path_factory):
    """RapidOCR's own without its list of characters, as PaddleOCR exports one, and that list."""
    model, path = onnx.load(rapidocr_model("PP-OCRv6_rec_small.onnx")), tmp_path_factory.mktemp("ocr") / "rec.onnx"
    characters = next(entry.value for entry in model.metadata_props if entry.key == "character")
    del model.metadata_props[:]
    onnx.save(model, path)
    return path, characters


def test_another_recogniser_reads_with_its_own_dictionary(recogniser):
    path, characters = recogniser
    path.with_suffix(".txt").write_text(characters.replace("\ne\n", "\nэ\n"), encoding="utf-8", newline="\r\n")
    words = inkstyle.Reader(ocr_model=path).read(PAGE, dpi=200).words
    assert [word.text for word in words] == [word.replace("e", "э") for word in WORDS]


def test_a_recogniser_that_cannot_be_used_is_named(recogniser):
    path, _ = recogniser
    path.with_suffix(".txt").write_text("a\nb\n")
    with pytest.raises(SetupError, match="but its dictionary 2"):
        GeneralReader(path)
    path.with_suffix(".txt").unlink()
    with pytest.raises(SetupError, match=r"put its dictionary, in UTF-8, at .*rec\.txt"):
        GeneralReader(path)
    with pytest.raises(SetupError, match="missing or cannot be loaded"):
        GeneralReader(Path("nowhere.onnx"))


@pytest.mark.parametrize("rows", [1, 6])
def test_a_script_that_no_reader_knows_is_reported_and_not_guessed(rows):
    """The Symbol font's letters are Greek, set here as words."""
    greek = "paroush sumbash tiqetai se iscu apo thn hmera thV upografhV"
    pdf = pdf_bytes("".join(text_line(180 - 20 * row, show(greek, "Mono")) for row in range(rows)))
    pixels = pdfium.PdfDocument(pdf.replace(b"/Courier", b"/Symbol "))[0].render(scale=3).to_numpy()
    with pytest.warns(inkstyle.PageWarning, match="--words.*--ocr-model"):
        (page,) = inkstyle.read(pixels).pages
    assert page.problems and not any(
        sign.isascii() for word in page.words if word.confidence["text"] > 0.5 for sign in word.text
    )


def seen_line(text, em=28, contrast=200, sure=0.9, hands=()):
    places = np.arange(len(text), dtype=np.float32)
    course = Course(np.float32([[0, 50], [900, 50]]), em)
    return SimpleNamespace(
        strip=SimpleNamespace(course=course, width=900),
        frames=SimpleNamespace(reading=Reading(text, places, places + 1, np.full(len(text), sure))),
        contrast=contrast,
        hands=hands,
        words=[Span(word, 20, 60) for word in text.split()],
    )


def sifted(*odd):
    """A page of ten plain lines, and then lines given as (text, em, words)."""
    plain = [(PROSE[0], 28, [Span(word, 20, 60, 0.99) for word in PROSE[0].split()])] * 10
    lines, unread = sift(
        [seen_line(text, em) for text, em, _ in [*plain, *odd]], [spans for *_, spans in [*plain, *odd]]
    )
    return [[(span.text, span.confidence) for span in line.spans] for line in lines[10:]], unread


def test_one_word_that_looks_foreign_keeps_its_text_but_a_sentence_is_reported():
    logo = Span("Qualcomm", 20, 60, 0.9, FOREIGN * 8)
    assert sifted((FOREIGN * 8, 28, [logo])) == ([[("Qualcomm", 0.1)]], 0)
    scraps = Span("ao", 20, 60, 0.9, FOREIGN * 8)
    assert sifted((FOREIGN * 40, 28, [scraps] * 5)) == ([[(FOREIGN * 8, 0)] * 5], 5)


@pytest.mark.parametrize(("seen", "unread"), [(FOREIGN + "FOUNDATION", 0), (FOREIGN * 3, 0), (FOREIGN * 7, 1)])
def test_a_logo_alone_needs_several_foreign_letters_to_be_reported(seen, unread):
    assert sift([seen_line(seen)], [[Span("FOUNDATION", 20, 60, 0.9, seen)]]).unread == unread


def test_worn_words_that_the_general_engine_reads_whole_are_no_other_script():
    worn = Span("tendresse", 20, 60, 0.9, FOREIGN * 9)
    assert sifted((FOREIGN * 45, 28, [worn] * 5)) == ([[("tendresse", 0.1)] * 5], 0)


@pytest.mark.parametrize(("pixels", "kept"), [(PAGE, 40), (np.full_like(PAGE, 255), 0)])
def test_many_tiny_lines_are_kept_only_if_they_can_be_read(pixels, kept):
    models = Models(Settings())
    line = models.page_detector(to_grey(PAGE))[0]
    tall = np.pad(to_grey(pixels), ((0, 300 * int(line.em)), (0, 0)), "edge")  # beside which the text is tiny
    assert len(own_lines(SimpleNamespace(page_detector=lambda _: [line] * 40, style=models.style), tall)) == kept


def test_what_a_picture_suggests_is_dropped_but_a_lone_digit_and_a_large_one_stay():
    def lone(text, em, confidence):
        return text, em, [Span(text, 20, 60, confidence)]

    odd = lone("te", 6, 0.98), lone("O", 150, 0.7), ("lIl", 28, None), lone("7", 28, 0.7), lone("4", 150, 0.99)
    assert sifted(*odd) == ([[("7", 0.7)], [("4", 0.99)]], 0)


@pytest.mark.parametrize(
    ("faint", "kept"), [({"sure": 0.5}, 10), ({"sure": 0.95}, 11), ({"sure": 0.5, "hands": [Hand(0, 100, 9.0)]}, 11)]
)
def test_what_shows_through_is_dropped_but_pale_print_and_pencil_stay(faint, kept):
    lines = [seen_line(PROSE[0])] * 10 + [seen_line(PROSE[0], contrast=30, **faint)]
    assert len(sift(lines, [[Span(word, 20, 60, 0.99) for word in PROSE[0].split()]] * 11).lines) == kept
