import numpy as np
import pytest

from inkstyle.document import Block, Line, Page, Style, Word
from inkstyle.errors import InputError
from inkstyle.given import find_words, fit_words, load_words
from inkstyle.pages import PageImage, open_pages


@pytest.fixture
def load(tmp_path):
    def load(body, head="", prolog="", encoding="utf-8"):
        path = tmp_path / "page.hocr"
        page = f"""<div class='ocr_page' title='image "a; bbox 1 1 2 2.png"; bbox 0 0 200 100'>{body}</div>"""
        path.write_bytes(f"{prolog}<html><head>{head}</head><body>{page}</body></html>".encode(encoding))
        return load_words(path)[0]

    return load


def word(content, title="bbox 10 10 50 30"):
    return f'<span class="ocrx_word" title="{title}">{content}</span>'


def given(*boxes, size=(200, 100)):
    line = Line(words=[Word(text="a", box=box) for box in boxes], baseline=[(10, 30), (50, 30)])
    return Page(number=1, width=size[0], height=size[1], dpi=300, blocks=[Block(lines=[line])])


def blank(width, height, pixel_aspect=1.0):
    return PageImage(1, np.zeros((height, width, 3), np.uint8), None, pixel_aspect)


def test_words_keep_text_box_and_confidence_but_no_style(load):
    page = load(word("<strong>Café</strong>&amp;", "bbox 1 2 30 40; x_wconf 87; x_fsize 9"))
    assert (page.width, page.height) == (200, 100)
    assert page.words == [Word(text="Café&", box=(1, 2, 30, 40), style=Style(), confidence={"text": 0.87})]


def test_every_kind_of_line_and_paragraph(load):
    kinds = ["ocr_header", "ocr_line", "ocr_caption", "ocr_textfloat"]
    lines = [f'<span class="{kind}"><em>{word(kind)}</em> {word("b")} {word(" ")}</span>' for kind in kinds]
    page = load(f'<p class="ocr_par">{lines[0]}{lines[1]}</p><p class="ocr_par">{lines[2]}{lines[3]}</p>')
    assert [line.text for line in page.lines] == [f"{kind} b" for kind in kinds]
    assert [len(block.lines) for block in page.blocks] == [2, 2]


def test_the_baseline_is_in_page_pixels(load):
    page = load(f'<span class="ocr_line" title="bbox 10 10 110 40; baseline 0.02 -5">{word("a")}</span>')
    assert page.lines[0].baseline == [(10, 35), (110, 37)]


@pytest.mark.parametrize(
    "content",
    [
        '\n <span class="ocrx_cinfo" title="x_bboxes 1 1 2 2">o</span>\n <span class="ocrx_cinfo">f</span>\n',
        'of\n <span class="ocrx_cinfo" id="lstm_choices_1_1_1"><span class="ocrx_cinfo">0</span></span>',
        '<span class="alternatives"><ins class="alt">of</ins><del class="alt">at</del></span>',
    ],
)
def test_letters_are_joined_and_rejected_readings_left_out(load, content):
    assert load(word(content)).lines[0].text == "of"


def test_commas_between_properties(load):
    assert load(word("a", "bbox 1 2 3 4, x_confs 0.9")).words[0].box == (1, 2, 3, 4)


def test_a_declared_encoding(load):
    assert load(word("é"), head='<meta charset="iso-8859-1">', encoding="latin-1").lines[0].text == "é"


def test_xhtml_with_empty_elements(load):
    page = load(
        '<div class="ocr_photo"/>' + word("a"), head="<title/>", prolog='<?xml version="1.0" encoding="UTF-8"?>'
    )
    assert page.lines[0].text == "a"


def test_entities_are_not_expanded(load, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("expanded")
    prolog = f'<!DOCTYPE html [<!ENTITY a SYSTEM "{other.as_uri()}"><!ENTITY b "expanded">]>'
    assert load(word("&a;&b;"), prolog=prolog).lines[0].text == "&a;&b;"


def test_a_blank_page_has_no_lines(load):
    assert fit_words(load(""), blank(200, 100)) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n", "not hOCR"),
        (b"\x89PNG\r\n", "not hOCR"),
        (b"<alto/>", "not hOCR"),
        (b'<body><div class="ocr_page">', "truncated"),
        (b'<div class="ocr_page"><span class="ocr_line">text</span></div>', "lines but no word boxes"),
        (b'<div class="ocr_page"><span class="ocrx_word">text</span></div>', "has no bbox"),
    ],
)
def test_unusable_files(tmp_path, content, cause):
    (tmp_path / "page.hocr").write_bytes(content)
    with pytest.raises(InputError, match=f"page.hocr: .*{cause}"):
        load_words(tmp_path / "page.hocr")


def test_a_folder_is_matched_by_name_then_by_stem(tmp_path):
    for name in ("a.v2.html", "b.hocr", "b.png.hocr"):
        (tmp_path / name).touch()
    found = [find_words(tmp_path, source).name for source in ("x/a.v2.png", "b.png", "b.jpg", "c.png")]
    assert found == ["a.v2.html", "b.png.hocr", "b.hocr", "c.hocr"]


def test_words_from_another_resolution_are_rescaled():
    (line,) = fit_words(given((10, 10, 50, 30)), blank(400, 200))
    assert (line.box, line.baseline) == ((20, 20, 100, 60), [(20, 60), (100, 60)])


def test_words_from_a_fax_as_it_is_stored():
    assert fit_words(given((10, 10, 50, 30)), blank(200, 200, pixel_aspect=2))[0].box == (10, 20, 50, 60)


def test_boxes_are_clipped_and_never_empty():
    page = given((-5, -5, 20, 20), (190, 90, 210, 110), (50, 50, 50, 50), (300, 0, 310, 10))
    (line,) = fit_words(page, blank(200, 100))
    assert [word.box for word in line.words] == [(0, 0, 20, 20), (190, 90, 200, 100), (50, 50, 51, 51)]


def test_words_of_another_page_are_refused():
    with pytest.raises(InputError, match="not the shape"):
        fit_words(given((10, 10, 50, 30)), blank(100, 200))
    with pytest.raises(InputError, match="outside"):
        fit_words(given((10, 10, 50, 30), (300, 10, 350, 30), size=(0, 0)), blank(200, 100))


@pytest.mark.parametrize(
    ("image", "count"),
    [("hocr-tesseract4/page.tiff", 127), ("hocr-tesseract5-chars/page.tiff", 128), ("hocr-kraken/page.png", 211)],
)
def test_real_results_fit_their_images(shared, image, count):
    path = shared / "formats/pairs" / image
    lines = fit_words(load_words(path.with_suffix(".hocr"))[0], next(open_pages(path)))
    texts = [word.text for line in lines for word in line.words]
    assert len(texts) == count
    assert not any(" " in text for text in texts)
