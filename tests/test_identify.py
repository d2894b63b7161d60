"""Naming the font in a picture, with the shipped model and catalogue."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from printing import PROSE, prose, render, show, text_line

import inkstyle
from inkstyle.cli import main
from inkstyle.errors import InputError
from inkstyle.fonts.catalogue import Catalogue
from inkstyle.runtime import WEIGHTS
from inkstyle.style.fonts import group_words

SANS = {"Arial", "Helvetica"}
OFFICE = "Arial, Helvetica, Times New Roman, Calibri, Cambria, Georgia, Verdana, Segoe UI, Courier New, Garamond"


def line(font, text=PROSE[0], **options):
    return render(text_line(8, show(text, font, **options), x=4), width=440, height=24)


def test_the_catalogue_has_the_office_fonts_and_describes_every_family():
    catalogue = Catalogue.load(WEIGHTS / "fonts.npz")
    entries = {entry["family"]: entry for entry in catalogue.describe()}
    assert len(entries) > 1000
    assert {*OFFICE.split(", "), "Palatino", "Computer Modern", "Noto Sans CJK"} <= entries.keys()
    assert all(entry["styles"] and entry["licence"] and entry["source"] for entry in entries.values())
    assert {entry["font_class"] for entry in entries.values()} == {"serif", "sans", "mono", "script", "display"}
    assert "Arimo" not in entries and catalogue.find("Liberation Sans").name == "Arial"


@pytest.mark.parametrize(
    ("font", "families", "style"),
    [
        ("Times", {"Times New Roman"}, "Regular"),
        ("TimesItalic", {"Times New Roman"}, "Italic"),
        ("SansBold", SANS, "Bold"),
    ],
)
def test_a_line_gets_five_families_best_first(font, families, style):
    found = inkstyle.identify_font(line(font))
    scores = [match.score for match in found.matches]
    assert found.known and found.matches[0].family in families and found.matches[0].style == style
    assert len({match.family for match in found.matches}) == 5 and scores == sorted(scores, reverse=True)
    assert sum(scores) <= 1.001 and not found.others


@pytest.mark.parametrize("change", [lambda image: 255 - image, np.rot90, lambda image: image[::-1, ::-1]])
def test_light_text_and_turned_pictures(change):
    assert inkstyle.identify_font(change(line("Times"))).matches[0].family == "Times New Roman"


def test_the_heading_is_the_answer_and_the_text_under_it_is_listed():
    found = inkstyle.identify_font(render(text_line(150, show("Harvest Festival", "SansBold", 36)) + prose(top=110)))
    assert found.matches[0].family in SANS and found.text == "Harvest Festival"
    assert [other.matches[0].family for other in found.others] == ["Times New Roman"]
    assert found.box[3] < found.others[0].box[1]


def test_the_halves_of_lines_at_a_crops_edges_are_passed_over():
    lines = [text_line(y, show(text, "Times"), x=4) for y, text in zip((24, 10, -4), PROSE, strict=False)]
    found = inkstyle.identify_font(render("".join(lines), width=440, height=27))
    assert (found.matches[0].family, found.others) == ("Times New Roman", [])


def test_a_page_of_times_is_known_though_many_families_copy_it():
    page = render(prose(top=180) + prose(top=100))
    assert inkstyle.identify_font(page).known
    assert min(word.confidence["font"] for word in inkstyle.read(page).words) > 0.9


def test_a_blank_picture_is_an_error():
    with pytest.raises(InputError, match="no text"):
        inkstyle.identify_font(np.full((80, 300), 255, np.uint8))


def test_the_command_has_an_entry_for_each_image_and_fails_if_one_does(tmp_path, capsys):
    Image.fromarray(line("Times")).save(tmp_path / "line.png")
    with pytest.raises(SystemExit) as stop:
        main(["font", str(tmp_path / "gone.png"), str(tmp_path / "line.png"), "--format", "json"])
    output, errors = capsys.readouterr()
    gone, good = json.loads(output)
    assert (stop.value.code, gone["matches"], good["source"]) == (1, [], str(tmp_path / "line.png"))
    assert good["known"] and {"family", "style", "score"} <= good["matches"][0].keys() and "gone.png" in errors


def test_words_are_grouped_by_font_and_a_lone_one_keeps_its_own():
    rng, truth = np.random.default_rng(0), np.array([0] * 40 + [1] * 9 + [2])
    groups = group_words(np.eye(16, dtype=np.float32)[truth] + rng.normal(0, 0.04, (50, 16)), np.ones(50))
    assert groups.tolist() == truth.tolist()


def test_a_page_in_a_clone_of_times_is_known():
    result = inkstyle.identify_font(Path(__file__).parents[1] / "examples/page.jpg")
    assert result.known and result.matches[0].family == "Times New Roman"
