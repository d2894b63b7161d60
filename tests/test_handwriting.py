"""Reading handwriting: framing, the language model, the search, and the shipped models on a page."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from printing import PROSE, prose, render
from pyarrow import parquet
from toy_training import inkstyle as command

import inkstyle
from inkstyle.errors import PageWarning, SetupError
from inkstyle.evaluation.text import error_rates
from inkstyle.handwriting.framing import FRAMED_HEIGHT, frame_line, slant_of
from inkstyle.handwriting.language import LanguageModel
from inkstyle.handwriting.reader import HandReader
from inkstyle.handwriting.search import read_with
from inkstyle.ocr.alphabet import Alphabet
from inkstyle.ocr.ctc import Frames
from inkstyle.settings import SHIPPED_HANDWRITING
from inkstyle.style.attributes import OUTPUT
from inkstyle.style.hands import mark_hands
from inkstyle.style.seen import Hand
from inkstyle.training.cmtco.samples import parquet_samples


def written(text, size=30, top=10, height=60, ink=0, paper=255):
    font = ImageFont.load_default(size)
    image = Image.new("L", (round(font.getlength(text) + size), height), paper)
    ImageDraw.Draw(image).text((size / 2, top), text, ink, font)
    return np.asarray(image)


def frames_of(*chances):
    """Each frame's chances of a, b, c and the space; the rest is the blank's."""
    table = np.array([[1 - sum(row), *row] for row in chances], np.float32)
    return Frames(table, Alphabet("\0abc "), 4)


@pytest.mark.parametrize(
    "change", [{"top": 50, "height": 110}, {"size": 60, "height": 110}, {"ink": 120, "paper": 200}]
)
def test_framing_takes_out_place_size_and_contrast(change):
    plain, changed = (frame_line(written("a common summer evening", **options)) for options in ({}, change))
    assert len(changed) == FRAMED_HEIGHT and changed.shape[1] == pytest.approx(plain.shape[1], rel=0.15)
    assert abs(changed.mean(1) - plain.mean(1)).mean() < 10 and changed.min() < 40


@pytest.mark.parametrize("slant", [-0.4, 0.3, 0.6])
def test_framing_stands_a_slanted_hand_upright(slant):
    upright = Image.fromarray(written("little hills in the middle"))
    slanted = np.asarray(upright.transform(upright.size, Image.AFFINE, (1, slant, -30 * slant, 0, 1, 0), fillcolor=255))
    assert slant_of(slanted) == pytest.approx(slant, abs=0.15)
    assert abs(slant_of(frame_line(slanted))) < 0.2


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (300, 2), (48, 4000)])
def test_any_image_can_be_read(shape):
    reader, noise = HandReader(SHIPPED_HANDWRITING), np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert not reader(np.full(shape, 255, np.uint8)).text.strip()
    assert len((reading := reader(noise)).text) == len(reading.confidences)


def test_the_language_model_prefers_what_it_has_counted_and_survives_saving(tmp_path):
    texts = [("été chaud", 9.0), ("étage", 1.0)]
    LanguageModel(weight=0.5, word_weight=0.25).with_texts(texts).save(tmp_path / "a.npz")
    language = LanguageModel.load(tmp_path / "a.npz")
    assert language.step(" été")[1] > language.step(" éta")[1] > language.step(" étz")[1]
    assert (language.weight, language.word_weight) == (0.5, 0.25)
    assert language.lexicon.counts == {"été": 9, "chaud": 9, "étage": 1}
    assert 0.9 < sum(np.exp(language.log_probability(f" ét{sign}")) for sign in set("été chaudg")) <= 1


@pytest.mark.parametrize("weights", [{"weight": 0.5}, {"word_weight": 0.5}])
def test_the_language_model_decides_a_doubtful_letter_but_not_a_sure_one(weights):
    a, blank, texts = (0.99, 0, 0, 0), (0, 0, 0, 0), [("ab", 50.0)]
    doubtful, sure = (frames_of(a, blank, (0, chance, 0.999 - chance, 0)) for chance in (0.4, 0.002))
    assert read_with(LanguageModel().with_texts(texts), doubtful).text == "ac"
    language = LanguageModel(**weights).with_texts(texts)
    assert [read_with(language, frames).text for frames in (doubtful, sure)] == ["ab", "ac"]


def test_a_word_costs_the_same_in_steps_as_whole():
    language = LanguageModel(word_weight=1).with_texts([("le", 1e7), ("championnat", 10.0), ("champion", 1.0)])

    def cost(text):
        history, total = " ", 0
        for character in text + " ":
            history, added = language.step(history + character)
            total -= added
        return total

    assert [cost(text) for text in ("le", "championnat", "(champion,", "championnai", "champ", "Champ", "12")] == (
        pytest.approx([0, np.log(10), np.log(100), 10, 10, 7.5, 0], abs=1e-4)
    )


def test_without_weight_the_search_gives_the_best_path():
    rng = np.random.default_rng(0)
    for frames in (frames_of(*rng.dirichlet([0.3] * 5, 12)[:, 1:] * 0.999) for _ in range(30)):
        assert read_with(LanguageModel(), frames).text == frames.reading.text


@pytest.mark.parametrize(("underlined", "kept"), [(1, 1), (6, 0)])
def test_ruled_paper_is_not_underlining(underlined, kept):
    flags = np.full((8, max(OUTPUT.values()) + 1), -3.0)
    flags[:underlined, OUTPUT["underline"]] = flags[:, OUTPUT["italic"]] = 3
    mark_hands(flags, [Hand(0, 100, 9.0) for _ in range(7)] + [None])
    assert (flags[:, [OUTPUT[name] for name in ("underline", "italic", "handwritten")]] > 0).sum(0).tolist() == [
        kept,
        1,
        7,
    ]


@pytest.fixture(scope="module")
def mixed(shared):
    """Printed prose above the lines of a writer whom training never saw, and those lines' text."""
    file = shared / "data/handwriting/copiste_lines.parquet"
    writer = parquet.read_table(file, columns=["writer"], filters=[("split", "=", "val")])["writer"][0].as_py()
    lines = parquet_samples(file, "lines", {"writer": writer, "kind": "body"})[1:6]
    page = Image.new("RGB", (1800, 1000), "white")
    page.paste(Image.fromarray(render(prose())))
    for row, (image, _) in enumerate(lines):
        page.paste(Image.fromarray(image).resize((round(1.3 * image.shape[1]), 62)), (80, 330 + 90 * row))
    return page, " ".join(text for _, text in lines)


