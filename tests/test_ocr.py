"""CTC decoding, and making one line's words of two readings."""

import numpy as np
import pytest

from inkstyle.ocr.alphabet import ALPHABET, FOREIGN
from inkstyle.ocr.ctc import Reading, decode, place
from inkstyle.ocr.words import find_words


def reading(text, confidence=0.99):
    """Each character takes 10 pixels; `_` is a place where nothing was read."""
    kept = [index for index, character in enumerate(text) if character != "_"]
    starts = np.float32(kept) * 10 + 2.5
    return Reading(text.replace("_", ""), starts, starts + 5, np.full(len(kept), confidence, np.float32))


def words(own, general, struck=False):
    return [span.text for span in find_words(own, general, 200, lambda left, right: struck)]


def test_the_alphabet_has_no_repeats():
    assert len(set(ALPHABET)) == len(ALPHABET)


def test_decoding_merges_repeats_and_keeps_those_that_a_blank_divides():
    path = [0, 1, 1, 0, 1, 2, 2, 0]
    probabilities = np.eye(3, dtype=np.float32)[path] * np.float32([1, 0.6, 0.9, 1, 0.7, 0.5, 0.8, 1])[:, None]
    found = decode(probabilities, "_ab", 2)
    assert (found.text, found.starts.tolist(), found.stops.tolist()) == ("aab", [2, 8, 10], [6, 10, 14])
    assert found.confidences == pytest.approx([0.9, 0.7, 0.8])


@pytest.mark.parametrize("seen", ["word", "wcrd", "wo_d", "____", FOREIGN * 4])
def test_characters_are_placed_even_where_the_reader_missed_them(seen):
    assert place("word", reading(seen), 0, 40) == pytest.approx([0, 10, 20, 30, 40], abs=1)


def test_a_space_that_the_general_engine_drops_is_put_back():
    assert words(reading(" con la sua "), reading("_con_la_sua_")) == ["con", "la", "sua"]


def test_a_doubtful_space_is_not():
    assert words(reading(" QA7. 9 ", 0.6), reading("_QA7._9_")) == ["QA7.9"]


def test_struck_words_take_our_own_reading():
    assert words(reading(" tenant "), reading("_tonant_"), struck=True) == ["tenant"]


def test_other_scripts_take_the_general_reading_even_when_struck():
    assert words(reading(f" {FOREIGN * 2} "), reading("_中国_"), struck=True) == ["中国"]


def test_a_line_that_neither_reader_believes_in_has_no_words():
    assert words(reading(" ll ", 0.3), reading("_川_", 0.2)) == []
    assert words(reading(""), reading("")) == []
