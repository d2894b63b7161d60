"""The character detector, from its targets to `inkstyle read --characters`."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from toy_training import inkstyle

from inkstyle import Document, Reader
from inkstyle.runtime import WEIGHTS
from inkstyle.style import characters
from inkstyle.training.characters.cells import cells_of
from inkstyle.training.characters.matching import assign, character_figures
from inkstyle.training.characters.network import CharacterNetwork
from inkstyle.training.characters.stage import scored_windows, train_characters
from inkstyle.training.labels import CHARACTER
from inkstyle.training.loop import logged_figures
from inkstyle.training.recipe import EncoderRecipe

EXAMPLE = Path(__file__).parents[1] / "examples" / "page.jpg"


def boxes(*lefts):
    return torch.tensor([[left, 4, left + 10, 28] for left in lefts], dtype=torch.float32)


def truth(lefts, fonts):
    labels = torch.tensor(fonts)[None, :, None]
    return {"boxes": boxes(*lefts)[None], "labels": labels, "counts": torch.tensor([len(lefts)])}


def test_cells_meet_inside_a_word_and_follow_the_em():
    rows = np.zeros(3, CHARACTER)
    rows["box"], rows["starts_word"] = [(0, 12, 8, 22), (12, 5, 14, 22), (30, 20, 33, 25)], [True, False, True]
    rows["em"], rows["baseline"] = 20, 22
    assert cells_of(rows) == pytest.approx(np.array([(0, 6, 10, 26.4), (10, 6, 14, 26.4), (30, 6, 33, 26.4)]))


def test_the_boxes_of_a_window_lie_on_its_ink(toy_recipe):
    batch = scored_windows(replace(toy_recipe, encoder=EncoderRecipe()), "toy", [])
    for ink, cells, count in zip(batch["ink"][:, 0], batch["boxes"], batch["counts"], strict=True):
        covered = torch.zeros(256, dtype=torch.bool)
        for left, _, right, _ in cells[:count].round().int():
            covered[left:right] = True
        assert ink[12:21, covered].mean() > 2 * ink[12:21, ~covered].mean()


def test_each_character_gets_its_nearest_query_and_padding_gets_none():
    batch = truth([50, 20, 90], [0, 0, 0]) | {"counts": torch.tensor([2])}
    _, queries, matched = assign(boxes(0, 21, 48, 90)[None], torch.zeros(1, 4), batch)
    assert dict(zip(matched.tolist(), queries.tolist(), strict=True)) == {0: 2, 1: 1}


def test_a_character_is_right_with_half_of_the_union_and_the_true_font():
    said = boxes(23, 44, 60, 80, 81, 0), torch.tensor([0, 0, 1, 0, 0, 0])
    figures = character_figures([said], truth([20, 40, 60, 80, 248], [0, 0, 0, 0, 0]))
    # Right, too far off, another font, right, and twice; those at the window's ends do not count.
    assert figures == pytest.approx({"found": 6 / 9, "precision": 2 / 4, "recall": 2 / 4, "f1": 0.5})


def test_the_detector_takes_the_stages_of_a_timm_backbone(toy_recipe):
    network = CharacterNetwork(EncoderRecipe(backbone="resnet10t"), toy_recipe.characters, fonts=3)
    found = network(torch.rand(2, 1, 32, 256))
    assert found.boxes.shape == (2, 2, 64, 4)
    found.presence.sum().backward()
    assert network.encoder.model.conv1[0].weight.grad.any()


def test_the_detector_learns(toy_recipe):
    settings = replace(toy_recipe.characters, steps=40, checkpoint_every=10, learning_rate=0.02, validation=())
    train_characters(replace(toy_recipe, characters=settings))
    first, *_, last = logged_figures(toy_recipe.checkpoint("characters"))
    assert last["detection"] < first["detection"] and last["font"] < first["font"]


def test_a_trained_detector_is_exported_and_read_with(toy_recipe):
    assert inkstyle("train characters toy.toml -o characters.onnx") == 0
    assert inkstyle(f"read {EXAMPLE} --characters characters.onnx -o page.json --jobs 1") == 0
    assert "Reading" in [word.text for word in Document.load("page.json").words]


def test_another_model_is_no_character_detector(capsys):
    assert inkstyle(f"read {EXAMPLE} --characters {WEIGHTS / 'line.onnx'} --jobs 1") != 0
    assert "not a character detector" in capsys.readouterr().err


class EveryEightPixels:
    """A network that sees a character every eight pixels, in its second font and struck."""

    metadata = {"characters": json.dumps({"fonts": ["Arial", "Courier New"], "color": False})}

    def __init__(self, *_):
        pass

    def __call__(self, window):
        assert window.shape == (1, 1, 32, 256)
        cells = np.float32([[left, 4, left + 8, 28] for left in range(248, -1, -8)])
        return [
            each[None]
            for each in (cells, np.ones(32), *(np.tile(row, (32, 1)) for row in ([0.2, 0.8], [0, 0, 0, 0.9])))
        ]


def test_overlapping_windows_give_each_character_once_and_in_order(monkeypatch):
    monkeypatch.setattr(characters, "Network", EveryEightPixels)
    found = characters.CharacterDetector(Path("any"))(np.full((32, 576, 3), 255, np.uint8))
    assert found.boxes[:, 0].tolist() == list(range(0, 576, 8))


def test_each_character_becomes_a_run_with_the_detectors_font_and_flags(monkeypatch):
    monkeypatch.setattr(characters, "Network", EveryEightPixels)
    plain, detected = (Reader(characters=path, jobs=1).read(EXAMPLE).words for path in (None, "any"))
    pairs = [(before, after) for before, after in zip(plain, detected, strict=True) if len(before.text) > 1]
    for before, word in pairs:
        assert [run.text for run in word.runs] == list(before.text)
        assert (word.style.font, word.style.font_class, word.style.strike) == ("Courier New", "mono", True)
        assert (word.style.size, word.confidence["font"], word.confidence["strike"]) == (before.style.size, 0.8, 0.9)
        lefts = [run.box[0] for run in word.runs]
        assert lefts == sorted(lefts) and abs(lefts[0] - word.box[0]) < 30


def test_a_flag_changes_inside_a_word_only_where_the_detector_is_sure():
    def struck(*chances):
        return [flags["strike"] for flags in characters._steady_flags(np.outer(chances, [0, 0, 0, 1]))]

    assert struck(0.99, 0.99, 0.3) == [True, True, True]
    assert struck(0.99, 0.99, 0.01) == [True, True, False]
