"""Tables, pictures and bullets, found in pages that the tests draw."""

import random
import subprocess
import sys

import cv2
import numpy as np
import pytest
from typesetting import HEIGHT, LEFT, WIDTH, columns, laid_out, line, paragraph, prose, skewed
from typesetting_pixels import MERGED, blank, drawn, photograph, ruled_table

from inkstyle.document import Document, Page
from inkstyle.formats import render
from inkstyle.turning import turn_page


def kinds(page: Page) -> list[str]:
    return [block.kind for block in page.blocks]


def texts(block) -> list[str]:
    return [" ".join(each.text for each in cell) for cell in block.cells]


@pytest.mark.parametrize(("degrees", "scale"), [(0, 1), (2.5, 1), (-4, 1), (1, 0.5), (0, 1.5)])
def test_a_ruled_table_has_its_merged_empty_and_shaded_cells(degrees, scale):
    pixels, lines = ruled_table()
    lines += paragraph(prose(1, 40), 250) + paragraph(prose(2, 40), 1000)
    page = laid_out(skewed(lines, degrees), cv2.resize(drawn(lines, pixels, degrees), None, fx=scale, fy=scale))
    assert kinds(page) == ["paragraph", "table", "paragraph"]
    table = page.blocks[1].table
    found = [(cell.row, cell.column, cell.row_span, cell.column_span) for cell in table.cells]
    assert list(zip(found, texts(page.blocks[1]), strict=True)) == MERGED
    assert table.widths == pytest.approx([400] * 3, abs=6)
    assert [cell.shading for cell in table.cells] == ["#c8dcff"] * 2 + [None] * 7 + ["#c8dcff"]


def test_a_table_goes_on_below_its_shaded_head():
    rows, pixels = [("Item", "Count", "Total"), ("Widget", "1", "12.00"), ("Bolt", "7", "0.70")], blank()
    for column in range(3):
        pixels[400:450, 200 + 300 * column : 496 + 300 * column] = 150
    lines = [line(text, 230 + 300 * x, 435 + 50 * y) for y, row in enumerate(rows) for x, text in enumerate(row)]
    lines += paragraph(prose(1, 40), 600)
    page = laid_out(lines, drawn(lines, pixels))
    assert kinds(page) == ["table", "paragraph"] and texts(page.blocks[0]) == [text for row in rows for text in row]


def test_a_line_read_across_a_rule_is_cut_there():
    pixels = blank()
    for x in (200, 500, 800):
        cv2.line(pixels, (x, 400), (x, 520), 0, 2)
    for y in (400, 460, 520):
        cv2.line(pixels, (200, y), (800, y), 0, 2)
    lines = [line("Name Age", 220, 440, stretch_to=560), line("Ada 36", 220, 500, stretch_to=560)]
    assert texts(laid_out(lines, drawn(lines, pixels)).blocks[0]) == ["Name", "Age", "Ada", "36"]


def test_rules_that_fan_out_in_a_photograph_part_the_same_columns():
    def x_of(column: int, y: float) -> int:
        return round(850 + (400 * column - 600) * (0.94 + 0.12 * (y - 300) / 1500))

    pixels, lines = blank(), []
    for row, y in enumerate(range(300, 1800, 60)):
        cv2.rectangle(pixels, (x_of(0, y), y), (x_of(3, y), y), 0, 2)
        for column in range(4) if row % 6 != 5 else (0, 3):
            cv2.line(pixels, (x_of(column, y), y), (x_of(column, y + 60), y + 60), 0, 2)
        lines += [line("Entry", x_of(column, y) + 15, y + 40) for column in range(3 if row % 6 != 5 else 1)]
    cv2.line(pixels, (x_of(0, 1800), 1800), (x_of(3, 1800), 1800), 0, 2)
    (block,) = laid_out(lines, drawn(lines, pixels)).blocks
    assert (len(block.table.widths), len(block.table.heights), set(texts(block))) == (3, 25, {"Entry"})


def test_rules_that_graze_the_text_still_part_rows():
    pixels, lines = blank(), []
    for y in range(400, 700, 29):
        cv2.rectangle(pixels, (200, y), (700, y + 29), 0, 1)
        cv2.rectangle(pixels, (700, y), (1200, y + 29), 0, 1)
        lines += [line("Paying agency of the third party", 210, y + 22), line("Yes", 710, y + 22)]
    (block,) = laid_out(lines, drawn(lines, pixels)).blocks
    assert texts(block) == [each.text for each in lines]


