"""A toy model, from its pool to its export, through `inkstyle train`."""

import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from toy_data import RARE_WIDTHS, text_image, write_fonts, write_handwriting

import inkstyle
from inkstyle.cli import main
from inkstyle.errors import OutputError
from inkstyle.fonts.catalogue import Catalogue
from inkstyle.perceptron import Perceptron
from inkstyle.runtime import WEIGHTS
from inkstyle.training import export
from inkstyle.training.batches import join
from inkstyle.training.cmtco.recipe import load_hand_recipe
from inkstyle.training.context.network import PageContext
from inkstyle.training.gate import train_gate
from inkstyle.training.inks import train_inks
from inkstyle.training.loop import Stage
from inkstyle.training.perceptrons import fit_perceptron
from inkstyle.training.pool import Pool
from inkstyle.training.recipe import StageRecipe, load_recipe
from inkstyle.training.taco.finetune import load_finetuned
from inkstyle.training.taco.model import Inference, LineModel
from inkstyle.training.taco.stored import load_weights, save_weights
from inkstyle.training.weight_files import load_checkpoint, load_part
from inkstyle.training.windows import Windows

STAGES = ("pretrain", "finetune", "context", "detector")
RECIPE = """
folder = "run"
fonts = "{toy}/fonts"
pool_folder = "{toy}/pools"

[pools.toy]
pages = 6
color = true
common_fonts = 0.2
handwriting = "{toy}/words.parquet"

[pools.unmade]

[encoder]
channels = [4, 4, 8]
width = 16
dilations = [1]
details = 8
embedding = 8

[pretrain]
projection = 8
{stage}
[finetune]
window = 64
{stage}
[context]
{stage}
[detector]
tiles = 4
{stage}
[catalogue]
trials = 12
"""
STAGE = 'pools = { toy = 1 }\nvalidation = ["toy"]\nsteps = 4\nbatch = 4\ncheckpoint_every = 4\n'


def train(command):
    """The exit code of `inkstyle train`, for the recipe in the working directory."""
    name, *arguments = command.split()
    with pytest.raises(SystemExit) as stop:
        main(["train", name, "toy.toml", *arguments])
    return stop.value.code


def change(old, new):
    recipe = Path("toy.toml")
    assert old in recipe.read_text()
    recipe.write_text(recipe.read_text().replace(old, new))


def weights(stage, folder=Path()):
    return load_checkpoint(folder / "run" / stage / "last.ckpt")["state_dict"]


def part(state, prefix):
    return {name.removeprefix(prefix): value for name, value in state.items() if name.startswith(prefix)}


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """The folder of a finished run."""
    folder = tmp_path_factory.mktemp("toy")
    write_fonts(folder / "fonts")
    write_handwriting(folder / "words.parquet")
    (folder / "toy.toml").write_text(RECIPE.format(toy=folder.as_posix(), stage=STAGE))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("CUDA_VISIBLE_DEVICES", "")  # a GPU's sums are not repeatable
        for command in ("synth toy --jobs 1", *STAGES, "export -o model"):
            assert train(command) == 0, command
        yield folder


@pytest.fixture
def copy(toy, tmp_path, monkeypatch):
    """Works in a copy of the finished run, without the validation, which takes longer than the steps."""
    shutil.copytree(toy / "run", tmp_path / "run")
    shutil.copy(toy / "toy.toml", tmp_path)
    monkeypatch.chdir(tmp_path)
    change('validation = ["toy"]', "validation = []")


@pytest.fixture
def refusal(copy, capsys):
    """Runs a command that must fail, and returns the one line that it prints."""

    def run(command):
        capsys.readouterr()
        assert train(command) in (1, 2)
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return run


def test_the_export_reads_an_image(toy):
    given = [("Payment", (30, 35, 140, 62))]
    (word,) = inkstyle.Reader(toy / "model").read(text_image("Payment"), words=given).words
    assert word.text == "Payment" and word.style.font in {"Arial", *RARE_WIDTHS}


