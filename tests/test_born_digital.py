"""Reading PDF pages: their own text with no network, and the rest from pixels."""

import contextlib
import random
import re
import string
from contextlib import closing

import numpy as np
import pytest
from pdf_pages import make_page, make_pdf, text

from inkstyle.born_digital import read_pdf_page
from inkstyle.document import Page
from inkstyle.engine import Engine, FoundLines
from inkstyle.errors import InputError
from inkstyle.pages.pdf import PdfPages, PdfRendering
from inkstyle.settings import Settings

SENTENCE = "The quick brown fox jumps over a lazy dog"
MUTATIONS = 60
WHOLE_PAGE = "q 300 0 0 200 0 0 cm /Picture Do Q "


class NoEngine:
    def __getattr__(self, name):
        raise AssertionError("this page needs no network")


class Counting:
    def __init__(self, engine):
        self.engine, self.areas = engine, []

    def read_lines(self, image, given=None):
        self.areas.append(image.width * image.height)
        return self.engine.read_lines(image, given)


@pytest.fixture(scope="module")
def engine():
    return Engine(Settings())


def read_file(file, engine=None, password=None):
    with closing(PdfPages(file, password)) as pages, pages.page(1) as page:
        return read_pdf_page(engine or NoEngine(), page, 1, PdfRendering(page, 1))


def read(content, engine=None, **options):
    return read_file(make_pdf(content, **options), engine)


def said(page, having=None):
    return " ".join(word.text for word in page.words if not having or getattr(word.style, having))


def printed(content):
    return np.array(make_page(content).render(200 / 72, grayscale=True).to_numpy()).squeeze()


def test_own_text_is_exact_and_needs_no_network():
    page = read(text("Plain words", font="Serif") + text("heavy", y=80, font="BoldItalic"))
    assert (said(page), said(page, "bold"), page.read_from, page.rotation) == ("Plain words heavy", "heavy", "pdf", 0)
    assert (page.words[0].style.font, page.words[0].style.font_class) == ("Times New Roman", "serif")
    assert set(page.words[0].confidence.values()) == {1}


@pytest.mark.parametrize("content", ["", text(" "), "1 g 0 0 300 200 re f", text("unseen", state="1 g")])
def test_a_blank_page_is_empty(content):
    assert read(content).blocks == []


@pytest.mark.parametrize("shown", [0, 90, 180, 270])
@pytest.mark.parametrize(("drawn", "matrix"), [(0, "1 0 0 1 100 100"), (270, "0 1 -1 0 150 50")])
def test_turned_text_keeps_its_order_styles_and_place(shown, drawn, matrix):
    content = f"{matrix} cm" + " " + text("one two", 0, 0) + text("three", 0, -12) + "24 2.5 18 .5 re f"
    page = read(content, entries=f"/Rotate {shown}")
    assert (said(page), said(page, "strike"), page.rotation) == ("one two three", "two", -(shown + drawn) % 360)
    pixels = make_page(content, entries=f"/Rotate {shown}").render(200 / 72).to_numpy()[..., 0]
    rows, columns = np.nonzero(pixels < 128)
    x0, y0, x1, y1 = np.array([word.box for word in page.words]).T
    ink = columns.min(), rows.min(), columns.max(), rows.max()
    assert (x0.min(), y0.min(), x1.max(), y1.max()) == pytest.approx(ink, abs=4)


