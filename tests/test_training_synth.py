"""The generator: its fonts, and whether its labels tell the truth about its pixels."""

import shutil
import subprocess
import tarfile
from dataclasses import replace
from io import BytesIO
from random import Random

import numpy as np
import pytest
from toy_data import RARE_WIDTHS, write_font, write_fonts, write_handwriting

from inkstyle.scanner import Device
from inkstyle.style.attributes import FLAGS
from inkstyle.training.cutting import cut_sheet
from inkstyle.training.labels import UNKNOWN
from inkstyle.training.pool import write_pool
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.source_tasks import make_pages
from inkstyle.training.synth import fetch
from inkstyle.training.synth.compose import Composer
from inkstyle.training.synth.faces import index_fonts, load_families
from inkstyle.training.synth.handwriting import Handwriting
from inkstyle.training.synth.press import Look, Press
from inkstyle.training.synth.typefaces import TypeCase
from inkstyle.training.synthetic_pages import SyntheticPages

EM, BASELINE = 60, 90
TIDY = {"wavy": False, "wobble": 0, "rules_skip_ink": False, "rule_color": None, "rule_strength": 1}


@pytest.fixture(scope="module")
def fonts(tmp_path_factory):
    return write_fonts(tmp_path_factory.mktemp("fonts"))


@pytest.fixture(scope="module")
def plain(fonts):
    return Look(TypeCase(fonts, load_families(fonts), common=1).choose("latin", Random(1)), EM)


def printed(*words, seed=0, hand=None):
    """A sheet with one line of `(text, look)` words."""
    press = Press((600, 140), "L", 360, hand, Random(seed))
    press.habits = replace(press.habits, **TIDY)
    press.print_line([press.set_word([word]) for word in words], 40, BASELINE, 20)
    return press.finish(140)


def flags_of(row):
    return {name for name, value in zip(FLAGS, row["flags"], strict=True) if value == 1}


def ink_box(sheet):
    rows, columns = np.nonzero(sheet.pixels < 128)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_the_index_names_clones_after_their_original_and_measures_each_face(fonts):
    families = {family.name: family for family in load_families(fonts)}
    assert families.keys() == {"Arial", *RARE_WIDTHS}
    assert (families["Arial"].font_class, families["Arial"].held_out) == ("sans", False)
    assert [name for name, family in families.items() if family.held_out] == ["Elm"]
    bold, italic, regular = faces = families["Arial"].faces
    assert [(face.weight, face.italic, face.leans) for face in faces] == [
        (700, False, False),
        (400, True, True),
        (400, False, False),
    ]
    assert bold.stem > 1.2 * max(regular.stem, italic.stem)
    assert (regular.scripts, regular.lowercase) == (["latin"], "normal")


def test_the_index_drops_twins_symbols_and_broken_files(tmp_path):
    write_font(tmp_path / "a.ttf", "Ash")
    write_font(tmp_path / "b.ttf", "Ash Renamed")
    write_font(tmp_path / "c.ttf", "Ash Symbols", width=0.7)
    (tmp_path / "d.ttf").write_bytes((tmp_path / "a.ttf").read_bytes()[:300])
    assert [family.name for family in index_fonts(tmp_path)] == ["Ash"]


@pytest.mark.parametrize("held_out", [False, True])
def test_held_out_families_and_the_others_never_meet(fonts, held_out):
    source = SyntheticPages(PoolRecipe(held_out_fonts=held_out, common_fonts=0, devices={"screen": 1}), fonts)
    pages = [page for seed in range(16) for page in source.make(seed, np.random.default_rng(seed)) if page]
    assert {name for page in pages for name in page.fonts} == {
        family.name for family in load_families(fonts) if family.held_out == held_out
    }


def test_the_seed_decides_the_pool_and_the_number_of_jobs_does_not(fonts, tmp_path):
    def files(seed, jobs):
        tasks = make_pages(PoolRecipe(seed=seed), fonts, 10, jobs)
        write_pool(tmp_path, (page for pages in tasks for page in pages))
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    assert files(seed=1, jobs=1) == files(seed=1, jobs=2) != files(seed=2, jobs=1)


