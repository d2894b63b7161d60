"""Adding fonts: the files that users bring, and the catalogue that keeps them."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from fontTools import subset, varLib
from fontTools.designspaceLib import DesignSpaceDocument
from fontTools.ttLib import TTCollection, TTFont
from PIL import Image, ImageDraw, ImageFont
from printing import prose, write_pdf
from toy_data import write_font

import inkstyle
from inkstyle.catalogues.adding import entries_of
from inkstyle.catalogues.embedding import Embedded
from inkstyle.catalogues.shelf import Shelf
from inkstyle.cli import main
from inkstyle.errors import SetupError, UsageError
from inkstyle.fonts.files import read_faces
from inkstyle.runtime import WEIGHTS
from inkstyle.settings import user_fonts
from inkstyle.style.model import StyleModel


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("INKSTYLE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fonts")
    write_font(folder / "Wide.ttf", "Acme Wide", width=1.7)
    write_font(folder / "WideBold.ttf", "Acme Wide", "Bold", width=1.7)
    write_font(folder / "Slim.ttf", "Acme Slim", width=0.5)
    return folder


@pytest.fixture
def run(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    return run


def added(run):
    return {entry["family"]: entry for entry in json.loads(run("fonts", "list", "--added", "--format", "json")[1])}


def picture(path, text="Payment follows each written notice"):
    font = ImageFont.truetype(path, 40)
    image = Image.new("L", (int(font.getlength(text)) + 40, 80), 255)
    ImageDraw.Draw(image).text((20, 15), text, 0, font)
    return image


def test_an_added_font_is_named_with_its_style(made, run):
    assert inkstyle.identify_font(picture(made / "Wide.ttf")).matches[0].family != "Acme Wide"
    assert run("fonts", "add", made)[0] == 0
    for name, style in (("Wide.ttf", "Regular"), ("WideBold.ttf", "Bold")):
        found = inkstyle.identify_font(picture(made / name))
        assert (found.known, found.matches[0].family, found.matches[0].style) == (True, "Acme Wide", style)
    words = inkstyle.Reader().read(picture(made / "Slim.ttf"), dpi=240).words
    assert {word.style.font for word in words} == {"Acme Slim"}


def test_an_added_font_that_fills_little_of_its_em_gets_near_its_true_size(tmp_path, run):
    write_font(path := tmp_path / "Small.ttf", "Acme Small", width=0.95, height=0.75)
    assert np.median([word.style.size for word in inkstyle.Reader().read(picture(path), dpi=240).words]) < 9.5
    assert run("fonts", "add", path)[0] == 0
    words = inkstyle.Reader().read(picture(path), dpi=240).words
    assert np.median([word.style.size for word in words]) == pytest.approx(12, abs=1)


def test_fonts_are_listed_once_and_can_be_removed(made, run):
    run("fonts", "add", made, made / "Wide.ttf")
    assert {name: sorted(entry["styles"]) for name, entry in added(run).items()} == {
        "Acme Slim": ["Regular"],
        "Acme Wide": ["Bold", "Regular"],
    }
    code, _, errors = run("fonts", "remove", "acme wide", "Arial")
    assert (code, list(added(run))) == (1, ["Acme Slim"])
    assert "Arial: you have added no such family" in errors


def test_a_clone_joins_the_family_that_people_know(tmp_path, run):
    write_font(tmp_path / "clone.ttf", "Arimo")
    assert run("fonts", "add", "clone.ttf")[1] == "added Arimo Regular, as Arial\n"
    assert list(added(run)) == ["Arial"]


def test_collections_and_web_fonts_are_read_whatever_their_suffix(made, tmp_path):
    collection = TTCollection()
    collection.fonts = [TTFont(made / name) for name in ("Wide.ttf", "Slim.ttf")]
    collection.save(tmp_path / "both")
    wide, slim = read_faces(tmp_path / "both")
    assert (wide.family, slim.family) == ("Acme Wide", "Acme Slim")
    assert wide.sized(50).getlength("m") > 3 * slim.sized(50).getlength("m")
    font = TTFont(made / "Slim.ttf")
    font.flavor = "woff2"
    font.save(tmp_path / "web.ttf")
    assert read_faces(tmp_path / "web.ttf")[0].sized(50).getlength("m") == slim.sized(50).getlength("m")


def test_a_variable_font_gives_each_named_instance(made, tmp_path):
    space = DesignSpaceDocument()
    space.addAxisDescriptor(name="width", tag="wdth", minimum=50, default=50, maximum=170)
    for name, width in (("Slim", 50), ("Wide", 170)):
        space.addSourceDescriptor(path=str(made / f"{name}.ttf"), location={"width": width})
        space.addInstanceDescriptor(styleName=name, location={"width": width})
    varLib.build(space, exclude=["GSUB", "GPOS", "GDEF", "STAT", "cvar"])[0].save(tmp_path / "variable.ttf")
    slim, wide = read_faces(tmp_path / "variable.ttf")
    assert (slim.style, wide.style) == ("Slim", "Wide")
    assert wide.sized(50).getlength("m") > 3 * slim.sized(50).getlength("m")


def test_a_pdf_gives_the_fonts_that_it_embeds(made, tmp_path, run):
    import pypdfium2 as pdfium
    import pypdfium2.raw as raw

    font = TTFont(made / "Wide.ttf")
    font["name"].setName("AcmeWide-Regular", 6, 3, 1, 0x409)
    font.save(tmp_path / "named.ttf")
    pdf, data = pdfium.PdfDocument.new(), (tmp_path / "named.ttf").read_bytes()
    page = pdf.new_page(900, 100)
    loaded = raw.FPDFText_LoadFont(pdf, (raw.ctypes.c_uint8 * len(data))(*data), len(data), raw.FPDF_FONT_TRUETYPE, 0)
    text = raw.FPDFPageObj_CreateTextObj(pdf, loaded, 12)
    letters = "The quick brown fox jumps over the lazy dog\0".encode("utf-16-le")
    raw.FPDFText_SetText(text, raw.ctypes.cast(letters, raw.FPDF_WIDESTRING))
    raw.FPDFPage_InsertObject(page, text)
    page.gen_content()
    pdf.save(tmp_path / "letter.pdf")
    assert run("fonts", "add", "letter.pdf")[:2] == (0, "added Acme Wide Regular\n")
    assert inkstyle.identify_font(picture(made / "Wide.ttf")).matches[0].family == "Acme Wide"


def test_bad_files_are_named_and_the_rest_is_added(made, tmp_path, run):
    (tmp_path / "cut.ttf").write_bytes((made / "Wide.ttf").read_bytes()[:400])
    digits, keeper = TTFont(made / "Wide.ttf"), subset.Subsetter()
    keeper.populate(text="0123456789")
    keeper.subset(digits)
    digits.save(tmp_path / "digits.ttf")
    write_pdf(tmp_path / "plain.pdf", prose())
    (tmp_path / "empty").mkdir()
    code, _, errors = run("fonts", "add", "cut.ttf", "digits.ttf", "plain.pdf", "empty", "gone.otf", made / "Slim.ttf")
    causes = "cut.ttf: not a font", "has no letters", "embeds no named fonts", "holds no font files", "gone.otf: cannot"
    assert all(cause in line for cause, line in zip(causes, errors.splitlines(), strict=True))
    assert (code, list(added(run))) == (1, ["Acme Slim"])


def test_mutated_fonts_end_in_an_entry_or_a_clear_error(made, tmp_path):
    rng, model, outcomes = np.random.default_rng(0), StyleModel(WEIGHTS), []
    for _ in range(25):
        data = np.fromfile(made / "Slim.ttf", np.uint8)
        data[rng.integers(rng.choice([300, len(data)]), size=12)] = rng.integers(256, size=12)
        data.tofile(tmp_path / "mutant.ttf")
        outcomes += [entry for file in entries_of(model, [tmp_path / "mutant.ttf"], outcomes.append) for entry in file]
    assert len(outcomes) == 25


def test_two_writers_lose_nothing(made):
    model = StyleModel(WEIGHTS)
    ((entry,),) = entries_of(model, [made / "Slim.ttf"], pytest.fail)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Shelf(user_fonts()).put([entry._replace(style=f"S{n}")], model.fingerprint), range(12)))
    assert len(Shelf(user_fonts()).faces(model.fingerprint, pytest.fail)) == 12


def test_another_model_embeds_the_specimens_again_once(made, run):
    run("fonts", "add", made / "Slim.ttf")
    seen = []

    def embed(specimen):
        seen.append(specimen.kinds)
        return Embedded(np.ones((1, 4), np.float32), np.zeros(3, np.float32), 0.25)

    for _ in range(2):
        (face,) = Shelf(user_fonts()).faces("another model", embed)
        assert (face.family.name, face.prototypes.shape, face.size_bias) == ("Acme Slim", (1, 4), 0.25)
    assert seen == [["text", "text", "capitals", "figures"]]


def test_a_newer_or_damaged_catalogue_is_refused_and_left_alone(made, run):
    run("fonts", "add", made / "Slim.ttf")
    with closing(sqlite3.connect(user_fonts())) as database:
        database.execute("PRAGMA user_version = 99")
    assert "from a newer Inkstyle" in run("fonts", "add", made)[2]
    user_fonts().write_bytes(b"not a database" * 20)
    with pytest.raises(SetupError, match=r"fonts\.sqlite: the font catalogue cannot be used"):
        inkstyle.identify_font(picture(made / "Slim.ttf"))
    assert user_fonts().read_bytes() == b"not a database" * 20


def test_a_folder_is_all_that_may_be_named_and_changes_to_it_count(made, tmp_path, run):
    picture(made / "Slim.ttf").save("slim.png")
    write_font(tmp_path / "brand" / "wide.ttf", "Arimo", width=1.7)
    (only,) = json.loads(run("font", "slim.png", "--fonts", "brand", "--format", "json")[1])
    assert (only["known"], [match["family"] for match in only["matches"]]) == (False, ["Arimo"])
    write_font(tmp_path / "brand" / "slim.ttf", "Acme Slim", width=0.5)
    (both,) = json.loads(run("font", "slim.png", "--fonts", "brand", "--format", "json")[1])
    assert (both["known"], [match["family"] for match in both["matches"]]) == (True, ["Acme Slim", "Arimo"])
    assert {word.style.font for word in inkstyle.Reader(fonts="brand").read("slim.png").words} == {"Acme Slim"}
    assert not added(run)


def test_a_folder_without_fonts_is_a_wrong_call(made, tmp_path):
    with pytest.raises(UsageError, match="no usable font"):
        inkstyle.identify_font(picture(made / "Slim.ttf"), fonts=tmp_path)