def test_level_rules_alone_make_a_table():
    rows = [["Method", "Score"], ["Ours", "0.91"], ["Theirs", "0.85"], ["Chance", "0.50"]]
    lines = [line(text, 320 + 500 * x, 440 + 50 * y) for y, row in enumerate(rows) for x, text in enumerate(row)]
    pixels = blank()
    for y in (400, 457, 610):
        cv2.line(pixels, (300, y), (1100, y), 0, 2)
    (block,) = laid_out(lines, drawn(lines, pixels)).blocks
    assert (block.table.rules, texts(block)) == ("rows", [text for row in rows for text in row])


@pytest.mark.parametrize("ruling", ["frame", "columns", "squared", "lined"])
def test_rules_around_and_under_prose_make_no_table(ruling):
    lines = [each for lines in columns(2 if ruling == "columns" else 1, 0) for each in lines]
    xs, ys = {
        "frame": ([160, 1540], [340, 1400]),
        "columns": ([160, 850, 1540], [340, 1400]),
        "squared": (range(100, 1600, 34), range(306, 1500, 34)),
        "lined": ([170], range(306, 1500, 34)),
    }[ruling]
    pixels = blank()
    for x in xs:
        cv2.line(pixels, (x, ys[0]), (x, ys[-1]), (120, 120, 120), 2)
    for y in ys:
        cv2.line(pixels, (min(xs[0], 100) if ruling == "lined" else xs[0], y), (max(xs[-1], 1540), y), (120,) * 3, 2)
    assert set(kinds(laid_out(lines, drawn(lines, pixels)))) == {"paragraph"}


@pytest.mark.parametrize("degrees", [0, 3])
def test_a_photograph_is_cut_out_upright_and_holds_its_words(degrees):
    pixels = blank()
    pixels[500:900, 400:1000] = photograph(600, 400)
    lines = [*paragraph(prose(1, 40), 250), line("North gate", 600, 700), *paragraph(prose(2, 40), 1000)]
    page = laid_out(skewed(lines, degrees), drawn(lines, pixels, degrees))
    assert kinds(page) == ["paragraph", "picture", "paragraph"]
    picture = page.blocks[1].picture
    assert [picture.width, picture.height] == pytest.approx([600, 400], abs=16)
    image = cv2.imdecode(np.frombuffer(picture.data, np.uint8), cv2.IMREAD_COLOR_RGB)
    assert np.abs(cv2.resize(image, (600, 400)).astype(int) - photograph(600, 400)).mean() < 22
    assert [word.text for word in page.blocks[1].words] == ["North", "gate"]


def test_damage_is_no_picture():
    lines = paragraph(prose(1, 300), 400)
    rng = np.random.default_rng(0)
    pixels = drawn(lines) * np.linspace(0.6, 1, WIDTH)[:, None] + rng.normal(0, 9, (HEIGHT, WIDTH, 1))
    pixels = pixels.clip(0, 255).astype(np.uint8)
    pixels[:, :40] = pixels[-70:] = 15  # the scanner's lid
    for y in (700, 1500):
        cv2.circle(pixels, (110, y), 32, (10, 10, 10), -1)  # punch holes
    for x, y in rng.integers(0, WIDTH, (300, 2)).tolist():
        cv2.circle(pixels, (x, y), 1, 0, -1)
    assert kinds(laid_out(lines, pixels)) == ["paragraph"]


def test_a_picture_behind_running_text_does_not_take_it():
    pixels = blank()
    pixels[300:1500, 150:1550] = photograph(1400, 1200)
    lines = [line("Title", LEFT, 200, size=20), *paragraph(prose(1, 120), 500)]
    page = laid_out(lines, drawn(lines, pixels))
    assert not [word for block in page.blocks if block.picture for word in block.words]


