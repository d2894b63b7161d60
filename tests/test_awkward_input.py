"""Images and given words that are nothing like an ordinary page, on the shipped model."""

import numpy as np
import pytest
from printing import PROSE, prose, render, rule, show, text_line

import inkstyle
from inkstyle.document import Line, Word
from inkstyle.engine import Engine
from inkstyle.errors import InputError
from inkstyle.evaluation.specimens import specimens
from inkstyle.pages import PageImage
from inkstyle.settings import Settings

pytestmark = pytest.mark.filterwarnings("error")

NOTE = "Filed as a copy of the deed in 1998"
HEBREW = "אבגדהוזחטיכל"


@pytest.fixture(scope="module")
def read():
    engine = Engine(Settings())

    def read_page(pixels, *given):
        lines = [Line(words=[Word(text=text, box=box) for text, box in line]) for line in given]
        return engine.read_page(PageImage(1, pixels, 200), lines or None)

    return read_page


def texts(page):
    return [line.text for line in page.lines]


def with_margin_note(matrix):
    return render(prose() + f"BT {matrix} Tm {show(NOTE)} ET")


def test_a_very_tall_screenshot_is_read_from_top_to_bottom():
    shot = render(prose("Sans"), 96)
    scroll = np.full((7000, *shot.shape[1:]), 255, np.uint8)
    for top in (0, 3180, 6700):  # the second lies across the seam between two of the detector's bands
        scroll[top : top + len(shot)] = shot
    assert texts(inkstyle.read(scroll).pages[0]) == list(PROSE) * 3


def test_a_very_wide_strip_is_read_from_end_to_end():
    strip = render(text_line(5, show(PROSE[0]), x=2), width=340, height=16)
    assert [word.text for word in inkstyle.read(np.hstack([strip] * 10)).words] == PROSE[0].split() * 10


def test_a_banner_of_very_large_type_is_read_once():
    banner = render(text_line(5, show("The committee met on the"), x=2), 2400, width=150, height=18)
    assert texts(inkstyle.read(banner).pages[0]) == ["The committee met on the"]


@pytest.mark.parametrize("matrix", ["0 1 -1 0 400 20", "0 -1 1 0 400 190"], ids=["up", "down"])
def test_a_vertical_line_is_read_once(read, matrix):
    assert texts(read(with_margin_note(matrix))) == [*PROSE, NOTE]


@pytest.mark.parametrize("matrix", ["0 1 -1 0 400 20", "0 -1 1 0 400 190"], ids=["up", "down"])
def test_a_given_vertical_line_stays_whole(read, matrix):
    pixels = with_margin_note(matrix)
    page = read(pixels, *([(word.text, word.box) for word in line.words] for line in read(pixels).lines))
    assert texts(page) == [*PROSE, NOTE]
    assert [word.style.size for word in page.lines[-1].words] == pytest.approx([12] * 9, abs=0.5)


def test_a_narrow_word_in_a_box_as_high_as_its_line_stays_in_the_line(read):
    sentence = "he fell ill in act III, it is said"
    pixels = render(text_line(100, show(sentence)))
    page = read(pixels, [(word.text, (word.box[0], 238, word.box[2], 298)) for word in read(pixels).words])
    assert texts(page) == [sentence]
    assert [word.style.size for word in page.words] == pytest.approx([12] * 9, abs=0.5)


def test_a_right_to_left_line_keeps_its_order_across_a_change_of_size(read):
    pixels = render(text_line(100, show("small words here ", size=9), show("LARGE", size=22)))
    words = read(pixels).words[::-1]
    given = [(letter * len(word.text), word.box) for letter, word in zip(HEBREW, words, strict=False)]
    assert texts(read(pixels, given)) == [" ".join(text for text, _ in given)]


def test_the_runs_of_a_right_to_left_word_start_at_its_right(read):
    pixels = render(text_line(100, show("thirtysixty", "Mono")) + rule(30, 30 + 7.2 * 6, 103))
    (word,) = read(pixels, [(HEBREW[:11], (84, 256, 303, 285))]).words
    first, second = word.runs
    assert (first.text + second.text, first.style.strike, second.style.strike) == (HEBREW[:11], False, True)
    assert first.box[0] > second.box[0]


def test_a_file_that_cannot_be_evaluated_is_named_once(tmp_path):
    path = tmp_path / "empty.pdf"
    path.touch()
    with pytest.raises(InputError) as raised:
        next(specimens(path, "scan"))
    assert str(raised.value) == f"{path}: the file is empty"
