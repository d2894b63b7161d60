"""Laying given words over an image: scales, turns, refusals, and finding the words of lines and regions."""

import random

import numpy as np
import pytest
from exchanging import IMAGE, LINES, OTHER_TEXT, TEXT, WORDS, alto, fitted, hocr, never, page, printed, textract

from inkstyle.document import Line, Word
from inkstyle.errors import InputError
from inkstyle.formats.pieces import GivenPage, Piece
from inkstyle.given import fit_words, pairs_to_page
from inkstyle.pages import PageImage
from inkstyle.turning import turn


def given(*boxes, size=(200, 100)):
    return GivenPage([[Piece("a", box) for box in boxes]], size)


def blank(width, height, pixel_aspect=1.0):
    return PageImage(1, np.zeros((height, width, 3), np.uint8), None, pixel_aspect)


def boxes(lines):
    return [word.box for line in lines for word in line.words]


def assert_found(lines, text=TEXT, truth=LINES, slack=2):
    assert [line.text for line in lines] == list(text)
    assert abs(np.subtract(boxes(lines), boxes(truth))).max() <= slack


def turned(degrees):
    image = PageImage(1, np.rot90(IMAGE.pixels, -degrees // 90), 200)
    return image, [turn(line, degrees, IMAGE.width, IMAGE.height) for line in LINES]


def test_words_from_another_resolution_are_rescaled():
    assert boxes(fit_words(given((10, 10, 50, 30)), blank(400, 200), never)) == [(20, 20, 100, 60)]


def test_words_from_a_fax_as_it_is_stored():
    assert boxes(fit_words(given((10, 10, 50, 30)), blank(200, 200, pixel_aspect=2), never)) == [(10, 20, 50, 60)]


def test_boxes_are_clipped_and_never_empty():
    words = given((-5, -5, 20, 20), (50, 50, 50, 50), (190, 90, 210, 110), (300, 0, 310, 10))
    assert boxes(fit_words(words, blank(200, 100), never)) == [(0, 0, 20, 20), (50, 50, 51, 51), (190, 90, 200, 100)]


@pytest.mark.parametrize("degrees", [90, 180, 270])
@pytest.mark.parametrize("data", [hocr(), textract()], ids=["pixels", "fractions"])
def test_an_engine_may_have_seen_the_page_turned(degrees, data):
    image, truth = turned(degrees)
    assert boxes(fitted(data, image)) == boxes(truth)


def test_another_shape_or_words_outside_are_refused():
    with pytest.raises(InputError, match="not the shape"):
        fit_words(given((10, 10, 50, 30)), blank(100, 200), never)
    with pytest.raises(InputError, match="outside"):
        fit_words(given((10, 10, 50, 30), (300, 10, 350, 30), size=None), blank(200, 100), never)


def test_physical_units_need_a_page_size_or_a_resolution():
    with pytest.raises(InputError, match="--dpi"):
        fitted(alto(unit="mm10", sized=False), blank(900, 300))


@pytest.mark.parametrize("data", [hocr(), hocr(words=False)], ids=["words", "lines"])
def test_the_words_of_another_page_are_refused(data):
    image, lines = printed(OTHER_TEXT)
    with pytest.raises(InputError, match="this page's text"):
        fitted(data, image, lambda: lines)
    with pytest.raises(InputError, match="this page's ink"):
        fitted(hocr(), image, list)


def test_words_on_a_blank_page_are_refused():
    with pytest.raises(InputError, match="this page's ink"):
        fitted(hocr(), blank(900, 300))


def test_estimated_boxes_are_accepted_for_their_text():
    shifted = [[Piece(w.text, (w.box[0] + 9, w.box[1], w.box[2] + 9, w.box[3])) for w in line.words] for line in LINES]
    assert [line.text for line in fit_words(GivenPage(shifted), IMAGE, lambda: LINES)] == list(TEXT)


@pytest.mark.parametrize("find", [lambda: LINES, list], ids=["read", "unread"])
@pytest.mark.parametrize(
    "data",
    [hocr(False), alto(False), page(False), page(False, False), page(False, False).replace("\n", " ")],
    ids=["hocr", "alto", "page", "region", "region without line breaks"],
)
def test_lines_and_regions_get_their_words_found(data, find):
    assert_found(fitted(data, find=find))


def test_the_users_text_stands_where_ours_differs():
    def misread(line):
        first, second, _, *rest = line.words
        merged = Word(text=first.text + second.text.upper(), box=Line(words=[first, second]).box)
        return Line(words=[merged, *(word.model_copy(update={"text": word.text.replace("e", "c")}) for word in rest)])

    assert_found(fitted(hocr(False), find=lambda: list(map(misread, LINES))))


@pytest.mark.parametrize("letter", ["ж", "ש"])
def test_other_scripts_are_placed_by_the_gaps_in_the_ink(letter):
    step = -1 if letter == "ש" else 1
    truth = [Line(words=line.words[::step]) for line in LINES]
    text = [" ".join(letter * len(word.text) for word in line.words) for line in truth]
    pairs = [(each, line.box) for each, line in zip(text, LINES, strict=True)]
    assert_found(fit_words(pairs_to_page(pairs), IMAGE, lambda: LINES), text, truth)


@pytest.mark.parametrize("degrees", [90, 270])
def test_lines_that_run_up_or_down(degrees):
    image, truth = turned(degrees)
    lines = GivenPage([[Piece(line.text, line.box, "line")] for line in truth])
    assert_found(fit_words(lines, image, lambda: truth), truth=truth)


def test_ocropus_counts_from_the_bottom():
    data = hocr(False).replace("<title/>", '<meta name="ocr-system" content="ocropus-0.4"/>')
    for x0, y0, x1, y1 in (line.box for line in LINES):
        data = data.replace(f"bbox {x0} {y0} {x1} {y1}", f"bbox {x0} {IMAGE.height - y1} {x1} {IMAGE.height - y0}")
    assert_found(fitted(data, find=lambda: LINES))


def test_a_line_or_region_without_text_gets_our_words():
    lines = fitted(hocr(False).replace(TEXT[2], ""), find=lambda: LINES)
    assert_found(lines)
    assert [word.id for word in lines[2].words[:2]] == ["l2/1", "l2/2"]
    top = GivenPage([[Piece("", (0, 0, 900, 140), "region")]])
    assert [line.text for line in fit_words(top, IMAGE, lambda: LINES)] == list(TEXT[:2])


def test_interpolated_word_boxes_are_found_again():
    data = alto()
    for n, line in enumerate(LINES):
        for m, word in enumerate(line.words):
            start = data.index(f'ID="w{n}_{m}"')
            at = f'HPOS="{word.box[0] - 30}" VPOS="{line.box[1]}" WIDTH="{word.box[2] - word.box[0] + 40}" HEIGHT="30"'
            data = f'{data[:start]}ID="w{n}_{m}" {at} {data[data.index("CONTENT", start) :]}'
    lines = fitted(data, find=lambda: LINES)
    assert_found(lines)
    assert lines[1].words[2].id == "w1_2"


def test_one_line_that_holds_the_whole_page_is_unwrapped():
    assert_found(fit_words(GivenPage([[Piece(word.text, word.box) for word in WORDS]]), IMAGE, never))


def test_pairs_in_any_order_become_lines():
    pairs = [(word.text, np.array(word.box)) for word in random.Random(1).sample(WORDS, len(WORDS))]
    assert_found(sorted(fit_words(pairs_to_page(pairs), IMAGE, never), key=lambda line: line.box[1]))


@pytest.mark.parametrize(
    "pair", ["ab", ("a",), ("a", (1, 2, 3)), (1, (1, 2, 3, 4)), ("a", (1, 2, np.nan, 4)), ("a", (50, 50, 20, 10))]
)
def test_unusable_pairs(pair):
    with pytest.raises(InputError, match="given word 1"):
        pairs_to_page([("fine", [[1, 1], [9, 1], [9, 9], [1, 9]]), pair])
