"""The formats that keep boxes: hOCR, ALTO, PAGE, CSV, JSON and the overlay."""

import csv
import io
import json
from functools import cache
from pathlib import Path

import exchanging
import jsonschema
import numpy as np
import pytest
from exchanging import IMAGE, LINES, TEXT, read_with
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

from inkstyle.document import Block, Cell, Document, Line, Page, Picture, Run, Style, Table, Word
from inkstyle.formats import render
from inkstyle.formats.json import schema
from inkstyle.formats.png import preview
from inkstyle.formats.spans import printable
from inkstyle.given import fit_words, load_words
from inkstyle.origin import Origin
from inkstyle.pages import PageImage, open_pages

MARKUP = ["hocr", "alto", "page"]
PLAIN = Style(font="Times New Roman", font_class="serif", size=10.5)
STRUCK = PLAIN.model_copy(update={"strike": True, "color": "#ff0000"})
SCHEMA_FILE = Path(__file__).parents[1] / "docs/result.schema.json"
seeded = settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))


def redline(word):
    """Strikes "second", and the end of "committee"."""
    if word.text != "committee":
        return word.model_copy(update={"style": STRUCK if word.text == "second" else PLAIN})
    x0, y0, x1, y1 = word.box
    runs = [
        Run(text="commit", box=(x0, y0, x1 - 40, y1), style=PLAIN),
        Run(text="tee", box=(x1 - 40, y0, x1, y1), style=STRUCK),
    ]
    return word.model_copy(update={"style": PLAIN, "runs": runs})


def one_page(*blocks):
    return Document(source="a & b.png", pages=[Page(number=1, width=900, height=300, dpi=200, blocks=list(blocks))])


REDLINE = one_page(Block(lines=[Line(words=list(map(redline, line.words))) for line in LINES]))
GRID = Table(
    box=(0, 0, 900, 150),
    widths=[450, 450],
    heights=[150],
    cells=[Cell(box=(0, 0, 9, 9), row=0, column=n) for n in (0, 1)],
)
EVERY_KIND = one_page(
    *(Block(kind=kind, lines=LINES[:1]) for kind in ("header", "footer", "page_number", "line_number", "list_item")),
    Block(kind="heading", level=2, align="center", lines=LINES[:1]),
    Block(kind="row", lines=[LINES[0], LINES[1].model_copy(update={"cell": 1})]),
    Block(kind="table", table=GRID, lines=LINES[:1]),
    *(
        Block(
            kind="picture",
            picture=Picture(box=(0, 0, 9, 9), width=9, height=9, uri="data:image/png;base64,"),
            lines=lines,
        )
        for lines in ([], LINES[:1])
    ),
)


@st.composite
def documents(draw):
    colors = st.binary(min_size=3, max_size=3).map(lambda channels: f"#{channels.hex()}")
    texts = st.text(
        st.sampled_from("ab<>&\"'=;\\\0\x1b") | st.characters(exclude_categories=["Z", "Cc", "Cs"]),
        min_size=1,
        max_size=6,
    )
    styles = st.builds(
        Style,
        font=st.none() | texts,
        size=st.none() | st.floats(1, 99),
        color=colors,
        background=colors,
        **dict.fromkeys(
            ("font_class", "script", "bold", "italic", "underline", "strike", "small_caps", "handwritten"), ...
        ),
    )
    lines = []
    for y in range(draw(st.integers(1, 2))):
        words = []
        for x in range(draw(st.integers(1, 3))):
            parts = draw(st.lists(st.tuples(texts, styles), min_size=1, max_size=2))
            runs = [
                Run(text=text, box=(99 * x + 30 * n, 50 * y, 99 * x + 30 * n + 30, 50 * y + 20), style=style)
                for n, (text, style) in enumerate(parts)
            ]
            text, box = "".join(run.text for run in runs), (*runs[0].box[:2], *runs[-1].box[2:])
            words.append(
                Word(text=text, box=box, style=runs[0].style, runs=runs if runs[1:] else None, confidence={"text": 0.5})
            )
        lines.append(Line(words=words, baseline=[(0, 18), (99, 19)]))
    document = one_page(Block(lines=lines))
    document.pages[0].rotation = draw(st.sampled_from([0, 90, 180, 270]))
    return document