def test_the_catalogue_can_be_rebuilt_alone_and_holds_the_held_out_families_too(toy, copy):
    shutil.copytree(toy / "model", "model")
    Path("model/fonts.npz").unlink()
    assert train("catalogue model") == 0
    styles = {entry["family"]: entry["styles"] for entry in Catalogue.load(Path("model/fonts.npz")).describe()}
    assert styles == {"Arial": ["Bold", "Italic", "Regular"]} | {name: ["Regular"] for name in RARE_WIDTHS}


def test_the_gate_and_the_judge_of_inks_are_made_as_the_shipped_ones_were(copy, monkeypatch):
    monkeypatch.setattr("inkstyle.training.perceptrons._STEPS", 3)
    shutil.copytree(WEIGHTS, "model")
    change("[catalogue]", "[gate]\npages = { toy = 1 }\n[inks]\npages = { toy = 3 }\n[catalogue]")
    for name, fit in (("gate.json", train_gate), ("inks.json", train_inks)):
        Path("model", name).unlink()
        fit(load_recipe(Path("toy.toml")), Path("model"))
        made, shipped = (Perceptron.load(folder / name).layers for folder in (Path("model"), WEIGHTS))
        assert [weights.shape for weights, _ in made] == [weights.shape for weights, _ in shipped]


def test_a_fitted_perceptron_takes_its_facts_unscaled(monkeypatch):
    monkeypatch.setattr("inkstyle.training.perceptrons._STEPS", 300)
    facts = np.random.default_rng(0).normal(50, 30, (2000, 3)).astype(np.float32)
    network = fit_perceptron(
        facts, np.float32(facts[:, 1:2] > 80), [8, 1], torch.nn.functional.binary_cross_entropy_with_logits
    )
    assert (network(np.float32([[50, 60, 50], [50, 100, 50]]))[:, 0] > 0).tolist() == [False, True]


def test_the_export_holds_no_paths_of_the_machine_that_made_it(toy):
    files = {path.name: path.read_bytes() for path in (toy / "model").iterdir()}
    apart = {"MODEL_CARD.md", "handwriting", "spotter.onnx", "spotter.safetensors"}  # any model uses the shipped ones
    assert files.keys() == {path.name for path in WEIGHTS.iterdir()} - apart
    assert not any(b"site-packages" in data or b"inkstyle/training" in data for data in files.values())


@pytest.mark.parametrize(
    ("stage", "names"),
    [("pretrain", ["spread", "toy/font_knn"]), ("finetune", ["toy/font", "toy/letters"]), ("context", ["toy/size"])],
)
def test_each_stage_records_its_figures(toy, stage, names):
    figures = json.loads((toy / "run" / stage / "figures.jsonl").read_text())
    assert figures["step"] == 4
    assert all(0 <= figures[name] < 1.2 for name in names)


@pytest.mark.parametrize("file", ["line.onnx", "context.onnx"])
def test_onnx_agrees_with_pytorch_until_a_weight_differs(toy, copy, file):
    recipe = load_recipe(Path("toy.toml"))
    if file == "line.onnx":
        network, inputs = Inference(load_finetuned(recipe)[0]), export.line_example(400)
        bias = network.model.flags.bias
    else:
        network = PageContext(recipe.encoder)
        load_part(network, recipe.checkpoint("context"), "context")
        inputs, bias = export.context_example(network, 23), network.answer.bias
    export.check_parity(network, toy / "model" / file, inputs)
    bias.data[0] += 0.1
    with pytest.raises(OutputError, match=f"{file}: ONNX and PyTorch disagree"):
        export.check_parity(network, toy / "model" / file, inputs)


def test_an_export_that_disagrees_writes_nothing(toy, copy, monkeypatch, capsys):
    monkeypatch.setattr(export, "write_onnx", lambda *call: shutil.copy(toy / "model" / call[3].name, call[3]))
    change("steps = 4", "steps = 8")
    assert (train("finetune"), train("export -o model")) == (0, 1)
    warning, error = capsys.readouterr().err.splitlines()[-2:]
    assert "trained on another line model" in warning
    assert error == "inkstyle: line.onnx: ONNX and PyTorch disagree"
    assert not Path("model").exists()