def test_character_boxes_hold_ink_on_the_page_and_in_the_strips(fonts):
    workshop = SyntheticPages(PoolRecipe(), fonts).workshop
    on_page, in_strips = [], []

    def contrasts(pixels, rows):
        boxes = (rows["box"] + (0, 0, 0.99, 0.99)).astype(int).clip(0)
        return [np.ptp(pixels[y0 : y1 + 1, x0 : x1 + 1]) if y0 < len(pixels) else 0 for x0, y0, x1, y1 in boxes]

    for seed in range(6):
        sheet = Composer(workshop, "L", Random(seed)).compose()
        page = cut_sheet(sheet, Device(250, rotation=3, perspective=0.04), np.random.default_rng(seed))
        strips = np.split(page.tape[..., 0], np.cumsum(page.lines["width"])[:-1])
        lines = np.split(page.characters, np.cumsum(page.lines["characters"])[:-1])
        on_page += contrasts(sheet.pixels, np.concatenate(sheet.lines))
        in_strips += [each for strip, rows in zip(strips, lines, strict=True) for each in contrasts(strip.T, rows)]
    assert len(on_page) == len(in_strips) > 1000
    assert min(on_page) > 20
    assert np.mean(np.array(in_strips) > 20) > 0.995


@pytest.mark.parametrize("style", [{}, {"bold": True}, {"italic": True}, {"bold": True, "italic": True}], ids=str)
def test_a_box_fits_its_letter_closely(plain, style):
    sheet = printed(("g", plain._replace(**style)))
    (row,) = sheet.lines[0]
    margins = (row["box"] - ink_box(sheet)) * (-1, -1, 1, 1)
    assert margins.min() >= 0
    assert (margins / EM < (0.15, 0.05, 0.15, 0.05)).all()  # across, a box takes in the side bearings
    assert (flags_of(row), row["size"], sheet.fonts[row["font"]]) == (set(style), 12, "Arial")


@pytest.mark.parametrize("family", ["Arial", "Cedar"], ids=["true", "false"])
def test_bold_is_heavier_and_italic_leans(fonts, family):
    case = TypeCase(fonts, [each for each in load_families(fonts) if each.name == family], common=0)
    look = Look(case.choose("latin", Random(1)), EM)
    regular, bold, italic = (
        255.0 - printed(("I", look._replace(**style))).pixels for style in ({}, {"bold": True}, {"italic": True})
    )
    assert bold.sum() > 1.25 * regular.sum()
    leans = [(ink[BASELINE - 35].argmax() - ink[BASELINE - 5].argmax()) / 30 for ink in (regular, italic)]
    assert leans[0] == 0 and 0.12 < leans[1] < 0.4


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(("kind", "highest", "lowest"), [("underline", 0, 0.48), ("strike", -0.5, -0.05)])
def test_rules_run_through_the_labelled_word_only(plain, kind, highest, lowest, count):
    for seed in range(10):
        sheet = printed(("ill", plain), ("lil", plain._replace(**{kind: count})), ("ill", plain), seed=seed)
        for word, ruled in zip(sheet.lines[0].reshape(3, 3), (False, True, False), strict=True):
            left, right = word["box"][::2, ::2].mean(1).astype(int)
            dark = (sheet.pixels[:, left:right] < 128).mean(1) > 0.7
            assert np.count_nonzero(np.diff(dark)) == 2 * count * ruled
            assert all(highest <= (y - BASELINE) / EM <= lowest for y in np.flatnonzero(dark))
            assert all(flags_of(row) == set([kind, f"double_{kind}"][: count * ruled]) for row in word)


@pytest.mark.parametrize(("script", "highest", "lowest"), [("super", -0.47, -0.28), ("sub", 0.06, 0.24)])
def test_scripts_are_smaller_and_off_the_baseline(plain, script, highest, lowest):
    sheet = printed(("2", plain._replace(script=script)))
    (_, top, _, bottom), (row,) = ink_box(sheet), sheet.lines[0]
    assert highest < (bottom - BASELINE) / EM < lowest
    assert bottom - top < 0.87 * (BASELINE - ink_box(printed(("2", plain)))[1])
    assert (flags_of(row), row["em"], row["baseline"]) == ({script}, EM, BASELINE)


