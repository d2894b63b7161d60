"""Scoring, and `inkstyle evaluate`."""

import json

import pytest
from PIL import Image
from printing import prose, rule, show, text_line, write_pdf

from inkstyle.cli import main
from inkstyle.cli.evaluate import Device
from inkstyle.document import Style, Word
from inkstyle.evaluation.scores import Scores
from inkstyle.scanner import DEVICES


def word(place, text="word", confidence=None, **fields):
    style = Style(**{"font": "Arial", "size": 10} | fields)
    return Word(text=text, box=(100 * place, 0, 100 * place + 80, 20), style=style, confidence=confidence or {})


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["evaluate", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


def test_figures_against_a_count_made_by_hand():
    truth = [word(0, bold=True), word(1, bold=True), word(2, font="Liberation Sans"), word(3, color="#ff0000")]
    found = [word(0, bold=True), word(2, bold=True, size=10.5), word(3, "ward", color="#e01010", size=11)]
    scores = Scores()
    mistakes = scores.add(truth, found)
    expected = {"bold": 0.5, "mean": 0.5, "font": 0.75, "size": 0.5, "color": 1, "text": 0.5}
    assert scores.figures() == pytest.approx(expected)
    assert [(mistake.word.box[0], mistake.found) for mistake in mistakes if mistake.attribute == "bold"] == [
        (100, False),
        (200, True),
    ]


def test_what_the_pdf_leaves_in_doubt_is_not_scored():
    scores = Scores()
    assert scores.add([word(0, confidence={"bold": 0, "font": 0})], [word(0, bold=True, font="Lato")]) == []


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    scores = Scores()
    found = [word(place, bold=place == 0, confidence={"bold": 0.95}) for place in range(4)]
    scores.add([word(place) for place in range(4)], found)
    assert scores.calibration_errors() == pytest.approx({"bold": 0.2})


def test_the_command_offers_every_device():
    assert tuple(Device) == DEVICES


def test_a_pdf_is_scored_and_a_bad_one_is_reported(tmp_path, capsys):
    content = (
        prose()
        + text_line(100, show("Struck out", "Mono"), show(" and plainly bold", "TimesBold"))
        + rule(30, 102, 103)
    )
    good, empty = write_pdf(tmp_path / "good.pdf", content), write_pdf(tmp_path / "empty.pdf", "")
    code, out, err = run(capsys, empty, good, "--device", "print", "--format", "json")
    figures = json.loads(out)["print"]
    assert (code, figures["words"], figures["bold"], figures["strike"]) == (1, 50, 1, 1)
    assert "empty.pdf: no page has text of its own" in err


def test_mistakes_are_drawn(tmp_path, capsys, fake_engine):
    pdf = write_pdf(tmp_path / "bold.pdf", prose("TimesBold"))
    code, out, _ = run(capsys, pdf, "--device", "screen", "--errors", tmp_path / "errors")
    assert code == 0
    assert ["bold", "0.000"] in [row.split() for row in out.splitlines()]
    (picture,) = (tmp_path / "errors").iterdir()
    assert (0xD0, 0, 0) in {color for _, color in Image.open(picture).getcolors(2**24)}