def test_bullets_that_the_ocr_missed_make_a_list_and_add_no_words():
    lines = [line("Bring these:", LEFT, 300), *(line(f"Thing {n}", LEFT + 100, 340 + 40 * n) for n in range(3))]
    pixels = drawn(lines)
    for n in range(3):
        cv2.circle(pixels, (LEFT + 55, 331 + 40 * n), 4, 0, -1)
    page = laid_out(lines, pixels)
    assert len(page.words) == 8
    assert render(Document(pages=[page]), "markdown") == b"Bring these:\n\n- Thing 0\n- Thing 1\n- Thing 2\n"


@pytest.mark.parametrize(
    ("gap", "expected"), [(24, "- Pets\n  - cats sleep here\n"), (0, "- Pets\n\no cats sleep here\n")]
)
def test_an_o_that_stands_apart_is_a_bullet(gap, expected):
    lines = [line("• Pets", LEFT, 300), line("o cats sleep here", LEFT + 30, 336)]
    for word in lines[1].words[1:]:
        word.box = (word.box[0] + gap, word.box[1], word.box[2] + gap, word.box[3])
    assert render(Document(pages=[laid_out(lines, drawn(lines))]), "markdown").decode() == expected


def test_tables_and_pictures_load_back_and_turn_with_their_page():
    pixels, lines = ruled_table()
    pixels[1000:1400, 400:1000] = photograph(600, 400)
    source = Document(pages=[laid_out(lines, drawn(lines, pixels))])
    assert kinds(source.pages[0]) == ["table", "picture"]
    assert Document.model_validate_json(render(source, "json")) == source
    sideways = Document(pages=[turn_page(source.pages[0], 90)])
    assert render(sideways, "html") == render(source, "html")


@pytest.mark.parametrize("seed", range(25))
def test_every_word_appears_once_among_any_marks_and_can_be_written(seed):
    rng = random.Random(seed)
    pixels, lines = ruled_table()
    for _ in range(rng.randint(0, 25)):
        corners = [(rng.randrange(0, WIDTH, 100), rng.randrange(0, HEIGHT, 100)) for _ in range(2)]
        cv2.rectangle(pixels, *corners, (rng.randrange(256),) * 3, rng.choice([2, 2, 2, 9, -1]))
    for n in range(rng.randint(0, 5)):
        x, y = rng.randrange(WIDTH - 300), rng.randrange(HEIGHT - 200)
        pixels[y : y + 200, x : x + 300] = photograph(300, 200, n)
    for n in range(rng.randint(0, 80)):
        words = rng.choice(["•", "1.", str(n), "漢字", prose(n, rng.randint(0, 9))])
        lines.append(line(words, rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT), size=rng.choice([None, 4, 10, 40])))
    size = rng.choice([(WIDTH, HEIGHT), (850, 1100), (17, 22), (1, 1)])
    page = laid_out(lines, cv2.resize(pixels, size))
    assert sorted(map(id, page.words)) == sorted(id(word) for each in lines for word in each.words)
    assert all(render(Document(pages=[page]), name) for name in ("docx", "html", "markdown", "text"))


def test_opencv_is_not_imported_without_pixels():
    script = "import sys, inkstyle.layout, inkstyle.formats.markdown; sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_rules_that_another_engine_read_as_words_still_make_a_table():
    pixels, lines = blank(), []
    for x in (200, 500, 800):
        cv2.line(pixels, (x, 400), (x, 520), 0, 2)
    for y in (400, 460, 520):
        cv2.line(pixels, (200, y), (800, y), 0, 2)
    for y, (left, right) in {440: ("Name", "Age"), 500: ("Ada", "36")}.items():
        lines += [line(left, 220, y), line(right, 530, y)]
    pixels = drawn(lines, pixels)
    for each in lines[1::2]:
        y = each.box[3]
        each.words.insert(0, each.words[0].model_copy(update={"text": "|", "box": (494, y - 38, 506, y + 18)}))
    assert kinds(laid_out(lines, pixels)) == ["table"]


def test_a_number_above_the_end_of_a_curved_line_stays_out_of_it():
    text = line("or make a sauce by adding", 200, 400)
    x0, y0, x1, y1 = text.words[-1].box
    text.words[-1].box = (x0, y0 + 45, x1, y1 + 45)
    number = line("249", x1 - 45, 392)
    page = laid_out([text, number], None)
    assert [each.text for each in page.lines] == ["249", "or make a sauce by adding"]