@cache
def _schema(folder, name):
    """ALTO imports XLink by its address, for which the copy beside it stands in."""
    text = (folder / name).read_bytes().replace(b"http://www.loc.gov/standards/xlink/xlink.xsd", b"xlink.xsd")
    return etree.XMLSchema(etree.fromstring(text, etree.XMLParser(no_network=True), base_url=str(folder / name)))


@pytest.fixture(scope="session")
def validate(shared):
    names = {"alto": "alto-4-4.xsd", "page": "pagecontent-2019-07-15.xsd"}
    return lambda name, data: _schema(shared / "formats/schemas", names[name]).assertValid(etree.fromstring(data))


def pieces_in(data):
    return [piece for page in load_words(data, "out") for line in page.lines for piece in line]


def text_in(data):
    return " ".join(label.text for piece in pieces_in(data) for label in piece.labels)


def struck_in(name, data):
    paths = {
        "hocr": "//*[local-name()='s']//text()",
        "alto": "//*[contains(@STYLE, 'strikethrough') or contains(@STYLEREFS, 'strikethrough')]/@CONTENT",
        "page": "//*[*[@strikethrough='true']]/*[local-name()='TextEquiv']/*/text()",
    }
    return "".join(etree.fromstring(data).xpath(paths[name]))


@seeded
@given(documents())
def test_json_loads_back_equal_and_follows_its_schema(tmp_path, document):
    document.pages += EVERY_KIND.pages
    document.save(tmp_path / "out.json", struck="drop")
    assert Document.load(tmp_path / "out.json") == document
    jsonschema.Draft202012Validator(schema()).validate(
        json.loads(render(document.model_copy(update={"pages": document.pages[:1]}), "json"))
    )


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA_FILE.read_text(encoding="utf-8")) == schema(), "docs/formats.md says how to make it again"


@pytest.mark.parametrize("name", MARKUP)
@seeded
@given(documents())
def test_words_and_boxes_come_back_from_markup(name, document):
    expected = [(text, word.box) for word in document.words if (text := printable(word.text))]
    found = pieces_in(render(document, name))
    assert [piece.text for piece in found] == [text for text, _ in expected]
    if all(word.text.isprintable() for word in document.words):
        assert [piece.box for piece in found] == [box for _, box in expected]


@pytest.mark.parametrize("name", ["alto", "page"])
@seeded
@given(documents(), st.sampled_from(["mark", "drop", "keep"]))
def test_any_document_is_valid(validate, name, document, struck):
    validate(name, render(document, name, struck))


@pytest.mark.parametrize("name", ["alto", "page"])
def test_every_kind_of_block_and_a_blank_page_are_valid(validate, name):
    for document in (EVERY_KIND, one_page()):
        validate(name, render(document, name))


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        (
            "hocr",
            [
                "ocr_table",
                "ocr_image",
                '"ocr_pageno',
                "<h2",
                "x_font &quot;Times New Roman&quot;; x_fsize 10",
                "10.5pt",
            ],
        ),
        ("alto", ['TYPE="table"', "<Illustration", 'TAGREFS="tag_header"', 'FONTCOLOR="FF0000"', 'FONTSIZE="10.5"']),
        ("page", ["<TableRegion", 'columnIndex="1"', "<ImageRegion", 'type="page-number"', 'textColourRgb="255"']),
    ],
)
def test_kinds_and_styles_in_each_formats_own_terms(name, marks):
    data = render(EVERY_KIND, name) + render(REDLINE, name)
    assert [mark for mark in marks if mark.encode() not in data] == []


def own_files():
    for name in MARKUP:
        yield pytest.param(name, None, id=f"new {name}")
        for words in (True, False):
            yield pytest.param(
                name, getattr(exchanging, name)(words), id=f"{name} with {'words' if words else 'lines'}"
            )
    yield pytest.param("page", exchanging.page(False, False), id="page with regions")
    yield pytest.param("page", exchanging.page(release="2010-03-19"), id="page 2010")
    yield pytest.param("alto", exchanging.alto(False, version=2, scale=4), id="alto 2")
    yield pytest.param("alto", exchanging.hocr(), id="alto from hocr")


