"""Pools on disk, the targets of their windows, and pools of printed PDFs and real scans."""

import zipfile
from itertools import groupby

import numpy as np
import pytest
from test_pdf import make_page, text
from toy_data import PITCH, block_page, characters, text_image

from inkstyle.errors import InputError
from inkstyle.lines.strips import COLUMN, EM
from inkstyle.ocr.alphabet import ALPHABET, BLANK, FOREIGN
from inkstyle.style.attributes import FLAGS
from inkstyle.training.batches import share_out
from inkstyle.training.labels import PLAIN_HERE, UNKNOWN, Sheet
from inkstyle.training.pool import Pool, write_pool
from inkstyle.training.recipe import PoolRecipe
from inkstyle.training.redline import redline
from inkstyle.training.source_tasks import open_source
from inkstyle.training.synth.faces import INDEX
from inkstyle.training.windows import Windows


@pytest.fixture
def pool_of(tmp_path):
    def write(*pages):
        write_pool(tmp_path / "pool", pages)
        return Pool(tmp_path / "pool")

    return write


def whole(pool, fonts=("Arial",)):
    return {name: rows[0] for name, rows in Windows(pool, list(fonts)).at(np.array([0]), len(pool.tape)).items()}


def spelled(frames):
    return "".join(ALPHABET[index] for index, _ in groupby(frames) if index > BLANK).strip()


def letters(rows, flag=None):
    return "".join(map(chr, rows["code"] if flag is None else rows["code"][rows["flags"][:, FLAGS.index(flag)] == 1]))


def test_a_pool_numbers_fonts_across_its_pages(pool_of):
    second = characters("xyz")
    second["font"] = 0, 1, UNKNOWN
    pool = pool_of(block_page(characters("ab")), None, block_page(second, fonts=["Ash", "Arial"]))
    pixels, rows = pool.line(1)
    assert (pool.fonts, pool.lines["page"].tolist()) == (["Arial", "Ash"], [0, 1])
    assert (letters(rows), rows["font"].tolist()) == ("xyz", [1, 0, UNKNOWN])
    assert (pixels.shape, (pixels == 0).sum()) == ((32, 256), 3 * 8 * 14)


def test_a_pool_that_was_cut_short_is_not_opened(pool_of, tmp_path):
    def failing():
        yield block_page(characters("new"))
        raise OSError("disk full")

    pool_of(block_page(characters("old")))
    with pytest.raises(OSError, match="disk full"):
        write_pool(tmp_path / "pool", failing())
    with pytest.raises(InputError, match="no finished pool"):
        Pool(tmp_path / "pool")


def test_writing_a_pool_again_leaves_an_open_one_intact(pool_of):
    old, new = pool_of(block_page(characters("old"))), pool_of(block_page(characters("new")))
    assert (letters(old.characters), letters(new.characters)) == ("old", "new")


def test_a_pool_without_lines_is_refused(pool_of):
    with pytest.raises(InputError, match="no lines of text"):
        pool_of(None)


@pytest.mark.parametrize("squeeze", [1, 0.7, 0.42])
@pytest.mark.parametrize("offset", [0, 0.6, 1.3])
def test_the_frame_path_spells_the_lines(pool_of, squeeze, offset):
    lines = [characters("Hello, all 100"), characters("été Ж ok")]
    for rows in lines:
        rows["box"][:, ::2] = rows["box"][:, ::2] * squeeze + offset
    assert spelled(whole(pool_of(block_page(*lines)))["frames"]) == f"Hello, all 100 été {FOREIGN} ok"