def test_sideways_and_slanting_text_stays_whole_beside_the_body():
    margin = "BT /Sans 9 Tf 0 1 -1 0 15 40 Tm (in the margin) Tj ET "
    watermark = ".8 g BT /Sans 28 Tf .707 .707 -.707 .707 90 40 Tm (FIRST DRAFT) Tj ET 0 g "
    page = read(margin + watermark + text(SENTENCE, 30))
    assert sorted(line.text for line in page.lines) == ["FIRST DRAFT", SENTENCE, "in the margin"]
    assert page.rotation == 0


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (text("pay Smith now") + "73 97 32 12 re f", "pay now"),
        (text("pay Smith now") + "73 99.5 32 5.5 re f", "pay now"),
        (text("old price") + "1 g 40 90 100 30 re f 0 g " + text("new total", 51), "new total"),
        (text("same") + "1 g 40 90 100 30 re f 0 g " + text("same"), "same"),
        (f"/OC /Off BDC {text('Deutsch')} EMC " + text("English"), "English"),
        (text("English") + f"/OC /Off BDC {text('Deutsch')} EMC ", "English"),
        (text("shown") + text("clear", state="/Clear gs") + text("unpainted", state="3 Tr"), "shown"),
        (text("secret") + "40 90 100 30 re f .6 g " + text("COPY", 40, 90, "Sans", 40), "COPY"),
        ("0 0 300 200 re f 1 g " + text("white on black"), "white on black"),
    ],
    ids=["redacted", "tips show", "typed over", "redrawn", "layer", "layer on top", "unseen", "watermark", "white"],
)
def test_what_a_viewer_shows_is_read_once(content, shown):
    assert said(read(content)) == shown


def test_an_underscore_on_an_underline_is_kept():
    assert said(read(text("file_name", font="Sans") + "50 98 44 1.9 re f")) == "file_name"


def test_text_outside_the_crop_box_is_left_out():
    assert said(read(text("inside") + text("outside", y=10), entries="/CropBox[0 50 300 200]")) == "inside"


@pytest.mark.parametrize(
    ("annotation", "field"),
    [
        ("/Subtype/Underline/QuadPoints[74 109 92 109 74 94 92 94]", "underline"),
        ("/Subtype/Squiggly/QuadPoints[74 109 92 109 74 97 92 97]", "underline"),
        ("/Subtype/StrikeOut/QuadPoints[74 109 92 109 74 97 92 97]", "strike"),
        ("/Subtype/Ink/InkList[[74 102 80 103.5 92 102.5]]", "strike"),
    ],
)
def test_annotated_rules(annotation, field):
    entries = f"/Annots[<<{annotation}/C[1 0 0]/Rect[72 92 94 111]%s>>]"
    assert said(read(text("one two six"), entries=entries % ""), field) == "two"
    assert said(read(text("one two six"), entries=entries % "/F 2"), field) == ""


def test_a_highlight_is_the_background():
    highlight = "/Annots[<</Subtype/Highlight/C[1 1 0]/Rect[73 97 93 109]/QuadPoints[73 109 93 109 73 97 93 97]>>]"
    page = read(text("one two"), entries=highlight)
    assert [word.style.background for word in page.words] == ["#ffffff", "#ffff00"]
    assert {word.style.color for word in page.words} == {"#000000"}


@pytest.mark.parametrize("kind", ["/Subtype/Widget/FT/Tx/T(name)", "/Subtype/FreeText", "/Subtype/Stamp"])
@pytest.mark.parametrize(("hidden", "shown"), [("", "Name: Ada King"), ("/F 2", "Name:"), ("/F 32", "Name:")])
def test_the_text_of_fields_and_notes(kind, hidden, shown):
    entries = f"/Annots[<<{kind}/Rect[0 0 300 200]/AP<</N 5 0 R>>{hidden}>>]"
    page = read(text("Name:"), form=text("Ada King", 88, font="BoldItalic"), entries=entries)
    assert (said(page), said(page, "bold"), page.read_from) == (shown, shown[6:], "pdf")


@pytest.mark.parametrize(("announced", "empty"), [("true", ""), ("false", ""), ("true", "/AP<</N 5 0 R>>")])
def test_a_field_whose_appearance_is_left_to_the_viewer(announced, empty):
    """LibreOffice writes an empty one."""
    field = f"<</Subtype/Widget/FT/Tx/T(name)/V(Ada King)/DA(/Helv 10 Tf 0 g)/Rect[86 95 200 111]{empty}>>"
    fonts = "<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    form = f"/AcroForm<</NeedAppearances {announced}/Fields[]/DR<</Font{fonts}>>>>"
    assert said(read(text("Name:"), entries=f"/Annots[{field}]", catalog=form)) == "Name: Ada King"


