"""Other engines' results, as files."""

import json
import pickle
import random
import re

import pytest
from exchanging import IMAGE, LINES, RESULTS, WORDS, alto, fitted, hocr, page, textract, tsv

from inkstyle.errors import InputError
from inkstyle.given import GivenPage, find_words, fit_words, load_words, match_pages
from inkstyle.given import load as loading
from inkstyle.pages import open_pages


def placed(lines):
    return [[(word.text, word.box) for word in line.words] for line in lines]


def pieces(text, encoding="utf-8"):
    return [piece for line in load_words(text.encode(encoding), "words")[0].lines for piece in line]


def in_hocr(body, head=""):
    title = 'image "a; bbox 1 1 2 2.png"; bbox 0 0 200 100'
    return f"<html><head>{head}</head><body><div class='ocr_page' title='{title}'>{body}</div></body></html>"


def hocr_word(content, title="bbox 10 10 50 30"):
    return f'<span class="ocrx_word" title="{title}">{content}</span>'


def in_alto(strings):
    return f"<alto><Layout><Page><TextBlock><TextLine>{strings}</TextLine></TextBlock></Page></Layout></alto>"


def string(text, x, extra=""):
    return f'<String CONTENT="{text}" HPOS="{x}" VPOS="10" WIDTH="40" HEIGHT="20" {extra}/>'


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_format_gives_the_same_lines_however_it_was_saved(name, encoding):
    assert placed(fitted(RESULTS[name].replace("\n", "\r\n").encode(encoding))) == placed(LINES)


def test_pages_can_be_sent_to_a_worker():
    pages = load_words(page().encode(), "words")
    assert pickle.loads(pickle.dumps(pages)) == pages


def test_words_keep_their_ids_and_confidence_but_no_style():
    (piece,) = pieces(in_hocr(hocr_word("<strong>Café</strong>&amp;", "bbox 1 2 30 40; x_wconf 87; x_fsize 9")))
    assert (piece.text, piece.box, piece.confidence) == ("Café&", (1, 2, 30, 40), 0.87)
    assert [fitted(data)[1].words[2].id for data in (hocr(), alto(), page(), textract())] == ["w1_2"] * 4


def test_missing_and_repeated_ids_are_made_unique():
    ids = [
        word.id for line in fitted(re.sub(r"id='w\d_", "id='w", hocr()).replace("id='w0'", "")) for word in line.words
    ]
    assert len(set(ids)) == len(WORDS)


def test_every_kind_of_hocr_line():
    kinds = ["ocr_header", "ocr_line", "ocr_caption", "ocr_textfloat"]
    lines = "".join(f'<span class="{kind}"><em>{hocr_word(kind)}</em> {hocr_word(" ")}</span>' for kind in kinds)
    (given,) = load_words(in_hocr(f'<p class="ocr_par">{lines}</p>').encode(), "words")
    assert [[piece.text for piece in line] for line in given.lines] == [[kind] for kind in kinds]


@pytest.mark.parametrize(
    "content",
    [
        '\n <span class="ocrx_cinfo" title="x_bboxes 1 1 2 2">o</span>\n <span class="ocrx_cinfo">f</span>\n',
        'of\n <span class="ocrx_cinfo" id="lstm_choices_1_1_1"><span class="ocrx_cinfo">0</span></span>',
        '<span class="alternatives"><ins class="alt">of</ins><del class="alt">at</del></span>',
        "o<!-- a note -->f",
    ],
)
def test_letters_are_joined_and_rejected_readings_left_out(content):
    assert [label.text for label in pieces(in_hocr(hocr_word(content)))[0].labels] == ["of"]


def test_commas_between_hocr_properties():
    assert pieces(in_hocr(hocr_word("a", "bbox 1 2 3 4, x_confs 0.9")))[0].box == (1, 2, 3, 4)


def test_an_older_encoding():
    assert pieces(tsv().replace("committee", "comité"), "cp1252")[1].text == "comité"
    assert pieces(in_hocr(hocr_word("é"), '<meta charset="iso-8859-1">'), "latin-1")[0].text == "é"


def test_alto_hyphens_belong_to_the_printed_half():
    half = string("inter", 10, 'SUBS_TYPE="HypPart1" SUBS_CONTENT="international"')
    (piece,) = pieces(in_alto(f'{half}<HYP HPOS="50" VPOS="18" WIDTH="8" CONTENT="-"/>'))
    assert (piece.text, piece.box) == ("inter-", (10, 10, 58, 30))
    assert pieces(in_alto(string("inter-", 10) + '<HYP CONTENT="-"/>'))[0].text == "inter-"


