"""The paper's own configuration, its baselines, and the experiments."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from toy_training import inkstyle

from inkstyle.errors import UsageError
from inkstyle.training.experiments import plan
from inkstyle.training.experiments.runner import recipe_of
from inkstyle.training.labels import UNKNOWN
from inkstyle.training.loop import logged_figures
from inkstyle.training.pool import Pool
from inkstyle.training.recipe import EncoderRecipe, load_recipe
from inkstyle.training.taco import variants, views
from inkstyle.training.taco.backbones import build_encoder, mean_of_used
from inkstyle.training.taco.classify import Classification, classify
from inkstyle.training.taco.maem import Maem
from inkstyle.training.taco.pretrain import pretrain
from inkstyle.training.taco.segments import draw_segment
from inkstyle.training.taco.six_heads import ATTRIBUTES, COLORS, NOTHING, SixHeads, color_classes, mean_over_fonts
from inkstyle.training.weight_files import load_checkpoint

RECIPES = Path(__file__).parents[1] / "recipes"
SUPERVISED = [run for run in plan.runs_of([2, 4, 5]) if run.stage == "classify" and not run.after]


def weights(recipe, stage):
    return load_checkpoint(recipe.checkpoint(stage))["state_dict"]


def test_the_papers_encoder_is_resnet_50_with_maem_after_each_stage():
    encoder = build_encoder(load_recipe(RECIPES / "paper.toml").encoder)
    assert sum(weight.numel() for weight in encoder.parameters()) == pytest.approx(23.8e6, abs=0.05e6)
    assert [module.widen.out_channels for module in encoder.modules() if isinstance(module, Maem)] == [
        *(256, 512, 1024, 2048)
    ]
    assert [each.shape[1:] for each in encoder.last_maps(torch.rand(2, 3, 32, 256))] == [
        *((512, 4, 32), (1024, 2, 16), (2048, 1, 8))
    ]


def test_the_papers_recipe_pretrains_and_then_fine_tunes(toy_recipe):
    paper = load_recipe(RECIPES / "paper.toml")
    small = {"pools": {"toy": 1}, "validation": (), "steps": 2, "batch": 2, "processes": 1, "precision": "32-true"}
    stages = {name: replace(getattr(paper, name), **small) for name in ("pretrain", "classify")}
    recipe = replace(toy_recipe, encoder=paper.encoder, **stages)
    pretrain(recipe)
    classify(recipe)
    before, after = (weights(recipe, name)["encoder.model.conv1.weight"].flatten() for name in stages)
    assert not torch.equal(before, after)
    assert weights(recipe, "classify")["encoder.model.bn1.num_batches_tracked"] == 2 * 3 + 2


@pytest.mark.parametrize("run", [run for run in SUPERVISED if not run.settings.get("seed")], ids=lambda run: run.name)
def test_each_baseline_and_variant_trains(toy_recipe, run):
    recipe = recipe_of(toy_recipe, run, batch=2, steps=2, scored=4, optimizer="sgd")
    classify(recipe)
    (figures,) = logged_figures(recipe.checkpoint("classify"))
    assert np.isfinite(figures["loss"])
    assert {f"toy/{name}" for name in ATTRIBUTES} < figures.keys()


def test_the_six_heads_learn(toy_recipe):
    settings = replace(toy_recipe.classify, steps=60, batch=16, checkpoint_every=20, learning_rate=0.02, validation=())
    classify(replace(toy_recipe, classify=settings))
    first, *_, last = logged_figures(toy_recipe.checkpoint("classify"))
    assert last["loss"] < 0.8 * first["loss"]


def test_linear_evaluation_leaves_the_pretrained_encoder_as_it_is(toy_recipe):
    pretrain(toy_recipe)
    classify(replace(toy_recipe, classify=replace(toy_recipe.classify, linear=True, start_from="pretrain")))
    before, after = weights(toy_recipe, "pretrain"), weights(toy_recipe, "classify")
    assert all(torch.equal(before[name], after[name]) for name in before if name.startswith("encoder."))


def test_deepfont_first_trains_only_its_first_layers_and_then_only_the_others(toy_recipe):
    def trained(steps):
        settings = replace(toy_recipe.classify, variant="deepfont", steps=steps, validation=())
        classify(replace(toy_recipe, classify=settings))
        return weights(toy_recipe, "classify")

    reconstructed, finished = trained(1), trained(4)  # the second resumes, past the autoencoder's share
    torch.manual_seed(0)
    start = Classification(toy_recipe, ["any"]).state_dict()
    first, later = "encoder.stages.0.0.weight", "encoder.stages.1.0.weight"
    assert not torch.equal(start[first], reconstructed[first]) and torch.equal(reconstructed[first], finished[first])
    assert torch.equal(start[later], reconstructed[later]) and not torch.equal(reconstructed[later], finished[later])


@pytest.mark.parametrize(
    ("backbone", "attention", "message"),
    [("resnet5", "none", "no model named"), ("hf-hub:timm/resnet18", "none", "no model"), ("test_vit", "se", "'se'")],
)
def test_a_backbone_that_cannot_be_built_is_named(backbone, attention, message):
    with pytest.raises(UsageError, match=message):
        build_encoder(EncoderRecipe(backbone=backbone, attention=attention))


def test_a_transformer_without_stages_gives_one_column():
    encoder = build_encoder(EncoderRecipe(backbone="test_vit", attention="none"))
    assert encoder(torch.rand(2, 1, 32, 256)).shape == (2, 1, encoder.width)


def test_the_line_model_refuses_a_colour_encoder(toy_recipe, capsys):
    assert inkstyle("train finetune toy.toml") == 2
    assert "train classify" in capsys.readouterr().err


def test_padding_does_not_count_in_the_mean():
    assert mean_of_used(torch.arange(8.0).reshape(2, 4, 1), torch.tensor([0.3, 1])).flatten().tolist() == [0.5, 5.5]


def test_colours_have_their_usual_names():
    named = {
        "black": ["000000", "333333"],
        "grey": ["808080"],
        "white": ["ffffff"],
        "red": ["ff0000", "c00000", "d0103a"],
        "orange": ["ed7d31"],
        "green": ["008000"],
        "teal": ["008080"],
        "blue": ["0000ff", "0563c1", "1f497d"],
        "purple": ["7030a0"],
    }
    for name, codes in named.items():
        rows = np.array([list(bytes.fromhex(code)) for code in codes], np.uint8)
        assert [COLORS[index] for index in color_classes(rows)] == [name] * len(codes)


def test_font_counts_five_times_and_an_unknown_label_not_at_all():
    heads = SixHeads(4, fonts=3)
    loss = heads.losses(torch.zeros(1, heads.out_features), torch.tensor([[0, 0, 1, UNKNOWN, 0, 0]]))["loss"]
    assert float(loss) == pytest.approx(5 * np.log(3) + np.log(len(COLORS)) + 3 * np.log(2))


def test_precision_and_recall_are_means_over_fonts():
    true, said = torch.tensor([[0, 0, 0, 1, NOTHING, UNKNOWN], [0, 0, NOTHING, 1, 1, 1]])
    assert mean_over_fonts(said, true) == pytest.approx({"precision": 3 / 4, "recall": 5 / 6, "f1": 15 / 19})


def test_dropregion_blanks_parts_of_about_half_of_the_samples():
    torch.manual_seed(0)
    ink = (torch.rand(200, 1, 32, 64) < 0.2).float()
    lost = 1 - variants.drop_regions(ink).sum((1, 2, 3)) / ink.sum((1, 2, 3))
    assert 70 < (lost > 0).sum() < 130
    assert lost.min() == 0 and 0.4 < lost.max() < 0.7


def test_henet_halves_the_strongest_column_of_each_class():
    assert variants.hide_peaks(torch.tensor([[[4.0, 1], [2, 6]]])).tolist() == [[[2, 1], [2, 3]]]


def test_without_pretext_tasks_the_views_are_the_same(toy_recipe):
    rng = np.random.default_rng(0)
    words, _ = draw_segment(Pool(toy_recipe.pool("toy")), rng)
    first, second, intact = views.three_views(words, rng, tasks=())
    assert np.array_equal(first, second) and np.array_equal(first, intact)


def test_the_plan_has_one_run_for_each_name_and_the_stated_budget():
    rows = [row for table in plan.TABLES.values() for row in table.rows]
    runs = {run.name: run for run in plan.runs_of(list(plan.TABLES))}
    assert all(runs[run.name] == run for row in rows for run in row.runs)
    assert sum(run.share for run in plan.runs_of([1, 2, 3, 4])) == 30
    assert sum(run.share for run in runs.values()) == 41


def test_experiments_give_tables_and_figures_and_train_nothing_twice(toy_recipe, monkeypatch, capsys):
    kept = {1: (), 2: (0, 4), 3: (4,), 4: (11,), 5: (0, 3, 4, 5)}
    for number, rows in kept.items():
        table = plan.TABLES[number]
        monkeypatch.setitem(plan.TABLES, number, replace(table, rows=tuple(table.rows[row] for row in rows)))
    monkeypatch.delitem(plan.TABLES, 1)
    command = "train experiments toy.toml --minutes 0.001 --jobs 1"
    assert inkstyle(command) == 0
    printed, folder = capsys.readouterr().out, Path("run/0.001-minutes")
    assert printed.strip() == (folder / "tables.md").read_text(encoding="utf-8").strip()
    lines = {line.split("|")[1].strip(): line for line in printed.splitlines() if line.startswith("| ")}
    assert "±" in lines["none"] and "84.8" in lines["none"] and "±" not in lines["MAEM, δ = 0.2"]
    assert float(lines["columns, the shipped model"].split("|")[2]) > float(lines["columns"].split("|")[2])
    assert "| given |" in lines["Char-Cls"]
    assert all(Image.open(folder / name).width > 500 for name in ("t-sne.png", "grad-cam.png"))

    assert inkstyle(f"{command} --table 3") == 0
    again = capsys.readouterr()
    assert again.out.strip() in printed and not again.err
    assert inkstyle(f"{command} --table 6") == 2