@pytest.mark.parametrize(("name", "own"), list(own_files()))
def test_struck_wording_is_marked_dropped_or_kept(name, own):
    document = read_with(own, redline) if own else REDLINE
    marked, dropped, kept = (render(document, name, struck) for struck in ("mark", "drop", "keep"))
    whole = " ".join(TEXT)
    assert [struck_in(name, data) for data in (marked, dropped, kept)] == ["teesecond", "", ""]
    assert text_in(dropped) == whole.replace("committee", "commit").replace("second ", "")
    assert b"second" not in dropped and b"committee" not in dropped
    assert text_in(marked) == text_in(kept) == whole


@pytest.mark.parametrize(("name", "own"), [each for each in own_files() if each.id.startswith(("alto w", "page w"))])
@pytest.mark.parametrize("struck", ["mark", "drop"])
def test_the_users_file_stays_valid(validate, name, own, struck):
    def strike_a_line(word):
        return word.model_copy(update={"style": STRUCK}) if word.box[1] > 200 or word.text == "The" else redline(word)

    validate(name, render(read_with(own, strike_a_line), name, struck))


def assert_only_added(before, after):
    """Every element is still there in its order, with all that its attributes said."""
    remaining = etree.fromstring(after, etree.XMLParser()).iter()
    for old in etree.fromstring(before).iter():
        items = [] if old.tag is etree.Comment else old.items()
        assert any(
            new.tag == old.tag and all(value in new.get(name, "") or name == "content" for name, value in items)
            for new in remaining
        ), etree.tostring(old)[:200]


@pytest.mark.parametrize("name", MARKUP)
def test_the_same_format_out_only_adds_styles(name):
    own = getattr(exchanging, name)()
    data = render(read_with(own, lambda word: word.model_copy(update={"style": STRUCK})), name)
    assert_only_added(own.encode(), data)
    assert pieces_in(data) == pieces_in(own.encode())
    assert struck_in(name, data) == "".join(TEXT).replace(" ", "")


@pytest.mark.parametrize(
    ("name", "file", "image"),
    [
        ("hocr", "hocr-tesseract5-chars/page.hocr", ".tiff"),
        ("hocr", "hocr-ocropus/page.hocr", ".png"),
        ("alto", "alto2-transkribus/page.xml", ".jpg"),
        ("alto", "alto3-tesseract/page.xml", ".pdf"),
        ("page", "page-ocrd-words/page.xml", ".jpg"),
        ("page", "page2013-transkribus/page.xml", ".jpg"),
    ],
)
def test_real_files_are_only_added_to(shared, name, file, image):
    path = shared / "formats/pairs" / file
    own, pixels = path.read_bytes(), next(open_pages(path.with_suffix(image)))
    lines = fit_words(load_words(own, file)[0], pixels, list)
    for word in (word for line in lines for word in line.words):
        word.style = STRUCK
    document = Document(
        pages=[Page(number=1, width=pixels.width, height=pixels.height, dpi=300, blocks=[Block(lines=lines)])]
    )
    document._origin = Origin(words=own)
    data = render(document, name)
    assert_only_added(own, data)
    assert text_in(data) == text_in(own)
    assert struck_in(name, data).replace("-", "") == text_in(own).replace(" ", "").replace("-", "")


def test_new_words_are_in_the_files_own_coordinates():
    sideways = PageImage(1, np.rot90(IMAGE.pixels), 200)
    own = exchanging.alto(False, unit="inch1200", scale=6)
    document = read_with(own, image=IMAGE)
    turned = fit_words(load_words(exchanging.alto().encode(), "words")[0], sideways, list)
    for word, moved in zip(document.words, (each for line in turned for each in line.words), strict=True):
        word.box = moved.box
    document.pages[0].width, document.pages[0].height = sideways.width, sideways.height
    assert [piece.box for piece in pieces_in(render(document, "alto"))] == [
        tuple(6 * n for n in w.box) for w in exchanging.WORDS
    ]