@pytest.mark.parametrize("stage", STAGES)
def test_a_killed_run_resumes_to_the_same_weights(toy, copy, monkeypatch, stage):
    steps = []

    def step(self, batch):
        steps.append(self.global_step)
        if steps == [0, 1, 2]:
            signal.raise_signal(signal.SIGTERM)
        return self.losses(batch)

    shutil.rmtree(f"run/{stage}")
    change("checkpoint_every = 4", "checkpoint_every = 2")
    monkeypatch.setattr(Stage, "training_step", step)
    assert [train(stage) for _ in range(3)] == [128 + signal.SIGTERM, 0, 0]
    assert steps == [0, 1, 2, 2, 3]
    torch.testing.assert_close(weights(stage), weights(stage, toy), rtol=0, atol=0)


def test_a_diverged_run_keeps_its_last_checkpoint(toy, refusal, monkeypatch):
    change("steps = 4", "steps = 5")
    monkeypatch.setattr(Stage, "training_step", lambda self, batch: {"loss": self.losses(batch)["loss"] * torch.nan})
    assert "diverged by step 5" in refusal("finetune")
    torch.testing.assert_close(weights("finetune"), weights("finetune", toy))


@pytest.mark.parametrize("optimizer", ["muon", "adamw", "sgd"])
def test_linear_evaluation_leaves_the_encoder_and_its_statistics_alone(copy, optimizer):
    shutil.rmtree("run/finetune")
    change("[finetune]", f'[finetune]\nlinear = true\noptimizer = "{optimizer}"')
    change("checkpoint_every = 4", "checkpoint_every = 2")  # measuring switches the mode and back
    assert train("finetune") == 0
    tuned = weights("finetune")
    torch.testing.assert_close(part(tuned, "model.encoder."), part(weights("pretrain"), "encoder."), rtol=0, atol=0)
    assert (tuned["model.flags.bias"] != -3).all()


def test_finetuning_can_start_from_an_export(toy, copy):
    shutil.rmtree("run")
    shutil.copy(toy / "model/line.safetensors", ".")
    change("[finetune]", '[finetune]\nstart_from = "line.safetensors"\nlearning_rate = 0\nlinear = true')
    assert train("finetune") == 0
    torch.testing.assert_close(part(weights("finetune"), "model."), load_file("line.safetensors"), check_stride=False)


def test_a_font_that_the_start_lacks_begins_where_the_model_embeds_it(toy, copy):
    model, fonts = load_finetuned(load_recipe(Path("toy.toml")))
    save_weights(model, ["Another", *fonts[1:]], Path("line.safetensors"))
    shutil.rmtree("run")
    change("[finetune]", '[finetune]\nstart_from = "line.safetensors"\nlearning_rate = 0\nlinear = true')
    assert train("finetune") == 0
    drawn = join([Windows(Pool(toy / "pools/toy"), fonts).draw(64, 64, np.random.default_rng(1))])
    embedded = model(drawn["ink"]).font[drawn["font"] == 0].mean(0)
    assert torch.cosine_similarity(weights("finetune")["model.font.prototypes"][0], embedded, dim=0) > 0.95


def test_the_detector_can_start_from_an_export(toy, refusal):
    Path("run/detector/last.ckpt").unlink()
    change("[detector]", '[detector]\nstart_from = "detector.safetensors"\nlearning_rate = 0')
    assert "detector.safetensors: not the weights of a detector" in refusal("detector")
    shutil.copy(toy / "model/detector.safetensors", ".")
    assert train("detector") == 0
    trained, stored = part(weights("detector"), "network."), load_file("detector.safetensors")
    assert all(torch.equal(trained[name], stored[name]) for name in stored if name.endswith("weight"))