def test_alto_strings_that_touch_are_one_word_only_where_spaces_are_marked():
    touching = string("H", 10) + string("2", 50)
    assert [piece.text for piece in pieces(in_alto(f"{touching}<SP/>{string('gas', 99)}"))] == ["H2", "gas"]
    assert [piece.text for piece in pieces(in_alto(touching))] == ["H", "2"]


def test_page_takes_the_reading_with_the_lowest_index():
    other = '<TextEquiv index="2"><Unicode>Tho</Unicode></TextEquiv><TextEquiv index="1"><Unicode>The<'
    assert pieces(page().replace("<TextEquiv><Unicode>The<", other))[0].text == "The"


def test_vision_punctuation_and_hyphens_join_their_word():
    def word(text, x, after=None):
        symbol = {"text": text} | ({"property": {"detectedBreak": {"type": after}}} if after else {})
        return {"boundingBox": {"vertices": [{"x": x} if x else {}, {"x": x + 9, "y": 9}]}, "symbols": [symbol]}

    words = [word("Yes", 0), word(",", 10, "SPACE"), word("inter", 30, "HYPHEN")]
    result = {"fullTextAnnotation": {"pages": [{"blocks": [{"paragraphs": [{"words": words}]}]}]}}
    assert [piece[:2] for piece in pieces(json.dumps(result))] == [("Yes,", (0, 0, 19, 9)), ("inter-", (30, 0, 39, 9))]


@pytest.mark.parametrize(
    "data", [in_hocr("").replace("200", "300"), '{"responses": [{}]}', "\n".join(tsv().splitlines()[:2])]
)
def test_a_blank_page_has_no_lines(data):
    assert fitted(data) == []


@pytest.mark.parametrize("data", [in_hocr(hocr_word("&a;")), in_alto(string("&a;", 10))])
@pytest.mark.parametrize("entity", ['"expanded"', 'SYSTEM "other.txt"'])
def test_entities_are_not_expanded(data, entity):
    with pytest.raises(InputError, match="entities"):
        pieces(f"<!DOCTYPE x [<!ENTITY a {entity}>]>{data}")