def by_hand(words, handwritten):
    return " ".join(word.text for word in words if word.style.handwritten == handwritten)


def test_handwriting_is_always_flagged_and_read_when_asked(mixed):
    page, true = mixed
    with pytest.warns(PageWarning, match="--handwriting"):
        plain = inkstyle.read(page).words
    document = inkstyle.Reader(handwriting=True).read(page)
    asked = document.words
    assert not document.pages[0].problems
    assert not any(block.kind == "heading" for block in document.pages[0].blocks)
    assert by_hand(plain, False) == by_hand(asked, False) == " ".join(PROSE)
    without, with_it = (error_rates([by_hand(words, True)], [true])["cer"] for words in (plain, asked))
    assert with_it < 0.9 * without
    assert not any(word.style.font or word.style.italic for word in asked if word.style.handwritten)


def test_faint_writing_is_read_unless_it_shows_through_from_the_back(mixed):
    reader, (page, true) = inkstyle.Reader(handwriting=True), mixed
    faint = page.crop((0, 300, *page.size)).point(lambda level: 205 + level * 50 // 255)
    lengths = []
    for writing in (faint, faint.transpose(Image.FLIP_LEFT_RIGHT)):
        sheet = page.copy()
        sheet.paste(writing, (0, 300))
        lengths.append(len(by_hand(reader.read(sheet).words, True)) / len(true))
    assert lengths[0] > 0.8 and lengths[1] < 0.2


def test_a_signature_is_kept(shared):
    file, page = shared / "data/handwriting/poilus_lines.parquet", Image.new("RGB", (1800, 700), "white")
    ((image, _),) = parquet_samples(file, "lines", {"split": "val", "text": "F Dressler"})
    page.paste(Image.fromarray(render(prose())))
    page.paste(Image.fromarray(image).resize((2 * image.shape[1], 96)), (600, 450))
    assert by_hand(inkstyle.Reader(handwriting=True).read(page).words, True)


@pytest.mark.parametrize("call", ["--handwriting page.png", "page.png --handwriting", "--handwriting {model} page.png"])
def test_the_option_takes_a_model_but_never_an_input(mixed, tmp_path, monkeypatch, call):
    monkeypatch.chdir(tmp_path)
    mixed[0].save("page.png")
    assert command(f"read -o page.json {call.format(model=SHIPPED_HANDWRITING)}") == 0
    words = inkstyle.Document.model_validate(json.loads(Path("page.json").read_text())).words
    assert by_hand(words, True) == by_hand(inkstyle.Reader(handwriting=True).read("page.png").words, True)


def test_print_reads_the_same_with_the_option():
    page = render(prose())
    assert inkstyle.Reader(handwriting=True).read(page).pages == inkstyle.read(page).pages


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(SetupError, match="handwriting"):
        inkstyle.Reader(handwriting=tmp_path).read(render(prose()))
