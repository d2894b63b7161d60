"""Form labelling: FUNSD's format, the attribute grid, and the two commands."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont
from toy_training import inkstyle

from inkstyle.document import Block, Line, Page, Style, Word
from inkstyle.pages import PageImage
from inkstyle.training.forms.fit import scores_of
from inkstyle.training.forms.form import to_form
from inkstyle.training.forms.funsd import Entity
from inkstyle.training.forms.grouping import group_entities
from inkstyle.training.forms.inputs import relations_of, to_batch
from inkstyle.training.forms.network import Labeller, coverage

ROWS = [("Name:", "Smith"), ("Town:", "Leeds"), ("Trade:", "Baker"), ("Date:", "Monday"), ("Amount:", "Forty")]


def write_form(folder, name, rows=ROWS):
    image, entities = Image.new("L", (600, 800), 255), []
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(24)
    placed = [("APPLICATION", "header", (220, 40))]
    for row, pair in enumerate(rows):
        placed += zip(pair, ("question", "answer"), [(60, 140 + 70 * row), (300, 140 + 70 * row)], strict=True)
    for number, (text, label, place) in enumerate(placed):
        draw.text(place, text, 0, font)
        word = {"text": text, "box": draw.textbbox(place, text, font)}
        links = [[number, number + 1]] if label == "question" else []
        entities.append(word | {"id": number, "label": label, "words": [word], "linking": links})
    for part in ("images", "annotations"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    image.save(folder / f"images/{name}.png")
    (folder / f"annotations/{name}.json").write_text(json.dumps({"form": entities}), encoding="utf-8-sig")


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    write_form(folder / "data/training_data", "one")
    write_form(folder / "data/testing_data", "two", ROWS[::-1])
    assert inkstyle(f"train forms fit {folder}/data -o {folder}/model --steps 25") == 0
    return folder


@pytest.fixture
def here(fitted, tmp_path, monkeypatch):
    shutil.copytree(fitted, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def labels_in(path):
    return {entity["text"]: entity["label"] for entity in json.loads(Path(path).read_text())["form"]}


@pytest.mark.parametrize("option", ["", "--entities data/testing_data/annotations/two.json"])
def test_a_new_form_is_labelled_with_its_entities_given_or_not(here, option):
    assert inkstyle(f"train forms predict data/testing_data/images/two.png --model model -o out {option}") == 0
    labels = labels_in("out/two.entities.json")
    assert [(labels[question], labels[answer]) for question, answer in ROWS] == [("question", "answer")] * len(ROWS)
    red, _, blue = Image.open("out/two.entities.png").getpixel((70, 150))
    assert blue > red


def test_a_sideways_form_keeps_its_boxes_as_it_lies(here):
    Image.open("data/testing_data/images/two.png").rotate(90, expand=True).save("side.png")
    assert inkstyle("train forms predict side.png --model model") == 0
    entities = {entity["text"]: entity for entity in json.loads(Path("side.entities.json").read_text())["form"]}
    x0, y0, x1, y1 = entities["Amount:"]["box"]
    assert entities["Amount:"]["label"] == "question" and x0 < 155 < x1 and y0 < 520 < y1


def test_each_page_gets_its_files_and_a_blank_one_no_entity(here):
    Image.open("data/testing_data/images/two.png").save("both.tif", append_images=[Image.new("L", (600, 800), 255)])
    assert inkstyle("train forms predict both.tif --model model") == 0
    assert labels_in("both-1.entities.json") and not labels_in("both-2.entities.json")


def test_the_test_forms_are_reported_on_and_not_trained_on(here, capsys):
    write_form(Path("data/testing_data"), "three")
    assert inkstyle("train forms fit data -o other --steps 1 --no-attributes") == 0
    assert "Trained on 1 forms. On 2 others" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"header"', '"title"', "form.0.label"),
        ('"label": "header", ', "", "has no label"),
        ("{", "<", "FUNSD's format"),
    ],
)
def test_a_wrong_annotation_is_named(here, capsys, old, new, message):
    path = Path("data/training_data/annotations/one.json")
    path.write_text(path.read_text().replace(old, new))
    assert inkstyle("train forms fit data -o other") == 1
    assert "one.json" in (said := capsys.readouterr().err) and message in said and not list(Path().glob("other*"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit model -o other", "no form here"),
        ("fit data/training_data -o other", "no form is left to train on"),
        ("fit data -o model", "is there already"),
        ("predict data/testing_data/images/two.png --model data", "not the weights of a form model"),
        ("predict none.png --model model", "no such file"),
    ],
)
def test_a_wrong_call_is_explained(here, capsys, command, message):
    assert inkstyle(f"train forms {command}") != 0
    assert message in capsys.readouterr().err


def test_a_box_covers_the_cells_under_it_by_their_share():
    assert coverage(torch.tensor([[0.25, 0, 1, 0.25]]), 2, 2).tolist() == [[0.25, 0.5, 0, 0]]


@pytest.mark.parametrize("with_attributes", [True, False])
def test_attributes_reach_the_labeller_only_through_the_grid(with_attributes):
    page, box = PageImage(1, np.full((100, 100, 3), 255, np.uint8), None), (10, 10, 50, 20)
    network = Labeller(with_attributes).eval()
    plain, bold = (
        network(to_batch(to_form(page, [Entity(text="a", box=box)], [Word(text="a", box=box, style=style)])))[0]
        for style in (Style(), Style(bold=True))
    )
    assert torch.equal(plain, bold) != with_attributes


def test_only_the_next_box_on_each_side_is_the_nearest():
    row_and_one_below = np.array([[0, 0, 2, 1], [3, 0, 5, 1], [6, 0, 8, 1], [0, 4, 2, 5]], np.float32)
    left, right, above, below = relations_of(row_and_one_below)[0, :, -4:].T.tolist()
    assert (left, right, above, below) == ([0] * 4, [0, 1, 0, 0], [0] * 4, [0, 0, 0, 1])


def test_other_is_not_an_entity_to_find():
    scores = scores_of(["question", "answer", "answer", "other"], ["question", "answer", "other", "other"])
    assert scores["all"] == pytest.approx((2 / 3, 1, 0.8))


def test_entities_end_at_colons_and_gaps_and_prose_runs_on():
    def line(text, top):
        words = [(word, 10 * text.index(word)) for word in text.split()]
        return Line(words=[Word(text=word, box=(x, top, x + 10 * len(word), top + 12)) for word, x in words])

    lines = [line("Full name: Jo Smith    Age", 0), line("One two three four five", 40), line("six seven", 56)]
    page = Page(number=1, width=400, height=100, dpi=100, blocks=[Block(lines=lines)])
    texts = [entity.text for entity in group_entities(page)]
    assert texts == ["Full name:", "Jo Smith", "Age", "One two three four five six seven"]