def test_old_versions_get_only_what_they_allow():
    old_alto = render(read_with(exchanging.alto(version=3), redline), "alto")
    assert b'STYLE="strikethrough"' not in old_alto and b'LABEL="strikethrough"' in old_alto and b"ns-v3#" in old_alto
    old_page = render(read_with(exchanging.page(release="2013-07-15"), redline), "page")
    assert b"Rgb" not in old_page and b'textColour="red"' in old_page


def test_styles_that_the_user_gave_hold_but_a_strike_is_always_said():
    own = exchanging.page().replace(
        "</TextEquiv></Word>", '</TextEquiv><TextStyle fontFamily="Fraktur" strikethrough="false"/></Word>'
    )
    data = render(read_with(own, redline), "page")
    assert set(etree.fromstring(data).xpath("//*[local-name()='Word']/*/@fontFamily")) == {"Fraktur"}
    assert struck_in("page", data) == "teesecond"


@pytest.mark.parametrize("name", MARKUP)
def test_a_corrected_word_reaches_the_users_file(name):
    document = read_with(getattr(exchanging, name)(), redline)
    document.words[1].text = "<council>"
    data = render(document, name)
    assert text_in(data).startswith("The <council> met") and b"committee" not in data and b"checked" in data


def test_pages_that_were_not_read_are_left_out_of_the_users_file():
    document = read_with(exchanging.hocr(), redline)
    document.pages[0].number = 2
    document._origin = Origin(words=exchanging.hocr(pages=3).encode())
    data = render(document, "hocr")
    assert (len(load_words(data, "out")), struck_in("hocr", data)) == (1, "teesecond")


def test_hocr_that_is_html_stays_html():
    data = render(read_with(exchanging.RESULTS["hocr as html"], redline), "hocr")
    assert b"<br>" in data and b"<s>second</s>" in data and text_in(data) == " ".join(TEXT)


def rows_of(document, struck="mark"):
    data = render(document, "csv", struck)
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_csv_has_a_row_a_word_and_misses_no_struck_part():
    rows = rows_of(REDLINE)
    assert [row["text"] for row in rows] == " ".join(TEXT).split()
    assert [(row["text"], row["struck_text"]) for row in rows if row["strike"] == "true"] == [
        ("committee", "tee"),
        ("second", "second"),
    ]
    assert [row["text"] for row in rows_of(REDLINE, "drop")][1:6] == ["commit", "met", "on", "the", "day"]
    assert {row["strike"] for row in rows_of(REDLINE, "keep")} == {"false"}


@pytest.mark.parametrize(
    ("text", "cell"),
    [("=1+1", "'=1+1"), ("\t@a", "'@a"), ("\0-2", "'-2"), ("a;=b", "a;'=b"), ('a,"b"\r\nc', 'a,"b" c'), ("1+1", "1+1")],
)
def test_csv_cells_stay_text(text, cell):
    (row,) = rows_of(one_page(Block(lines=[Line(words=[Word(text=text, box=(0, 0, 9, 9), style=Style(font=text))])])))
    assert row["text"] == row["font"] == cell


@pytest.mark.parametrize("source", [IMAGE.pixels, None], ids=["scan", "no source"])
def test_the_overlay_marks_words_in_place_above_a_legend(source):
    document = REDLINE.model_copy()
    document._origin = Origin(source=source)
    pixels = np.array(Image.open(io.BytesIO(render(document, "png"))))
    is_red = (pixels == (0xE0, 0, 0)).all(-1)
    (x0, y0, x1, y1), plain = LINES[0].words[5].box, LINES[2].box
    assert (
        pixels.shape[1] == 900 and is_red[y0 - 1, x0:x1].all() and is_red[300:].any() and not is_red[y1 + 9 : 300].any()
    )
    assert pixels[plain[1] : plain[3], plain[0] : plain[2]].min() < 40


def test_jupyter_gets_a_preview_even_if_the_source_has_gone(tmp_path):
    document = REDLINE.model_copy()
    document._origin = Origin(source=tmp_path / "gone.png")
    assert document._repr_png_().startswith(b"\x89PNG") and preview(Document()) is None
