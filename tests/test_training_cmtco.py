"""CMT-Co: Text-Aug, ResNet29, the movement task, momentum contrast and the recogniser."""

import math
from collections import Counter
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pyarrow
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont
from pyarrow import parquet
from torch import nn
from toy_training import inkstyle

from inkstyle.evaluation.text import error_rates
from inkstyle.handwriting.reader import HandReader
from inkstyle.ocr.alphabet import Alphabet
from inkstyle.training.cmtco import text_aug
from inkstyle.training.cmtco.decoders import DECODERS
from inkstyle.training.cmtco.finetune import finetune
from inkstyle.training.cmtco.movement import character_blocks, move_character
from inkstyle.training.cmtco.pretrain import MomentumContrast, draw_pairs, info_nce, to_instances
from inkstyle.training.cmtco.recipe import SamplesRecipe, load_hand_recipe
from inkstyle.training.cmtco.resnet29 import BasicBlock, ResNet29
from inkstyle.training.cmtco.samples import Samples
from inkstyle.training.loop import logged_figures
from inkstyle.training.weight_files import load_checkpoint

TEXTS = ("ab", "ba", "été", "b")
RECIPE = """
folder = "run"
[pools.words]
file = "words.parquet"
where = { split = "train" }
[pools.lines]
file = "words.parquet"
lines = true
[encoder]
width_factor = 0.03
[pretrain]
pools = { words = 1, lines = 1 }
steps = 2
batch = 4
queue = 16
projection = 8
momentum = 0.9
[finetune]
pools = { words = 1, lines = 1 }
validation = ["words", "lines"]
steps = 3
batch = 4
hidden = 16
"""
STEPS = [step for steps in text_aug.CHOICES for step in steps]


def written(text, width=150):
    image = Image.new("L", (width, 48), 255)
    ImageDraw.Draw(image).text((width / 2, 24), text, 0, ImageFont.load_default(32), "mm")
    return np.asarray(image)


def ink_of(image):
    return (255 - image.astype(int)).sum()


@pytest.fixture
def recipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [BytesIO() for _ in TEXTS]
    for text, file in zip(TEXTS, files, strict=True):
        Image.fromarray(written(text, 40 + 30 * len(text))).save(file, "PNG")
    columns = {"image": [file.getvalue() for file in files], "text": TEXTS, "split": ["train"] * 3 + ["test"]}
    parquet.write_table(pyarrow.table(columns), "words.parquet")
    Path("hand.toml").write_text(RECIPE)
    return load_hand_recipe(Path("hand.toml"))


def test_text_aug_draws_two_to_four_different_choices_in_any_order():
    rng = np.random.default_rng(0)
    drawn = [text_aug.draw_steps(rng) for _ in range(900)]
    assert all(250 < count < 350 for count in Counter(map(len, drawn)).values())
    assert {len(steps) for steps in drawn} == {2, 3, 4}
    assert all(len(set(steps) & set(choice)) <= 1 for steps in drawn for choice in text_aug.CHOICES)
    assert {steps[0] for steps in drawn} == set(STEPS)