def test_a_dtd_is_not_loaded(tmp_path):
    (tmp_path / "a.dtd").write_text('<!ENTITY a "expanded">')
    doctype = f'<!DOCTYPE html SYSTEM "{(tmp_path / "a.dtd").as_uri()}">'
    assert pieces(doctype + in_hocr(hocr_word("&a;&eacute;")))[0].text == "&a;é"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n", "no page"),
        (b"<alto/>", "no page"),
        (b'{"words": []}', "no page"),
        (b"\x89PNG\r\n", "no page"),
        (hocr().replace("The", "Thé").encode("cp1252"), "UTF-8"),
        (b'<body><div class="ocr_page">', "truncated"),
        (in_hocr(f'<p class="ocr_line">{hocr_word("text", "")}</p>').encode(), "has no box"),
        (in_alto(string("a", "nan")).encode(), "numbers"),
        (alto(unit="cubit").encode(), "MeasurementUnit"),
        (b'{"Blocks": [], "NextToken": "x"}', "incomplete"),
        (b'{"Blocks": [{"BlockType": "WORD"}]}', r"Textract result is damaged: Blocks\.0\.Id"),
        (b'{"status": "running"}', "running"),
        (b'{"responses": [{"error": {"message": "Bad image"}}]}', "Bad image"),
        (b'{"schema_version": 9}', "newer"),
        (b"[" * 100_000, "damaged"),
        (in_hocr("<b>" * 100_000 + hocr_word("deep")).encode(), "damaged"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_unusable_files(content, cause):
    with pytest.raises(InputError, match=f"^page.xml: .*{cause}"):
        load_words(content, "page.xml")


def test_limits_are_checked_before_parsing(monkeypatch):
    monkeypatch.setattr(loading, "decode", None)
    for many in (b"<html>" + b'<div class="ocr_page">' * 10_001, b'{"Blocks": [' + b'{"BlockType": "PAGE"},' * 10_001):
        with pytest.raises(InputError, match="more pages than"):
            load_words(many, "words")
    monkeypatch.setattr(loading, "MAX_BYTES", 99)
    with pytest.raises(InputError, match="over the limit"):
        load_words(hocr().encode(), "words")


def test_too_many_words_on_a_page():
    with pytest.raises(InputError, match="more words than"):
        pieces(in_hocr(hocr_word("a " * 100_001)))


@pytest.mark.parametrize("name", [name for name in RESULTS if name != "tsv"])
def test_truncated_files_are_refused(name):
    data = RESULTS[name].encode()
    for length in range(1, len(data) - 20, len(data) // 25):
        with pytest.raises(InputError):
            load_words(data[:length], "words")


def test_a_tsv_cut_inside_a_row_is_refused():
    for cut in (10, 20):
        with pytest.raises(InputError, match="truncated"):
            pieces(tsv()[:-cut])


MUTABLE = RESULTS | {"hocr lines": hocr(False), "alto lines": alto(False), "page regions": page(False, False)}
ODD_VALUES = ["", "0", "-1", "0.0000001", "99999999", "1e999", "NaN", "null", "[]", "{}", '"x"', "9" * 400, "\0", "<"]


@pytest.mark.parametrize("name", MUTABLE)
def test_mutated_files_are_read_or_refused(name):
    chance, outcomes = random.Random(name), set()
    for _ in range(40):
        tokens = re.findall(r'[\d.]+|"[A-Za-z]*"|\w+|.', MUTABLE[name], re.DOTALL)
        numbers = [index for index, token in enumerate(tokens) if token[0].isdigit()]
        for _ in range(chance.randint(1, 3)):
            index = chance.choice(numbers if chance.random() < 0.7 else range(len(tokens)))
            tokens[index] = chance.choice([*ODD_VALUES, chance.choice(tokens)])
        try:
            pages = load_words("".join(tokens).encode(), "words")
            lines = fit_words(pages[0], IMAGE, chance.choice([list, lambda: LINES]))
        except InputError:
            outcomes.add("refused")
            continue
        for x0, y0, x1, y1 in (word.box for line in lines for word in line.words):
            assert 0 <= x0 < x1 <= IMAGE.width and 0 <= y0 < y1 <= IMAGE.height
        outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_a_folder_is_matched_by_name_then_by_stem(tmp_path):
    for name in ("a.v2.html", "b.tsv", "b.png.hocr", "d.alto.xml"):
        (tmp_path / name).touch()
    found = [find_words(tmp_path, source).name for source in ("x/a.v2.png", "b.png", "b.jpg", "c.png", "d.tif")]
    assert found == ["a.v2.html", "b.png.hocr", "b.tsv", "c.hocr", "d.alto.xml"]


@pytest.mark.parametrize(
    ("stated", "numbers", "expected"),
    [
        ([None] * 4, [2, 4], [1, 3]),
        ([None] * 2, [2, 4], [0, 1]),
        ([2, 3, 4], [4], [2]),
        ([1, 2], [3, 4], [0, 1]),
        ([2, 1, 4, 3], [1, 2], [1, 0]),
    ],
)
def test_a_result_covers_the_input_or_the_chosen_pages(stated, numbers, expected):
    pages = [GivenPage([], (index, 1), number=number) for index, number in enumerate(stated)]
    assert [each.size[0] for each in match_pages(pages, 4, numbers)] == expected


def test_other_page_counts_are_refused():
    with pytest.raises(InputError, match=r"page count is 4.* is 3.*--pages"):
        match_pages([GivenPage([])] * 3, 4, [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("name", "image", "count"),
    [
        ("alto1-inch1200-ndnp/page.xml", ".pdf", 5421),
        ("alto2-scaled/page.xml", ".jp2", 186),
        ("alto2-transkribus/page.xml", ".jpg", 246),
        ("alto3-tesseract/page.xml", ".pdf", 100),
        ("aws-textract/page.json", ".png", 51),
        ("azure-v2/page.json", ".pdf", 425),
        ("azure-v3-sdk/page.json", ".pdf", 247),
        ("escriptorium/page.alto4.xml", ".jpg", 78),
        ("escriptorium/page.page2019.xml", ".jpg", 78),
        ("google-vision/page.json", ".jpg", 424),
        ("google-vision-simple/page.json", ".jpg", 20),
        ("hocr-kraken/page.hocr", ".png", 211),
        ("hocr-ocropus/page.hocr", ".png", 115),
        ("hocr-tesseract4/page.hocr", ".tiff", 127),
        ("hocr-tesseract5-chars/page.hocr", ".tiff", 128),
        ("page-ocrd-words/page.xml", ".jpg", 161),
        ("page2013-transkribus/page.xml", ".jpg", 619),
    ],
)
def test_real_results_fit_their_images(shared, name, image, count):
    path = shared / "formats/pairs" / name
    lines = fit_words(load_words(path.read_bytes(), name)[0], next(open_pages(path.with_name(f"page{image}"))), list)
    assert sum(len(line.words) for line in lines) == count
    assert lines[0].box[1] < lines[-1].box[1]
