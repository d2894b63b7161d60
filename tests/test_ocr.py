"""CTC decoding, and making one line's words of two readings."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from inkstyle.ocr.alphabet import ALPHABET, FOREIGN, Alphabet
from inkstyle.ocr.ctc import Frames, Reading, place
from inkstyle.ocr.words import Span, find_words, is_believed, own_words
from inkstyle.style.wording import _parted_at_underline


def reading(text, confidence=0.99):
    """Each character takes 10 pixels; `_` is a place where nothing was read."""
    alphabet = Alphabet("_" + ALPHABET[1:].replace("_", "") + "中国川）")
    path = [alphabet.index(sign) for character in text or "_" for sign in ("_", character, character, "_")]
    probabilities = np.full((len(path), len(alphabet.characters)), (1 - confidence) / len(alphabet.characters))
    probabilities[range(len(path)), path] = confidence
    return Frames(probabilities.astype(np.float32), alphabet, 2.5)


def words(own, general, struck=False):
    return [span.text for span in find_words(own, general, 200, lambda left, right: struck)]


def test_the_alphabet_has_no_repeats():
    assert len(set(ALPHABET)) == len(ALPHABET)


def test_decoding_merges_repeats_and_keeps_those_that_a_blank_divides():
    path = [0, 1, 1, 0, 1, 2, 2, 0]
    probabilities = np.eye(3, dtype=np.float32)[path] * np.float32([1, 0.6, 0.9, 1, 0.7, 0.5, 0.8, 1])[:, None]
    found = Frames(probabilities, Alphabet("_ab"), 2).reading
    assert (found.text, found.starts.tolist(), found.stops.tolist()) == ("aab", [2, 8, 10], [6, 10, 14])
    assert found.confidences == pytest.approx([0.9, 0.7, 0.8])


@pytest.mark.parametrize("seen", ["word", "wcrd", "wo_d", "____", FOREIGN * 4])
def test_characters_are_placed_even_where_the_reader_missed_them(seen):
    assert place("word", reading(seen).reading, 0, 40) == pytest.approx([0, 10, 20, 30, 40], abs=1)


@pytest.mark.parametrize("word", ["", "a", "ab", "aa", "aba"])
def test_the_likelihood_is_the_sum_over_every_path_that_spells_the_word(word):
    probabilities = np.random.default_rng(0).dirichlet(np.ones(4), 5)
    total = sum(
        probabilities[range(5), path].prod()
        for path in itertools.product(range(4), repeat=5)
        if "".join("  ab"[index] for index, _ in itertools.groupby(path)).replace(" ", "") == word
    )
    assert Frames(probabilities, Alphabet("_ ab"), 2).log_likelihood(word, 0, 10) == pytest.approx(np.log(total))


def test_a_space_that_the_general_engine_drops_is_put_back():
    assert words(reading(" con la sua "), reading("_con_la_sua_")) == ["con", "la", "sua"]


def test_a_doubtful_space_is_not():
    assert words(reading(" QA7. 9 ", 0.6), reading("_QA7._9_")) == ["QA7.9"]


def test_struck_words_take_our_own_reading():
    assert words(reading(" tenant "), reading("_tonant_"), struck=True) == ["tenant"]


def test_plain_words_take_the_general_reading_unless_it_is_the_less_sure():
    assert words(reading(" tenant "), reading("_tonant_")) == ["tonant"]
    assert words(reading(" tenant ", 0.99999), reading("_tonant_", 0.4)) == ["tenant"]


def test_other_scripts_take_the_general_reading_even_when_struck():
    assert words(reading(f" {FOREIGN * 2} "), reading("_中国_"), struck=True) == ["中国"]


def test_chinese_gets_no_space_after_its_punctuation():
    assert words(reading(f" {FOREIGN * 2} {FOREIGN} "), reading("_中国_川_")) == ["中国川"]


def test_full_width_signs_stay_only_among_chinese():
    assert words(reading(" 1) "), reading("_1）_")) == ["1)"]
    assert words(reading(f" {FOREIGN * 2} "), reading("_中）_")) == ["中）"]


def test_latin_look_alikes_of_another_script_are_not_trusted():
    (span,) = find_words(reading(f" {FOREIGN * 4} "), reading("_Mope_"), 200, lambda left, right: False)
    assert (span.text, span.if_foreign) == ("Mope", FOREIGN * 4)


def test_a_line_that_neither_reader_believes_in_is_told_apart():
    assert not is_believed(reading(" ll ", 0.3), reading("_川_", 0.2))
    assert not is_believed(reading(""), reading(""))
    assert is_believed(reading(" ll ", 0.3), reading("_川_"))


def test_our_own_words_reach_from_gap_to_gap():
    spans = own_words(reading("ab c ").reading, 50)
    assert [(span.text, span.left, span.right) for span in spans] == [("ab", 0, 21.5), ("c", 28.5, 41.5)]


def test_letters_that_the_general_engine_leaves_out_are_shown_as_unread():
    (span,) = find_words(reading(f" hi{FOREIGN}u "), reading("_hi_u_"), 200, lambda left, right: False)
    assert span.if_foreign == f"hi{FOREIGN}u"


def test_one_stumble_of_our_reader_does_not_cost_a_latin_word():
    assert words(reading(f" {FOREIGN * 2}_ "), reading("_The_")) == ["The"]


@pytest.mark.parametrize(
    ("text", "underlined", "parts"),
    [
        ("sixty_(60)", True, ["sixty", "(60)"]),
        ("sixty_(60)", False, ["sixty_(60)"]),
        ("plot_id", True, ["plot_id"]),
        ("my_page@a.org", True, ["my_page@a.org"]),
    ],
)
def test_an_underline_between_descenders_is_no_underscore(text, underlined, parts):
    unseen = Reading("", *np.zeros((3, 0), np.float32))
    line = SimpleNamespace(columns=np.full((60, 32), underlined - 0.5), frames=SimpleNamespace(reading=unseen))
    spans = _parted_at_underline(line, Span(text, 0, 200))
    assert [span.text for span in spans] == parts and (spans[0].left, spans[-1].right) == (0, 200)
