"""`inkstyle train handwriting`: an archive's files as its tools export them, and the model made from them."""

import shutil
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from PIL import Image, ImageDraw, ImageFont
from pyarrow import parquet
from toy_training import inkstyle

from inkstyle.errors import InputError
from inkstyle.evaluation.text import error_rates
from inkstyle.handwriting.reader import HandReader
from inkstyle.settings import SHIPPED_HANDWRITING
from inkstyle.training.archive import run
from inkstyle.training.archive.gathering import gather
from inkstyle.training.cmtco.network import Recogniser, Shape, save_recogniser, stored_recogniser

TEXTS = ["ma maison", "le jardin", "mon ami"]
ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Description><MeasurementUnit>pixel</MeasurementUnit>
<sourceImageInformation><fileName>{image}</fileName></sourceImageInformation></Description>
<Layout><Page WIDTH="400" HEIGHT="300" ID="p"><PrintSpace><TextBlock ID="b">{lines}</TextBlock></PrintSpace></Page>
</Layout></alto>"""
ALTO_LINE = """<TextLine HPOS="20" VPOS="{top}" WIDTH="220" HEIGHT="50"><Shape><Polygon POINTS="20 {top} 240 {top} 240
{bottom} 20 {bottom}"/></Shape><String CONTENT="{text}" HPOS="20" VPOS="{top}" WIDTH="220" HEIGHT="50"/></TextLine>"""
PAGE = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">
<Page imageFilename="{image}" imageWidth="400" imageHeight="300"><TextRegion id="r">
<Coords points="0,0 400,0 400,300 0,300"/>{lines}</TextRegion></Page></PcGts>"""
PAGE_LINE = """<TextLine id="l{top}"><Coords points="20,{top} 240,{top} 240,{bottom} 20,{bottom}"/>
<TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>"""


def picture(*texts):
    image = Image.new("L", (400, 300) if len(texts) > 1 else (260, 80), 230)
    for row, text in enumerate(texts):
        ImageDraw.Draw(image).text((30, 24 + 80 * row), text, 30, ImageFont.load_default(34))
    return image


def transcription(document, line, image, texts=TEXTS):
    lines = (line.format(top=20 + 80 * row, bottom=70 + 80 * row, text=text) for row, text in enumerate(texts))
    return document.format(image=image, lines="".join(lines))


def write_pairs(folder, texts):
    Path(folder).mkdir()
    for number, text in enumerate(texts):
        picture(text).save(f"{folder}/{number}.bin.png")
        Path(f"{folder}/{number}.gt.txt").write_text(f"{text}\r\n", encoding="utf-8-sig")


def texts_in(*paths):
    return [text.strip() for page in gather(list(map(Path, paths))).pages for _, text in page]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_escriptorium_zip_gives_each_line_its_own_image():
    with zipfile.ZipFile("export.zip", "w") as archive:
        picture(*TEXTS).save(image := BytesIO(), "PNG")
        archive.writestr("f 1.png", image.getvalue())
        archive.writestr("f 1.xml", transcription(ALTO, ALTO_LINE, "f 1.png"))
        archive.writestr("METS.xml", "<mets/>")
        archive.writestr("__MACOSX/._f 1.xml", "\0")
    (lines,), reader = gather([Path("export.zip")]).pages, HandReader(SHIPPED_HANDWRITING)
    assert [text for _, text in lines] == TEXTS
    said = [reader.frames(image).reading.text for image, _ in lines]
    assert [min(TEXTS, key=lambda text: error_rates([each], [text])["cer"]) for each in said] == TEXTS


def test_a_transkribus_page_in_both_formats_counts_once_and_its_empty_lines_are_untranscribed():
    for folder, document, line in (("page", PAGE, PAGE_LINE), ("alto", ALTO, ALTO_LINE)):
        Path("doc", folder).mkdir(parents=True)
        Path("doc", folder, "1.xml").write_text(transcription(document, line, r"C:\scans\1.jpg", [*TEXTS[:2], ""]))
    picture(*TEXTS).save("doc/1.jpg")
    assert texts_in("doc") == TEXTS[:2] and len(gather([Path("doc")]).untranscribed) == 1


def test_pairs_and_lone_line_images():
    write_pairs("lines", TEXTS)
    picture("seul").save("lines/alone.png")
    assert texts_in("lines") == TEXTS and len(gather([Path("lines")]).untranscribed) == 1


def test_parquet_keeps_its_splits_and_never_gives_its_test_rows():
    picture("a").save(image := BytesIO(), "PNG")
    splits = ["train", "val", "test"]
    parquet.write_table(pyarrow.table({"image": [image.getvalue()] * 3, "text": splits, "split": splits}), "a.parquet")
    assert texts_in("a.parquet") == ["train"] and [text for _, text in gather([Path()]).set_aside] == ["val"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", transcription(PAGE, PAGE_LINE, "gone.png"), "gone.png, is not among the inputs"),
        ("a.gt.txt", "one\ntwo", "several lines"),
        ("a.zip", "no zip", "not a zip file"),
        ("a.parquet", "no table", "not a Parquet file"),
    ],
    ids=["image", "lines", "zip", "parquet"],
)
def test_a_wrong_file_is_named(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        gather([Path()])


def test_too_few_lines_are_refused_and_leave_nothing(capsys):
    write_pairs("lines", TEXTS)
    assert inkstyle("train handwriting lines -o model") == 1
    assert "found 3 transcribed lines" in capsys.readouterr().err and not list(Path().glob("model*"))


def test_the_new_model_has_the_new_characters_and_words_and_can_be_trained_on(capsys):
    shutil.copytree(SHIPPED_HANDWRITING, "toy")
    save_recogniser(Recogniser(Shape("\0\ufffd aijlmnos", 0.03, 8)), Path("toy"))
    write_pairs("lines", ["maſson"] * 11)
    assert inkstyle("train handwriting lines -o model --start-from toy --steps 2") == 0
    report, progress = capsys.readouterr()
    assert "On 1 held-out lines" in report and "New characters: ſ" in progress
    assert stored_recogniser(Path("model"))[0].characters.endswith("sſ") and not Path("model.partial").exists()
    reader = HandReader(Path("model"))
    assert reader.language.sequences["maſso"] == 40 == pytest.approx(reader.language.lexicon.counts["masson"], abs=1)
    assert reader.frames(np.asarray(picture("a"))).probabilities.shape[1] == 12


@pytest.mark.parametrize(("second_cer", "kept"), [(0.1, "self-trained"), (0.3, "model")])
def test_the_self_trained_model_is_kept_only_if_it_reads_better(monkeypatch, second_cer, kept):
    rates = iter([0.2, second_cer])

    def export(network, language, validation, folder):
        (folder / "made-as").write_text(folder.name)
        return {"cer": next(rates), "wer": 0.5}

    monkeypatch.setattr(run, "train_recogniser", lambda *_: None)
    monkeypatch.setattr(run, "export_recogniser", export)
    monkeypatch.setattr(run, "_self_labelled", lambda model, images: [(np.asarray(picture("a")), "a")])
    write_pairs("lines", ["maison"] * 11)
    report = run.train_handwriting([Path("lines")], [], SHIPPED_HANDWRITING, 1, Path("model"))
    assert Path("model/made-as").read_text() == kept and f"after   {min(0.2, second_cer):7.1%}" in report


def test_validation_lines_inside_an_input_are_not_trained_on():
    write_pairs("data", [f"ligne {number}" for number in range(12)])
    write_pairs("data/val", TEXTS)
    own, held_out = run._split(gather([Path("data")]), [Path("data/val")])
    assert (len(own), [text.strip() for _, text in held_out]) == (12, TEXTS)


@pytest.mark.parametrize("orphan", ["a", "z"])
def test_a_transcription_does_not_take_the_image_of_another(orphan):
    for folder, texts in ((orphan, ["un tout autre", "texte que", "celui-là"]), ("m", TEXTS)):
        Path(folder).mkdir()
        Path(folder, "p1.xml").write_text(transcription(ALTO, ALTO_LINE, "p1.png", texts), encoding="utf-8")
    picture(*TEXTS).save("m/p1.png")
    with pytest.raises(InputError, match=r"has another text for .*m/p1.png"):
        gather([Path()])


def test_parquet_may_have_numbers_for_text_but_not_paths_for_images():
    picture("1914").save(image := BytesIO(), "PNG")
    parquet.write_table(pyarrow.table({"image": [image.getvalue()], "text": [1914]}), "years.parquet")
    assert texts_in("years.parquet") == ["1914"]
    parquet.write_table(pyarrow.table({"image": ["a.png"], "text": ["a"]}), "paths.parquet")
    with pytest.raises(InputError, match="must hold the bytes"):
        texts_in("paths.parquet")
