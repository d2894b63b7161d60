"""Font generation: the deformable convolution, the two networks, and the two commands."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont
from torchvision.ops import deform_conv2d
from toy_data import write_font
from toy_training import inkstyle

from inkstyle.models import Models
from inkstyle.runtime import WEIGHTS
from inkstyle.settings import Settings
from inkstyle.training.fontgen.deformable import Deformable
from inkstyle.training.fontgen.discriminator import Discriminator
from inkstyle.training.fontgen.fit import likeness, split_families
from inkstyle.training.fontgen.generator import signed
from inkstyle.training.fontgen.glyphs import GlyphSet, as_sample, glyph_sets, most_ordinary, set_text
from inkstyle.training.fontgen.predict import line_in
from inkstyle.training.fontgen.stage import Contest, FontgenRecipe, draw_batch
from inkstyle.training.taco.stored import stored_encoder


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fontgen")
    for family, width in {"Ash": 0.7, "Birch": 1.0, "Cedar": 1.3}.items():
        write_font(folder / f"fonts/{family}.ttf", family, width=width)
    (folder / "fonts/broken.ttf").write_text("no font")
    sample = Image.new("RGB", (520, 120), "navy")
    ImageDraw.Draw(sample).text((30, 20), "Handgloves", "yellow", ImageFont.truetype(folder / "fonts/Birch.ttf", 70))
    sample.save(folder / "sample.png")
    assert inkstyle(f"train fontgen fit {folder}/fonts -o {folder}/model --steps 2 --batch 1") == 0
    return folder


@pytest.fixture(scope="module")
def sets(fitted):
    return glyph_sets(fitted / "fonts")


@pytest.fixture
def here(fitted, tmp_path, monkeypatch):
    shutil.copytree(fitted, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("kernel", "stride"), [(7, 1), (4, 2), (3, 1)])
def test_the_deformable_convolution_is_torchvisions(kernel, stride):
    torch.manual_seed(0)
    layer, features = Deformable(3, 5, kernel, stride), torch.randn(2, 3, 8, 10)
    torch.nn.init.normal_(layer.steer.weight, std=0.3)
    steering = layer.steer(features).unflatten(1, (3, -1))
    offsets, masks = steering[:, :2].transpose(1, 2).flatten(1, 2), 2 * steering[:, 2].sigmoid()
    expected = deform_conv2d(features, offsets, layer.convolve.weight, None, stride, layer.padding, mask=masks)
    assert torch.allclose(layer(features, features)[0], expected, atol=1e-4)


def test_the_discriminator_starts_as_the_shipped_encoder():
    network = Discriminator(2)
    network.start_from(WEIGHTS, torch.empty(0))
    stored, own = stored_encoder(WEIGHTS / "line.safetensors"), network.train().encoder.state_dict()
    assert all(torch.equal(own[name], stored[name]) for name in own) and not network.encoder.training


def test_each_network_learns_from_its_own_loss_alone(sets):
    torch.manual_seed(0)
    stage, batch = (
        Contest(3, FontgenRecipe(width=4)),
        draw_batch(sets, sets[0].advances > 0, 2, np.random.default_rng(0)),
    )
    stage.generator.advances += 20
    stage.discriminator.start_from(None, signed(batch["squares"]))
    stage._judging = lambda *_: torch.zeros(())
    stage.losses(batch)["loss"].backward()
    assert all(weight.grad is None for weight in stage.discriminator.parameters())
    stage.zero_grad()
    drawn = torch.zeros(8, 1, 64, 64, requires_grad=True)
    Contest._judging(stage, signed(batch["squares"]), drawn, batch["fonts"]).backward()
    assert drawn.grad is None and stage.discriminator.encoder.stages[0][0].weight.grad.any()


def test_the_middle_width_is_the_most_ordinary_and_likest_itself(sets):
    assert most_ordinary(sets).family == "Birch"
    assert likeness(sets, sets) == pytest.approx((0, 1))
    error, similarity = likeness(sets[:1], sets[2:])
    assert error > 0.02 and similarity < 0.9


def test_no_relative_of_a_held_out_font_is_trained_on():
    names = [f"{name}{kind}" for name in "ABCDEFGHIJKLMNOPQRST" for kind in ("", " Slab")]
    own, held_out = split_families([GlyphSet(name, "", None, None) for name in names])
    assert len(held_out) == 4 and not {each.family[0] for each in own} & {each.family[0] for each in held_out}


def test_a_picture_gives_the_sample_that_training_would_set(fitted, sets):
    seen = line_in(Models(Settings()), np.asarray(Image.open(fitted / "sample.png")))
    one, other = (as_sample(line, 256).mean(1) for line in (seen, set_text(sets[1], "Handgloves") / 255))
    assert np.corrcoef(one, other)[0, 1] > 0.95 and one.sum() == pytest.approx(other.sum(), rel=0.2)


def test_more_text_gives_a_wider_picture(here):
    assert inkstyle("train fontgen predict sample.png --text ab --model model") == 0
    assert inkstyle("train fontgen predict sample.png --text abababab --model model -o long.png") == 0
    short, long = Image.open("sample.drawn.png"), Image.open("long.png")
    assert short.height == long.height == 64 and long.width - 64 == pytest.approx(4 * (short.width - 64), abs=6)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict sample.png --text aЖ --model model", "cannot draw Ж"),
        (f"predict sample.png --text {'a' * 2001} --model model", "1 to 2000 characters"),
        ("predict sample.png --text a --model model -o sample.png", "is an input"),
        ("predict sample.png --text a --model model -o out.jpg", "must end in .png"),
        ("predict sample.png --text a --model fonts", "not the weights of a font generation model"),
        ("predict blank.png --text a --model model", "blank.png: no text was found"),
        ("fit fonts/Ash.ttf -o other", "at least 2 font families"),
        ("fit fonts -o other --discriminator none.ckpt", "no such file"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_call_is_explained(here, capsys, command, message):
    Image.new("L", (200, 80), 255).save("blank.png")
    assert inkstyle(f"train fontgen {command}") != 0
    assert message in capsys.readouterr().err and not list(Path().glob("other*"))
