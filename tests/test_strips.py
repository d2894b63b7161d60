"""Cutting strips, and the geometry around it."""

import numpy as np
import pytest

from inkstyle.document import Line, Word
from inkstyle.lines.fit import fit_courses
from inkstyle.lines.strips import BASELINE, EM, HEIGHT, Course, cut_strip, grey_levels, to_ink
from inkstyle.style.columns import mean_between, run_strips

COURSES = {
    "level": Course(np.float32([[100, 200], [500, 200]]), 23),
    "sloping and small": Course(np.float32([[100, 200], [500, 240]]), 11),
    "large": Course(np.float32([[100, 300], [500, 290]]), 90),
    "curved": Course(np.float32([[100, 200], [300, 215], [500, 205]]), 30),
    "sheared": Course(np.float32([[100, 200], [500, 200]]), 30, shear=0.2),
    "upwards": Course(np.float32([[300, 500], [300, 100]]), 30),
}


@pytest.mark.parametrize("course", COURSES.values(), ids=COURSES)
def test_a_mark_on_the_page_appears_where_the_strip_says(course):
    page = np.full((600, 600), 255, np.uint8)
    x, y = cut_strip(page, course).to_page(70, 14).round().astype(int)
    page[y - 2 : y + 2, x - 2 : x + 2] = 0
    strip = cut_strip(page, course)
    ink = 255.0 - strip.pixels
    rows, columns = np.indices(ink.shape) + 0.5
    centre = (ink * columns).sum() / ink.sum(), (ink * rows).sum() / ink.sum()
    assert strip.pixels.shape[0] == HEIGHT
    assert centre == pytest.approx([float(value) for value in strip.from_page(np.float32([x, y]))], abs=0.2)
    assert strip.to_page(*centre) == pytest.approx((x, y), abs=0.3 * max(strip.scale, 1))


def test_a_strip_has_the_size_and_baseline_that_the_model_expects():
    page = np.full((300, 600), 255, np.uint8)
    page[200 - 46 : 200, 150:450] = 0  # half an em high
    inked = np.flatnonzero(cut_strip(page, Course(np.float32([[100, 200], [500, 200]]), 92)).pixels[:, 50] < 200)
    assert (inked[0], inked[-1] + 1) == (int(BASELINE - EM / 2), BASELINE)


def test_a_strip_longer_than_opencv_maps_at_once():
    page = np.tile(np.uint8([0] * 50 + [255] * 50), (40, 200))
    strip = cut_strip(page, Course(np.float32([[0, 25], [20_000, 25]]), 11.5))
    assert strip.width > 2**15
    assert strip.pixels.mean() == pytest.approx(127.5, abs=1)


@pytest.mark.parametrize(("paper", "ink"), [(255, 0), (170, 60), (30, 240)])
def test_ink_is_one_and_paper_zero_whatever_their_greys(paper, ink):
    grey = np.full((HEIGHT, 100), paper, np.uint8)
    grey[8:22, 10:20] = ink
    seen = to_ink(grey, *grey_levels(grey))
    assert (seen[0, 0], seen[10, 15]) == (0, 1)


def word(text, x, baseline, em=30, width=100):
    rise, drop = {"noon": (0.47, 0), "Hall": (0.69, 0), "gray": (0.47, 0.21)}[text]
    return Word(text=text, box=(x, round(baseline - rise * em), x + width, round(baseline + drop * em) + 1))


def test_the_letters_of_given_words_tell_the_size_and_the_baseline():
    ((_, course),) = fit_courses([Line(words=[word("noon", 0, 100), word("gray", 110, 100), word("Hall", 220, 100)])])
    assert course.em == pytest.approx(30, abs=1)
    assert course.baseline.ravel() == pytest.approx([0, 100, 320, 100], abs=1)


def test_a_given_line_is_split_at_a_cell_gap():
    line = Line(words=[word("Hall", 0, 100), word("noon", 110, 100), word("gray", 600, 100)])
    assert [[word.text for word in words] for words, _ in fit_courses([line])] == [["Hall", "noon"], ["gray"]]


def test_each_strip_gets_its_own_columns_however_strips_are_packed_or_split():
    def every_fourth_column(ink):
        assert ink.shape[-1] % 16 == 0
        return [ink[:, 0, :1, ::4].swapaxes(1, 2)]

    rng = np.random.default_rng(0)
    inks = [rng.random((HEIGHT, width), np.float32) for width in (37, 5, 400, 9001, 64, 130)]
    for ink, (columns,) in zip(inks, run_strips(every_fourth_column, inks), strict=True):
        assert np.array_equal(columns[:, 0], ink[0, ::4])


def test_columns_count_by_how_much_of_them_a_word_covers():
    columns = np.float32([[0], [10], [20]])
    assert mean_between(columns, [0, 2, 50], [8, 8, 60])[:, 0] == pytest.approx([5, 20 / 3, 20])