def test_a_note_that_covers_text_replaces_it():
    entries = "/Annots[<</Subtype/FreeText/Rect[0 0 300 200]/AP<</N 5 0 R>>>>]"
    assert said(read(text("wrong"), form="1 g 40 90 99 30 re f 0 g " + text("right"), entries=entries)) == "right"


def test_right_to_left_text_is_in_reading_order():
    hebrew = dict(zip("abcde", "אבגדה", strict=True))
    page = read(text(r"\(ed\) 3.50 NEW YORK cba", font="Mapped"), meaning=hebrew)
    assert said(page) == "אבג NEW YORK 3.50 (דה)"
    assert said(read(text("HE SAID ed cba TWO TIMES", font="Mapped"), meaning=hebrew)) == "HE SAID אבג דה TWO TIMES"


@pytest.mark.parametrize("ligature", ["لا", "\ufefb"])
def test_an_arabic_ligature_is_spelled_in_order(ligature):
    assert said(read(text("cba", font="Mapped"), meaning={"a": "س", "b": ligature, "c": "م"})) == "سلام"


@pytest.mark.parametrize(("font", "code", "sign"), [("Wingdings", "\uf0fc", "✓"), ("Mapped", "\ue123", "•")])
def test_a_bullet_from_a_symbol_font_needs_no_network(font, code, sign):
    page = read(text("o", 40, font=font) + text("item", 55), meaning={"o": code})
    assert said(page) == f"{sign} item"
    assert all(word.style.font_class for word in page.words)


@pytest.mark.parametrize(
    "meaning",
    [
        {letter: chr(0xE000 + ord(letter)) for letter in string.ascii_letters},
        {letter: chr(ord(letter) - 29) for letter in string.ascii_letters},
        dict(zip(string.ascii_lowercase, random.Random(0).sample(string.ascii_lowercase, 26), strict=True)),
        {letter: chr(0x4E00 + ord(letter)) for letter in string.ascii_letters},
        {"x": "\ue000"},
    ],
    ids=["private use", "glyph numbers", "shuffled", "ideographs", "one letter"],
)
def test_a_broken_map_is_read_from_pixels_and_keeps_its_exact_styles(engine, meaning):
    content = text("Sound text", 20, 130) + text(SENTENCE, 20, font="Mapped", size=12.3, state="0 0 .6 rg")
    page = read(content, engine, meaning=meaning)
    assert (said(page), page.read_from) == (f"Sound text {SENTENCE}", "both")
    assert {(word.style.font, word.style.size, word.style.color) for word in page.words[2:]} == {
        ("Helvetica", 12.3, "#000099")
    }


def test_a_nameless_font_keeps_its_text_and_is_judged_by_its_pixels(engine):
    page = read(text(SENTENCE, 20, font="Nameless", size=12), engine)
    assert (said(page), page.read_from) == (SENTENCE, "both")
    assert all(word.style.font and word.style.font_class and word.style.size == 12 for word in page.words)


def test_only_the_picture_is_read_from_pixels_and_only_once(engine):
    picture = printed(text("Words in a picture", 10, 180, "Sans", 12))[:90, :340]
    content, counting = text("Own text above", y=170) + "q 122.4 0 0 32.4 50 100 cm /Picture Do Q", Counting(engine)
    for _ in range(2):
        page = read(content, counting, picture=picture)
        assert (said(page), page.read_from) == ("Own text above Words in a picture", "both")
    assert len(counting.areas) == 1
    assert counting.areas[0] < 0.2 * page.width * page.height
    assert page.words[3].box[:2] == pytest.approx((60 * 200 / 72, 79 * 200 / 72), abs=5)


def test_outlined_text_beside_own_text(engine):
    outlines = "q BT /Sans 14 Tf 7 Tr 50 100 Td (Only outlines here) Tj ET 0 0 300 200 re f Q "
    assert said(read(text("Own text", y=170) + outlines, engine)) == "Own text Only outlines here"


