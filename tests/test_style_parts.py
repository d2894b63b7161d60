"""The steps between the network and a word's style."""

import itertools

import numpy as np
import pytest

from inkstyle.fonts.catalogue import Family
from inkstyle.style.bold import bold_bar, bold_beside_prose
from inkstyle.style.fonts import Named
from inkstyle.style.modes import settle
from inkstyle.style.paper import Paper
from inkstyle.style.runs import best_states
from inkstyle.style.size import estimate_dpi, to_points


@pytest.mark.parametrize("seed", range(20))
def test_best_states_agrees_with_trying_every_sequence(seed):
    logits = np.random.default_rng(seed).normal(0, 3, 7).tolist()

    def evidence(states):
        return np.dot(states, logits) - 2 * sum(a != b for a, b in itertools.pairwise(states))

    assert tuple(best_states(logits, 2)) == max(itertools.product((False, True), repeat=7), key=evidence)


def test_near_values_become_one_and_a_lone_distant_one_stays():
    settled = settle(np.float32([[10], [10.2], [9.8], [10.1], [14]]), np.ones(5), 1)
    assert settled[:, 0] == pytest.approx([10.025] * 4 + [14])


def test_sizes_that_straddle_a_rounding_step_do_not_flicker():
    ems = np.float32([10.2, 10.3, 10.22, 10.27, 10.1, 14]) * 200 / 72
    assert to_points(np.log(ems), np.ones(6), 200).tolist() == [10, 10, 10, 10, 10, 14]


@pytest.mark.parametrize(
    ("size", "em", "count", "dpi"),
    [
        ((2550, 3300), 40, 300, 300),  # Letter
        ((2339, 1654), 25, 300, 200),  # A4, on its side
        ((2550, 3300), 110, 300, 720),  # Letter's shape, but that would make the text 26 pt
        ((850, 1100), 22, 3, 144),  # a crop
        ((1000, 400), 33, 300, 216),
        ((1700, 2200), 0, 0, 200),
        ((10, 10), 0, 0, 96),
    ],
)
def test_a_missing_resolution_comes_from_the_paper_or_else_the_text(size, em, count, dpi):
    assert estimate_dpi(*size, np.full(count, em, np.float32)) == dpi


def test_paper_follows_the_light_but_not_a_shaded_band():
    light = np.linspace(1, 0.6, 800)[None, :, None] * np.array([240, 230, 205]) * np.ones((600, 1, 1))
    page = light + np.random.default_rng(0).normal(0, 2, light.shape)
    page[300:340] *= 0.7
    found = Paper(page.astype(np.uint8)).at(np.float32([[100, 100], [700, 100], [400, 320]]))
    assert found == pytest.approx(light[0, [100, 700, 400]], abs=8)


def test_a_rendered_page_keeps_its_own_background():
    paper = Paper(np.full((100, 100, 3), (250, 240, 200), np.uint8))
    assert paper.is_exact
    assert paper.at(np.float32([[50, 50]])).tolist() == [[255, 255, 255]]


@pytest.mark.parametrize(
    ("family", "plain_logit", "count", "bar"),
    [("Old Standard", 1, 300, 6), ("Old Standard", -9, 300, 0), ("Old Standard", 1, 20, 0), ("Arial", 1, 300, 0)],
)
def test_only_a_doubtful_page_of_old_print_raises_the_bar_for_bold(family, plain_logit, count, bar):
    assert bold_bar(np.float32([plain_logit] * count + [9] * 5), [family] * (count + 5)) == bar


@pytest.mark.parametrize(
    ("others", "chance", "expected"), [("serif", 1, [-1, 5]), ("serif", 0.6, [2, 6]), ("mono", 1, [2, 6])]
)
def test_what_is_surely_code_among_prose_is_bold_only_by_its_own_look(others, chance, expected):
    logits, alone = np.float32([2, 6, 2, 2, 2]), np.float32([-1, 5, -1, -1, -1])
    fonts = [Named(Family("Any", kind, "", "", popularity=1), chance, 0, 0) for kind in ["mono", "mono", *[others] * 3]]
    assert bold_beside_prose(logits, alone, fonts).tolist() == [*expected, 2, 2, 2]