def test_frames_of_unknown_text_have_no_target(pool_of):
    rows = characters("ab cd ef")
    rows["code"][2:4] = UNKNOWN
    frames = whole(pool_of(block_page(rows)))["frames"]
    assert spelled(frames).split() == ["ab", "ef"]
    assert set(frames[52 // 2 : 72 // 2]) == {UNKNOWN}


def test_columns_carry_the_labels_of_the_character_under_them(pool_of):
    rows = characters("ab cd", bold="b", strike="cd")
    rows["font"][2:], rows["em"][2:], rows["baseline"][2:] = 1, 2 * EM, 22 + EM / 10
    rows["flags"][3, FLAGS.index("bold")] = PLAIN_HERE
    window = whole(pool_of(block_page(rows, fonts=["Arial", "Rare"])), fonts=["Other", "Arial"])
    a, b, space, c, d = under = (18 + PITCH * np.arange(5)) // COLUMN
    assert window["ink"][0, 15, under * COLUMN].tolist() == [1, 1, 0, 1, 1]
    assert window["flags"][under, FLAGS.index("bold")].tolist() == [0, 1, UNKNOWN, 0, UNKNOWN]
    assert window["flags"][under, FLAGS.index("strike")].tolist() == [0, 0, UNKNOWN, 1, 1]
    assert window["font"][under].tolist() == [1, 1, UNKNOWN, UNKNOWN, UNKNOWN]
    assert window["word"][a] == window["word"][b] != window["word"][c] == window["word"][d]
    assert window["measures"][[a, c]] == pytest.approx(np.array([[0, 0, 0], [np.log(2), 0.1, 0]]), abs=1e-5)
    assert np.isnan(window["measures"][space]).all()


def test_shares_add_up_to_the_batch():
    assert share_out(48, [0.31, 0.44, 0.25]) == [15, 21, 12]
    assert share_out(4, [1, 1, 1]) == [1, 2, 1]


def test_a_redline_labels_exactly_what_it_rules():
    lines = [characters("aa bb cc dd ee") for _ in range(40)]
    for index, rows in enumerate(lines):
        rows["baseline"] += 40 * index
    sheet = Sheet(np.full((1600, 256), 255, np.uint8), 200, lines, [])
    redline(sheet, np.random.default_rng(0))
    rows = np.concatenate(lines)
    for flag, top, bottom in [("strike", -10, -3), ("underline", 0, 7)]:
        places = zip(rows["baseline"].astype(int), rows["box"][:, 0].astype(int) + 4, strict=True)
        ruled = [sheet.pixels[y + top : y + bottom, x].min() == 0 for y, x in places]
        assert any(ruled) and ruled == (rows["flags"][:, FLAGS.index(flag)] == 1).tolist()


def test_printed_pdfs_keep_their_text_styles_and_places(pool_of, tmp_path):
    content = text("plain", font="Sans", size=14) + text("heavy", y=60, font="BoldItalic", size=14)
    make_page(content).pdf.save(tmp_path / "page.pdf")
    (tmp_path / INDEX).write_text("[]")
    source = open_source(PoolRecipe("pdfs", files=str(tmp_path), copies=3, devices={"scan": 1}), tmp_path)
    pool = pool_of(*source.make(0, np.random.default_rng(0)))
    assert spelled(whole(pool)["frames"]) == " ".join(["plain heavy"] * 3)
    assert letters(pool.characters, "bold") == letters(pool.characters, "italic") == "heavy" * 3
    assert (pool.fonts, set(pool.characters["size"])) == (["Helvetica", "Times New Roman"], {14})
    for index, line in enumerate(pool.lines):
        pixels, rows = pool.line(index)
        inked = np.flatnonzero(pixels.min(0) < line["paper"] - line["contrast"] / 2)
        assert (inked[0], inked[-1] + 1) == pytest.approx((rows["box"][0, 0], rows["box"][-1, 2]), abs=2.5)


def test_each_pdf_is_for_training_or_for_validation(tmp_path):
    (tmp_path / INDEX).write_text("[]")
    with zipfile.ZipFile(tmp_path / "pdfs.zip", "w") as archive:
        for number in range(30):
            make_page(text(str(number))).pdf.save(tmp_path / "page.pdf")
            archive.write(tmp_path / "page.pdf", f"{number}.pdf")
    train, validation = (
        set(open_source(PoolRecipe("pdfs", files=str(tmp_path / "pdfs.zip"), split=split), tmp_path).pages)
        for split in ("train", "validation")
    )
    assert len(train | validation) == len(train) + len(validation) == 30
    assert 1 <= len(validation) <= 6


def test_real_scans_give_words_without_labels(pool_of, tmp_path):
    text_image("The  order  was  made", "before  noon").save(tmp_path / "scan.png")
    source = open_source(PoolRecipe("scans", files=str(tmp_path)), tmp_path)
    pool = pool_of(*source.make(0, np.random.default_rng(0)))
    assert sorted(pool.lines["characters"]) == [2, 4]
    assert all((pool.characters[name] == UNKNOWN).all() for name in ("code", "font", "flags"))
