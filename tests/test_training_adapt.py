"""`inkstyle train adapt`, for a few steps."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from printing import prose, render, write_pdf
from toy_data import write_font
from toy_training import inkstyle

from inkstyle import Document, Reader, identify_font
from inkstyle.runtime import WEIGHTS
from inkstyle.style.attributes import FLAGS
from inkstyle.style.model import StyleModel
from inkstyle.training.adapt.corrected import CorrectedPages
from inkstyle.training.adapt.stage import drift
from inkstyle.training.labels import UNKNOWN
from inkstyle.training.recipe import EncoderRecipe
from inkstyle.training.taco.model import LineModel

RECIPE = '[adapt]\nsteps = 2\nbatch = 4\npages = 6\nattributes = ["long"]\n'


def corrected_page(folder, name, turn=0):
    """Its user calls the font Quill, and marks the long words."""
    folder.mkdir(exist_ok=True)
    Image.fromarray(np.rot90(np.asarray(render(prose())), turn)).save(folder / f"{name}.png", dpi=(200, 200))
    document = Reader(jobs=1).read(folder / f"{name}.png")
    for word in document.words:
        word.style, word.runs = word.style.model_copy(update={"font": "Quill"}), None
        word.attributes = {"long": True} if len(word.text) > 4 else {}
    document.save(folder / f"{name}.json")
    return document


@pytest.fixture(scope="module")
def adapted(tmp_path_factory):
    """The folder of a run on all four kinds of data."""
    folder = tmp_path_factory.mktemp("adapt")
    for name in ("pdfs", "scans", "fonts"):
        (folder / name).mkdir()
    for name in "ab":
        corrected_page(folder / "corrected", name)
        write_pdf(folder / "pdfs" / f"{name}.pdf", prose())
        shutil.copy(folder / "corrected" / f"{name}.png", folder / "scans")
    write_font(folder / "fonts" / "wide.ttf", "Wide Logo Light", width=1.3)
    (folder / "adapt.toml").write_text(RECIPE)
    with pytest.MonkeyPatch.context() as patch, (folder / "report.txt").open("w") as report:
        patch.chdir(folder)
        patch.setattr("sys.stdout", report)
        data = "--corrected corrected --pdfs pdfs --fonts fonts --scans scans"
        assert inkstyle(f"train adapt {data} --recipe adapt.toml -o model") == 0
    return folder


def test_each_kind_of_data_is_reported_before_and_after(adapted):
    report = (adapted / "report.txt").read_text()
    assert re.findall(r"^(\w+): .*?\d+ words of (\d) held-out", report, re.M) == [
        *(("corrected", "1"), ("pdfs", "1"), ("fonts", "1"), ("scans", "1"))
    ]
    before, after = map(int, re.search(r"^  long +(\d+) +(\d+)$", report, re.M).groups())
    assert after < before / 3


def test_the_model_holds_no_pickle_and_the_work_is_cleared_away(adapted):
    assert {file.suffix for file in (adapted / "model").iterdir()} == {".onnx", ".json", ".npz", ".safetensors"}
    assert not (adapted / "model.partial").exists()
    with np.load(adapted / "model" / "fonts.npz", allow_pickle=False) as file:
        assert all(array.dtype != object for array in file.values())


def test_the_model_reads_with_the_new_attribute_and_the_result_keeps_it(adapted, tmp_path):
    document = Reader(adapted / "model", jobs=1).read(adapted / "scans" / "b.png")
    assert np.mean([word.attributes == {"long": len(word.text) > 4} for word in document.words]) > 0.9
    assert all(0.5 <= word.confidence["long"] <= 1 for word in document.words)
    document.save(tmp_path / "page.json")
    assert Document.load(tmp_path / "page.json") == document


def test_the_shipped_fonts_are_still_identified_beside_the_new_ones(adapted):
    shipped, own = StyleModel(WEIGHTS), StyleModel(adapted / "model")
    assert own.fingerprint != shipped.fingerprint
    assert {family.name for family in shipped.catalogue.families} < {family.name for family in own.catalogue.families}
    assert own.catalogue.find("Quill") and own.catalogue.find("Wide Logo Light")
    found = identify_font(render(prose("Mono", 9)), model=adapted / "model")
    assert found.matches[0].family == "Courier New"


def test_a_model_has_no_drift_from_itself_and_some_from_another():
    one, other = (LineModel(EncoderRecipe(), 2).eval()(torch.ones(1, 1, 32, 64)) for _ in range(2))
    assert drift(one, one).item() == pytest.approx(0, abs=1e-6)
    assert drift(one, other) > 0.5


@pytest.mark.parametrize("turn", [0, 1])
def test_corrections_label_the_strips_of_a_page_however_it_lies(tmp_path, turn):
    document = corrected_page(tmp_path / "pages", "a", turn)
    first, second = document.words[:2]
    first.text, first.style = "X" * len(first.text), first.style.model_copy(update={"bold": True, "font": None})
    second.runs = [run.model_copy(update={"style": first.style}) for run in second.parts]  # as before its correction
    document.save(tmp_path / "pages" / "a.json")
    moved = (tmp_path / "pages").rename(tmp_path / "moved")
    page = CorrectedPages([moved / "a.json"], StyleModel(WEIGHTS).line).make(0, np.random.default_rng(0))[0]
    rows, count = page.characters, len(first.text)
    assert "".join(map(chr, rows["code"])) == "".join(word.text for word in document.words)
    assert np.flatnonzero(rows["flags"][:, FLAGS.index("bold")]).tolist() == list(range(count))
    assert np.flatnonzero(rows["font"] == UNKNOWN).tolist() == list(range(count))
    assert np.median(rows["em"]) == pytest.approx(23, rel=0.2)


def test_one_copy_of_a_page_gets_strikes_that_it_lacks(tmp_path):
    corrected_page(tmp_path, "a")
    pages = CorrectedPages([tmp_path / "a.json"], StyleModel(WEIGHTS).line)
    copies = [pages.make(0, np.random.default_rng(seed)) for seed in range(4)]
    struck = [[page.characters["flags"][:, FLAGS.index("strike")].any() for page in made] for made in copies]
    assert np.any(struck, axis=0).tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("arguments", "recipe", "message"),
    [
        ("", "", "something to learn from"),
        ("--scans nowhere", "", "no such file"),
        ("--corrected corrected/a.json", "", "two pages or more"),
        ("--corrected alone", "", "put it beside the result"),
        ("--fonts pdfs", "", "no font here"),
        ("--pdfs pdfs -o alone", "", "is there already"),
        ("--pdfs pdfs -o pdfs/model", "", "taken for data"),
        ("--pdfs pdfs", 'attributes = ["long"]', "labels from --corrected"),
        ("--corrected corrected", 'attributes = ["bold"]', "cannot be named bold"),
        ("--corrected corrected", 'attributes = ["lung"]', "lung: no word"),
        ("--corrected corrected", "processes = 2", "unknown setting"),
    ],
)
def test_a_wrong_call_is_refused_and_leaves_nothing(adapted, tmp_path, monkeypatch, capsys, arguments, recipe, message):
    for name in ("corrected", "pdfs"):
        shutil.copytree(adapted / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    Path("alone").mkdir()
    Document(source="gone.png").save("alone/gone.json")
    Path("adapt.toml").write_text(f"[adapt]\n{recipe}")
    before = sorted(tmp_path.rglob("*"))
    assert inkstyle(f"train adapt -o model --recipe adapt.toml {arguments}") != 0
    assert message in capsys.readouterr().err
    assert sorted(tmp_path.rglob("*")) == before