def test_small_caps_are_short_capitals_labelled_as_small_letters(plain):
    look = plain._replace(small_caps=True)
    sheet = printed(("p", look))
    (_, top, _, bottom), (row,) = ink_box(sheet), sheet.lines[0]
    assert bottom == pytest.approx(BASELINE, abs=1)
    assert 0.65 < (BASELINE - top) / (BASELINE - ink_box(printed(("P", plain)))[1]) < 0.85
    assert (chr(row["code"]), flags_of(row)) == ("p", {"small_caps"})
    assert set(printed(("P1", look)).lines[0]["flags"][:, FLAGS.index("small_caps")]) == {UNKNOWN}


def test_a_character_that_the_font_lacks_is_neither_drawn_nor_labelled(plain):
    sheet = printed(("a国b", plain))
    assert sheet.lines[0]["code"].tolist() == [ord("a"), ord("b")]
    assert np.array_equal(sheet.pixels, printed(("ab", plain)).pixels)


def test_text_that_a_fax_erases_loses_its_labels(plain):
    sheet = printed(("dark", plain), ("pale", plain._replace(color=(220, 220, 220))))
    rows = cut_sheet(sheet, Device(200, threshold=150), np.random.default_rng(0)).characters
    assert rows["code"].tolist() == [*b"dark", *[UNKNOWN] * 4]
    assert (rows["flags"][4:] == UNKNOWN).all()


def test_handwriting_comes_from_training_rows_only(plain, tmp_path):
    hand = Handwriting(write_handwriting(tmp_path / "words.parquet"))
    for seed in range(12):
        sheet = printed(("typed", plain._replace(handwritten=True)), seed=seed, hand=hand)
        rows = sheet.lines[0]
        assert "".join(map(chr, rows["code"])) == "train"
        assert all(flags_of(row) == {"handwritten"} and row["font"] == UNKNOWN for row in rows)
        assert (*rows["box"][0, :2], *rows["box"][-1, 2:]) == pytest.approx(ink_box(sheet), abs=4)


class FakeClients:
    """Leaves the files that each registry's client would."""

    def __init__(self):
        self.offline, self.programs = set(), []

    def run(self, command, cwd, **options):
        program = command[0]
        self.programs.append(program)
        if program in self.offline:
            return subprocess.CompletedProcess(command, 1, "", "no connection\n")
        if program == "apt-get":
            (cwd / "ash.deb").touch()
        elif program == "npm":
            with tarfile.open(cwd / "elm.tgz", "w:gz") as archive:
                for name in ("latin-400-normal", "latin-100-normal", "greek-400-normal"):
                    archive.addfile(tarfile.TarInfo(f"package/files/elm-{name}.woff2"), BytesIO())
        else:
            (cwd / "files/fonts").mkdir(parents=True)
            (cwd / "files/README").touch()
            (cwd / "files/fonts/Face.TTF").touch()
        return subprocess.CompletedProcess(command, 0, "", "")


@pytest.fixture
def clients(tmp_path, monkeypatch):
    (tmp_path / "packages.toml").write_text('debian = "ash"\nconda = "birch"\nfontsource = "elm"')
    fake = FakeClients()
    monkeypatch.setattr(fetch, "_PACKAGES", tmp_path / "packages.toml")
    monkeypatch.setattr(subprocess, "run", fake.run)
    monkeypatch.setattr(shutil, "which", lambda program: program)
    return fake


def test_fetching_keeps_only_the_wanted_font_files(clients, tmp_path):
    folder = tmp_path / "fonts"
    assert fetch.fetch_fonts(folder) == {}
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()} == {
        "debian/ash/Face.TTF",
        "conda/birch/Face.TTF",
        "fontsource/elm/elm-latin-400-normal.woff2",
    }


def test_fetching_again_retries_only_what_failed(clients, tmp_path):
    clients.offline = {"npm"}
    assert fetch.fetch_fonts(tmp_path / "fonts") == {"elm": "npm failed: no connection"}
    clients.offline, clients.programs = set(), []
    assert fetch.fetch_fonts(tmp_path / "fonts") == {}
    assert clients.programs == ["npm"]


def test_a_missing_client_fails_only_its_own_packages(clients, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda program: None if program == "micromamba" else program)
    assert fetch.fetch_fonts(tmp_path / "fonts") == {"birch": "micromamba is not installed"}