def test_drawings_and_photographs_need_no_network():
    circle = "60 50 m 60 70 90 70 90 50 c 90 30 60 30 60 50 c f 100 30 m 130 70 l 160 40 l 190 80 l S "
    grid = "".join(f"{x} {y} 30 12 re S " for x in range(20, 170, 30) for y in range(90, 150, 12))
    y, x = np.mgrid[:120, :120]
    photo = (127 + 120 * np.sin(x * y / 900)).astype(np.uint8)
    page = read(text("Own text", y=170) + circle + grid + "q 80 0 0 80 200 20 cm /Picture Do Q", picture=photo)
    assert (said(page), page.read_from) == ("Own text", "pdf")


@pytest.mark.parametrize(
    "layered",
    [WHOLE_PAGE + "3 Tr {}", "{}" + WHOLE_PAGE, WHOLE_PAGE + "/Clear gs {}", WHOLE_PAGE + "1 g {}"],
    ids=["unpainted", "under the image", "transparent", "white"],
)
def test_a_scan_takes_nothing_from_its_ocr_layer(engine, layered):
    layer = text(SENTENCE.replace("quick", "qnick"), 20, font="BoldItalic", size=12)
    page = read(layered.format(layer), engine, picture=printed(text(SENTENCE, 20, font="Sans", size=12)))
    assert (said(page), said(page, "italic"), page.read_from) == (SENTENCE, "", "pixels")


def test_a_layer_gives_its_words_where_the_ocr_cannot_read_the_script(engine):
    class Illiterate:
        def read_page(self, image, given):
            failure = Page(number=1, width=image.width, height=image.height, dpi=200, problems=["another script"])
            return engine.read_page(image, given) if given else failure

    layer = text(SENTENCE, 20, font="Sans", size=12, state="3 Tr 1 0 0 rg")
    page = read(WHOLE_PAGE + layer, Illiterate(), picture=printed(text(SENTENCE, 20, font="Sans", size=12)))
    assert (said(page), page.problems, {word.style.color for word in page.words}) == (SENTENCE, [], {"#000000"})


def test_a_stamp_on_a_scan_and_text_over_its_own_picture(engine):
    body = text(SENTENCE, 20, font="Sans", size=12)
    picture = printed(body + text("Second line of the scan", 20, 80, "Sans", 12))
    page = read(WHOLE_PAGE + body + text("ABC-0001", 200, 10), engine, picture=picture)
    assert (said(page), page.read_from) == (f"{SENTENCE} Second line of the scan ABC-0001", "both")


def test_mutated_files_give_a_page_or_a_clear_error():
    class Blind:
        def read_page(self, image, given):
            return Page(number=1, width=image.width, height=image.height, dpi=200)

        def read_lines(self, image, given=None):
            return FoundLines(self.read_page(image, given), [])

    content = text("one two", font="Mapped") + text("aaa", y=80, font="Drawn") + "50 98.5 18 .5 re f /Form Do"
    note = "/Annots[<</Subtype/FreeText/Rect[0 0 300 200]/AP<</N 5 0 R>>>>]"
    whole = make_pdf(content, form=text("note", 10, 10), entries=note, meaning={"o": "א"})
    numbers = list(re.finditer(rb"[\d.]+(?! 0 (?:obj|R))", whole))
    rng, read_in_full = random.Random(0), 0
    for _ in range(MUTATIONS):
        data = bytearray(whole)
        for number in sorted(rng.sample(numbers, 4), key=lambda number: -number.start()):
            data[slice(*number.span())] = rng.choice([b"0", b"-1", b".00001", b"999", b"-2147483647", b"()"])
        data[rng.randrange(len(data))] = rng.randrange(256)
        with contextlib.suppress(InputError):
            page = read_file(bytes(data), Blind())
            assert Page.model_validate_json(page.model_dump_json()) == page
            read_in_full += 1
    assert read_in_full > MUTATIONS / 2


def test_a_locked_file(shared):
    page = read_file(shared / "formats/awkward/password.pdf", password="openpassword")
    assert (said(page)[:26], len(page.words), page.read_from) == ("Lorem ipsum dolor sit amet", 100, "pdf")