def test_text_aug_depends_on_the_seed_alone():
    first, again, other = (text_aug.text_aug(written("word"), np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("step", [*STEPS, text_aug.moco_aug, text_aug.page_aug])
def test_each_step_changes_a_word_and_keeps_any_size(step):
    rng, word = np.random.default_rng(0), written("word")
    assert not np.array_equal(step(word, rng), word)
    for image in (word, written("a line " * 9, 900), np.zeros((1, 1), np.uint8), np.zeros((200, 3), np.uint8)):
        assert (step(image, rng).shape, step(image, rng).dtype) == (image.shape, np.uint8)


def test_strokes_get_thicker_and_thinner_even_at_48_pixels():
    word = written("word")
    assert ink_of(text_aug.thin(word, None)) < 0.9 * ink_of(word) < 0.6 * ink_of(text_aug.thicken(word, None))


@pytest.mark.parametrize("step", [text_aug.rotate, text_aug.shear, text_aug.translate, text_aug.piecewise])
def test_the_ends_of_a_long_line_stay_in_the_picture(step):
    rng, line = np.random.default_rng(0), written("minimum " * 10, 1400)
    assert all(ink_of(step(line, rng)) > 0.75 * ink_of(line) for _ in range(10))


# Layer, output size, kernel, channels, stride, padding, and the number of blocks.
TABLE_1 = [
    ("conv1", (32, 100), 3, 32, (1, 1), (1, 1), 0),
    ("conv2", (32, 100), 3, 64, (1, 1), (1, 1), 0),
    ("maxpool1", (16, 50), 2, 64, (2, 2), (0, 0), 0),
    ("block1", (16, 50), 3, 128, (1, 1), (1, 1), 1),
    ("conv3", (16, 50), 3, 128, (1, 1), (1, 1), 0),
    ("maxpool2", (8, 25), 2, 128, (2, 2), (0, 0), 0),
    ("block2", (8, 25), 3, 256, (1, 1), (1, 1), 2),
    ("conv4", (8, 25), 3, 256, (1, 1), (1, 1), 0),
    ("maxpool3", (4, 26), 2, 256, (2, 1), (0, 1), 0),
    ("block3", (4, 26), 3, 512, (1, 1), (1, 1), 5),
    ("conv5", (4, 26), 3, 512, (1, 1), (1, 1), 0),
    ("block4", (4, 26), 3, 512, (1, 1), (1, 1), 3),
    ("conv6", (2, 27), 2, 512, (2, 1), (0, 1), 0),
    ("conv7", (1, 26), 2, 512, (1, 1), (0, 0), 0),
]


@torch.no_grad()
def test_resnet29_has_every_row_of_table_1():
    features, convolutions = torch.rand(1, 1, 32, 100), 0
    for (name, layer), row in zip(ResNet29().eval().layers.named_children(), TABLE_1, strict=True):
        _, size, kernel, channels, stride, padding, blocks = row
        features = layer(features)
        assert (name, features.shape[1:]) == (row[0], (channels, *size))
        assert sum(isinstance(part, BasicBlock) for part in layer.modules()) == blocks
        parts = [part for path, part in layer.named_modules() if hasattr(part, "stride") and "shortcut" not in path]
        assert len(parts) == (2 * blocks or 1)
        for part in parts:
            found = [tuple(np.broadcast_to(value, 2)) for value in (part.kernel_size, part.stride, part.padding)]
            assert found == [(kernel, kernel), stride, padding]
        convolutions += sum(isinstance(part, nn.Conv2d) for part in parts)
    assert convolutions == 29


def test_the_width_factor_scales_the_channels_and_a_line_gives_more_frames():
    assert ResNet29(0.125)(torch.rand(2, 1, 32, 400)).shape == (2, 101, 64)


def ruled_word(*letters):
    ink = np.zeros((32, 100), np.float32)
    ink[28] = 1
    for left, right in letters:
        ink[8:24, left:right] = 1
    return ink


def test_a_ruled_line_does_not_join_the_characters():
    blocks = character_blocks(ruled_word((10, 20), (60, 75)))
    assert [(block[0], block[-1]) for block in blocks] == [(10, 19), (60, 74)]


def test_the_label_is_the_shift_of_the_moved_strip():
    rng, word, shifts = np.random.default_rng(0), ruled_word((20, 24), (70, 74)), set()
    word[0] = np.linspace(0, 0.4, 100)  # tells where each column came from
    for _ in range(30):
        moved, shift = move_character(word, rng)
        changed = np.flatnonzero(moved[0] != word[0])
        assert 14 <= len(changed) <= 26 and 47 <= abs(shift) <= 53
        assert moved[:, changed] == pytest.approx(0.3 * word[:, changed] + 0.7 * word[:, changed - shift], abs=1e-6)
        shifts.add(shift > 0)
    assert shifts == {False, True}


def test_a_joined_word_moves_between_its_ends_and_a_blank_one_not_at_all():
    rng = np.random.default_rng(0)
    assert all(abs(move_character(ruled_word((20, 80)), rng)[1]) > 20 for _ in range(10))
    assert move_character(ruled_word(), rng)[1] == 0


def test_the_three_instance_mappings():
    frames = torch.arange(20.0).reshape(2, 10, 1)
    assert to_instances(frames, "all").flatten().tolist() == [4.5, 14.5]
    assert to_instances(frames, "window").flatten().tolist() == [0.5 + 2 * window for window in range(10)]
    assert torch.equal(to_instances(frames, "frame"), frames.flatten(0, 1))


def test_info_nce():
    unit = torch.eye(3)
    assert float(info_nce(unit[:1], unit[:1], unit[1:], 0.5)) == pytest.approx(math.log(1 + 2 * math.exp(-2)))


@pytest.mark.parametrize(("instances", "count"), [("all", 2), ("window", 10), ("frame", 16)])
def test_a_step_moves_the_momentum_encoder_and_fills_the_queue(recipe, instances, count):
    stage = MomentumContrast(replace(recipe, pretrain=replace(recipe.pretrain, instances=instances)))
    leading, following, queue = stage.project[0].bias, stage.follower[1][0].bias, stage.queue
    leading.data += 1
    stage.losses(draw_pairs([written("ab"), written("ba")], recipe.pretrain, np.random.default_rng(0)))[
        "loss"
    ].backward()
    assert (leading - following).tolist() == pytest.approx([0.9] * len(leading))
    assert following.grad is None and leading.grad.any() and stage.shift[0].weight.grad.any()
    assert torch.equal(stage.queue[count:], queue[: 16 - count]) and not torch.equal(stage.queue[0], queue[0])


def test_without_the_movement_task_nothing_is_moved(recipe):
    settings = replace(recipe.pretrain, augmentation="none", movement_weight=0)
    batch = draw_pairs([written("a b")], settings, np.random.default_rng(0))
    assert torch.equal(batch["key"], batch["query"]) and not batch["shift"].any()


@pytest.mark.parametrize("name", DECODERS)
def test_each_decoder_learns_to_spell(name):
    torch.manual_seed(0)
    decoder, frames = DECODERS[name](16, Alphabet("\0ab")), torch.randn(2, 7, 16)
    optimizer = torch.optim.Adam(decoder.parameters(), 0.05)
    for _ in range(60):
        optimizer.zero_grad()
        decoder.loss(frames, torch.tensor([[1, 1, 2], [2, 0, 0]])).backward()
        optimizer.step()
    with torch.no_grad():
        assert decoder.read(frames) == ["aab", "b"]


def test_error_rates_are_over_all_characters_and_words():
    rates = error_rates(["le chat", "noir", "x"], ["la chatte", "noir", ""])
    assert rates == pytest.approx({"cer": 4 / 13, "wer": 3 / 3, "exact": 1 / 3})


def test_a_share_of_the_labels_is_part_of_every_larger_share(recipe):
    small, large = (set(Samples.of(SamplesRecipe("words.parquet", share=share)).texts) for share in (0.25, 0.75))
    assert len(small) == 1 and small < large
    assert set(Samples.of(recipe.pools["words"]).texts) == set(TEXTS[:3])


def test_a_line_keeps_its_proportions_and_a_word_does_not():
    assert [Samples([(written("a", 600), "a")], is_line).widths[0] for is_line in (True, False)] == [400, 100]


@pytest.mark.parametrize("frozen", [False, True])
def test_fine_tuning_starts_from_the_pretrained_encoder(recipe, frozen):
    assert inkstyle("train cmtco pretrain hand.toml") == 0
    finetune(
        replace(recipe, finetune=replace(recipe.finetune, frozen=frozen, decoder="attention" if frozen else "ctc"))
    )
    before, after = (load_checkpoint(recipe.checkpoint(stage)) for stage in ("pretrain", "finetune"))
    name = "encoder.layers.conv5.0.weight"
    kernels = before["state_dict"][name].flatten(), after["state_dict"][f"network.{name}"].flatten()
    likeness = float(torch.cosine_similarity(*kernels, dim=0))
    assert likeness > 0.9 and (likeness > 0.99999) == frozen
    assert set("abté") < set(after["shape"]["characters"])
    assert {"words/exact", "lines/cer", "lines/wer"} < logged_figures(recipe.checkpoint("finetune"))[-1].keys()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"words.parquet"', '"hand.toml"', "not a Parquet file"),
        ('split = "train"', 'split = "none"', "no row is left"),
        ('split = "train"', 'hand = "left"', "has no column `hand`"),
        ('"words.parquet"', '"none.parquet"', "none.parquet: there is no such file"),
        ('["words", "lines"]', '["pages"]', "no pool named pages"),
        ("hidden = 16", 'decoder = "beam"', "takes ctc, attention"),
        ("hidden = 16", "", "run the stage `pretrain` first"),
    ],
)
def test_a_wrong_recipe_is_explained(recipe, capsys, old, new, message):
    Path("hand.toml").write_text(RECIPE.replace(old, new))
    assert inkstyle("train cmtco finetune hand.toml") != 0
    assert message in capsys.readouterr().err


def test_a_run_is_not_resumed_as_another_network(recipe, capsys):
    assert [inkstyle(f"train cmtco {stage} hand.toml") for stage in ("pretrain", "finetune")] == [0, 0]
    Path("hand.toml").write_text(RECIPE.replace("hidden = 16", "hidden = 24"))
    assert inkstyle("train cmtco finetune hand.toml") == 1 and "do not fit" in capsys.readouterr().err


def test_an_exported_recogniser_reads_lines_without_pytorch(recipe, capsys):
    Path("hand.toml").write_text(RECIPE.replace('["words", "lines"]', '["lines"]') + '[language]\npools = ["lines"]')
    assert [inkstyle(f"train cmtco {stage} hand.toml") for stage in ("pretrain", "finetune", "export")] == [0] * 3
    assert "CER" in capsys.readouterr().err
    reader = HandReader(Path("run/model"))
    assert reader.frames(written("a line " * 9, 900)).probabilities.shape == (151, len("\0\ufffd abté"))
    assert reader.language.sequences[" été "] == 1
