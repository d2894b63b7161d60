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
from inkstyle.errors import SetupError
from inkstyle.evaluation.text import error_rates
from inkstyle.handwriting.framing import FRAMED_HEIGHT, frame_line
from inkstyle.handwriting.language import LanguageModel, count_sequences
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


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (300, 2), (48, 4000)])
def test_any_image_can_be_read(shape):
    reader, noise = HandReader(SHIPPED_HANDWRITING), np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert not reader(np.full(shape, 255, np.uint8)).text.strip()
    assert len((reading := reader(noise)).text) == len(reading.confidences)


def test_the_language_model_prefers_what_it_has_counted_and_survives_saving(tmp_path):
    LanguageModel(count_sequences([("été chaud", 9.0), ("étage", 1.0)]), 0.5).save(tmp_path / "counts.npz")
    language = LanguageModel.load(tmp_path / "counts.npz")
    assert language.score(" été") > language.score(" éta") > language.score(" étz") and language.weight == 0.5
    assert 0.9 < sum(np.exp(language.log_probability(f" ét{sign}")) for sign in set("été chaudg")) <= 1


def test_the_language_model_decides_a_doubtful_letter_but_not_a_sure_one():
    counts, a, blank = count_sequences([("ab", 50.0)]), (0.99, 0, 0, 0), (0, 0, 0, 0)
    doubtful, sure = (frames_of(a, blank, (0, chance, 0.999 - chance, 0)) for chance in (0.4, 0.001))
    assert read_with(LanguageModel(counts, 0), doubtful).text == "ac"
    assert [read_with(LanguageModel(counts, 0.5), frames).text for frames in (doubtful, sure)] == ["ab", "ac"]


def test_without_weight_the_search_gives_the_best_path():
    rng = np.random.default_rng(0)
    for frames in (frames_of(*rng.dirichlet([0.3] * 5, 12)[:, 1:] * 0.999) for _ in range(30)):
        assert read_with(LanguageModel({"": 0}, 0), frames).text == frames.reading.text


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
    plain, asked = (inkstyle.Reader(handwriting=option).read(page).words for option in (False, True))
    assert by_hand(plain, False) == by_hand(asked, False) == " ".join(PROSE)
    without, with_it = (error_rates([by_hand(words, True)], [true])["cer"] for words in (plain, asked))
    assert with_it < 0.9 * without
    assert not any(word.style.font or word.style.italic for word in asked if word.style.handwritten)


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