def test_stored_fonts_are_matched_by_name(toy, copy):
    recipe = load_recipe(Path("toy.toml"))
    (trained, fonts), model = load_finetuned(recipe), LineModel(recipe.encoder, 3)
    expected = torch.stack([trained.font.prototypes[1], model.font.prototypes[1], trained.font.prototypes[0]])
    load_weights(model, [fonts[1], "New", fonts[0]], toy / "model/line.safetensors")
    assert torch.equal(model.font.prototypes, expected)


@pytest.mark.parametrize(
    ("command", "old", "new", "message"),
    [
        ("synth", "[encoder]", "[encoder", "toy.toml: not a valid recipe"),
        ("synth", 'folder = "run"', "", "must name a `folder`"),
        ("synth", "[encoder]", "[decoder]", "unknown settings: decoder"),
        ("synth", "pages = 6", "page = 6", "unknown setting: pools.toy.page"),
        ("synth", "pages = 6", 'pages = "six"', "pools.toy.pages cannot be 'six'"),
        ("synth", "pages = 6", 'split = "val"', "pools.toy.split takes train, validation"),
        ("synth", "pages = 6", "devices = { telex = 1 }", "pools.toy.devices takes print, "),
        ("synth", "pages = 6", 'source = "scans"', "needs `files`"),
        ("synth", '/fonts"', '/nowhere"', "run `inkstyle train fonts` first"),
        ("synth other", "", "", "no pool named other"),
        ("pretrain", "[4, 4, 8]", "[4, 4]", "encoder.channels cannot be [4, 4]"),
        ("pretrain", "checkpoint_every = 4", "checkpoint_every = 0", "pretrain.checkpoint_every cannot be 0"),
        ("pretrain", "batch = 4", "batch = -4", "pretrain.batch cannot be -4"),
        ("pretrain", "batch = 4", 'precision = "half"', "pretrain.precision takes"),
        ("pretrain", "pools = { toy = 1 }", "", "no `pools` to train on"),
        ("pretrain", "width = 16", "width = 24", "last.ckpt: these weights do not fit"),
        ("finetune", "{ toy = 1 }", "{ unmade = 1 }", "unmade: no finished pool"),
        ("finetune", "validation = []", 'validation = ["unmade"]', "unmade: no finished pool"),
        ("finetune", "window = 64", "weights = { blod = 2 }", "no such loss: blod"),
        ("context", "{ toy = 1 }", "{ other = 1 }", "no pool named other"),
    ],
)
def test_a_bad_recipe_gets_one_line(refusal, command, old, new, message):
    change(old, new)
    assert message in refusal(command)


def test_a_missing_recipe_gets_one_line(refusal):
    Path("toy.toml").unlink()
    assert refusal("pretrain") == "inkstyle: toy.toml: No such file or directory"


def test_a_missing_checkpoint_names_the_stage_to_run(refusal):
    shutil.rmtree("run/context")
    assert "run the stage `context` first" in refusal("export -o model")
    shutil.rmtree("run")
    assert "run the stage `finetune` first" in refusal("context")
    assert "run the stage `pretrain` first" in refusal("finetune")


def test_damaged_weights_get_one_line(refusal):
    checkpoint = Path("run/finetune/last.ckpt")
    checkpoint.write_bytes(checkpoint.read_bytes()[:5000])
    assert "last.ckpt: the checkpoint is damaged" in refusal("finetune")
    checkpoint.unlink()
    change("[finetune]", '[finetune]\nstart_from = "toy.toml"')
    assert "toy.toml: missing, or not the weights of a line model" in refusal("finetune")


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("recipes/*.toml")), ids=lambda path: path.name)
def test_the_projects_recipes_load_and_use_only_their_own_pools(path):
    recipe = (load_hand_recipe if path.stem.startswith(("cmtco", "handwriting")) else load_recipe)(path)
    for stage in (part for part in vars(recipe).values() if isinstance(part, StageRecipe)):
        assert {*stage.pools, *stage.validation} <= recipe.pools.keys()
