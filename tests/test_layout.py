import random

import pytest
from typesetting import (
    HEIGHT,
    LEADING,
    LEFT,
    RIGHT,
    WIDTH,
    arranged,
    centered,
    columns,
    laid_out,
    line,
    paragraph,
    prose,
    skewed,
)

from inkstyle.document import Block, Line, Word


def blocks_of(lines: list[Line]) -> list[Block]:
    return laid_out(random.Random(0).sample(lines, len(lines))).blocks


def text(lines: list[Line]) -> str:
    return " ".join(each.text for each in lines)


def cells(blocks: list[Block]) -> list[list[str]]:
    return [[text(cell) for cell in block.cells] for block in blocks]


def test_a_blank_page_has_no_blocks():
    assert blocks_of([]) == []


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(("degrees", "baselines"), [(0, True), (3, True), (-4, False)])
@pytest.mark.parametrize("justify", [True, False])
def test_columns_are_read_in_turn_between_a_title_and_a_footer(count, degrees, baselines, justify):
    for seed in range(16):
        head = [line("Annual Review", LEFT, 120), line("17", RIGHT - 25, 120)]
        title = [centered("A Title Across All of the Columns", 300, size=20)]
        paragraphs = columns(count, seed, justify=justify)
        expected = [head, title, *paragraphs, [line("Printed in Leeds", LEFT, 2100)]]
        blocks = blocks_of(skewed([each for lines in expected for each in lines], degrees, baselines))
        assert [text(block.lines) for block in blocks] == list(map(text, expected))
        assert {(block.column, block.column_count) for block in blocks[2:-1]} == {(n, count) for n in range(count)}
        assert (blocks[1].kind, blocks[1].align) == ("heading", "center")


def test_a_wide_paragraph_parts_two_stretches_of_columns():
    upper, lower = columns(2, 1, top=100), columns(3, 2, top=1400)
    expected = [*upper, paragraph(prose(3, 45), 1200, justify=True), *lower]
    assert [text(block.lines) for block in blocks_of([each for lines in expected for each in lines])] == list(
        map(text, expected)
    )


@pytest.mark.parametrize("degrees", [0, 3])
def test_a_table_is_read_row_by_row(degrees):
    table = [[f"Region number {n}", f"Sales of the quarter {n}", f"{n * 731}.00"] for n in range(12)]
    lines = [line(cell, LEFT + 500 * x, 300 + 40 * y) for y, row in enumerate(table) for x, cell in enumerate(row)]
    blocks = blocks_of(skewed(lines, degrees))
    assert cells(blocks) == [[cell for row in table for cell in row]]
    assert (blocks[0].table.rules, len(blocks[0].table.widths)) == ("none", 3)


def test_wrapped_cells_stay_whole_and_side_by_side():
    table = [[prose(n, 14).replace("London", "town"), prose(n + 9, 25).replace("London", "town")] for n in range(5)]
    lines = [
        each
        for y, row in enumerate(table)
        for x, cell in enumerate(row)
        for each in paragraph(cell, 300 + 220 * y, LEFT + 700 * x, LEFT + 700 * x + 600)
    ]
    assert cells(blocks_of(lines)) == table


def test_contents_with_dot_leaders_are_rows():
    entries = [(f"{name} {'.' * 60}", str(page)) for page, name in enumerate(["Scope", "terms", "Index"], start=3)]
    lines = [line(" ".join(entry), LEFT, 300 + LEADING * n) for n, entry in enumerate(entries)]
    assert cells(blocks_of(lines)) == list(map(list, entries))


def test_line_numbers_in_the_margin_do_not_break_the_paragraph():
    lines = paragraph(prose(1, 250), 300)
    numbers = [line(str(n + 1), 100, 300 + LEADING * n) for n in range(len(lines))]
    for given in (lines + numbers, [Line(words=a.words + b.words) for a, b in zip(numbers, lines, strict=True)]):
        assert [(block.kind, text(block.lines)) for block in blocks_of(given)] == [
            ("paragraph", text(lines)),
            ("line_number", text(numbers)),
        ]


def test_a_line_that_the_detector_broke_is_mended():
    lines = paragraph(prose(1, 80), 300, justify=True)
    words = lines[1].words
    (block,) = blocks_of([lines[0], Line(words=words[:4]), Line(words=words[4:]), *lines[2:]])
    assert [each.text for each in block.lines] == [each.text for each in lines]


def test_the_lines_of_an_address_stay_apart():
    address = [
        line(each, LEFT, 200 + LEADING * n) for n, each in enumerate(["Ada Byron", "12 Long Acre Road", "Leeds"])
    ]
    assert cells(blocks_of(address + paragraph(prose(1, 80), 400)))[:3] == [[each.text] for each in address]


def test_alignment():
    lines = [
        line("3 May 2020", RIGHT - line("3 May 2020", 0, 0).box[2], 200),
        centered("for my parents", 300),
        *paragraph(prose(1, 90), 400, justify=True),
        *paragraph(prose(2, 150), 800),
    ]
    assert [block.align for block in blocks_of(lines)] == ["right", "center", "justify", "left"]


def test_headings_are_ranked_by_size_then_number_despite_wobble():
    headings = [("Report", 20), ("1 Scope", 14), ("1.1 Terms", 10), ("1.1.1 Money", 10), ("2 Method", 14.4)]
    lines = []
    for n, (title, size) in enumerate(headings):
        lines += [line(title, LEFT, 200 + 300 * n, size=size, bold=True), *paragraph(prose(n, 60), 250 + 300 * n)]
    assert [block.level for block in blocks_of(lines) if block.kind == "heading"] == [1, 2, 3, 4, 2]


def test_headings_can_be_ranked_across_pages():
    pages = [[line("Part", LEFT, 200, size=size), *paragraph(prose(1, 60), 300)] for size in (20, 14)]
    blocks = [block for page in arranged(*pages).pages for block in page.blocks]
    assert [block.level for block in blocks] == [1, None, 2, None]


def test_list_items_with_detached_markers_and_nesting():
    lines = [
        line("1.", LEFT, 300),
        *paragraph(prose(1, 30), 300, LEFT + 60),
        line("(a) a nested item", LEFT + 60, 368),
        line("•glued to its bullet", LEFT + 120, 402),
        line("2. The last item", LEFT, 436),
    ]
    assert [(block.kind, block.marker, block.level, len(block.lines)) for block in blocks_of(lines)] == [
        ("list_item", "1.", 1, 2),
        ("list_item", "(a)", 2, 1),
        ("list_item", "•", 3, 1),
        ("list_item", "2.", 1, 1),
    ]


def test_a_number_that_wraps_to_the_start_of_a_line_is_no_item():
    lines = [
        line("The tenant shall pay to the landlord on each quarter day the sums that are set out in clause", LEFT, 300),
        line("12. Nothing else is due.", LEFT, 300 + LEADING),
    ]
    assert [block.kind for block in blocks_of(lines)] == ["paragraph"]


def test_text_up_the_margin_comes_last():
    stamp = Line(words=[Word(text="DRAFT", box=(60, 200, 90, 700))], baseline=[(90, 700), (90, 200)])
    lines = paragraph(prose(1, 200), 300)
    assert cells(blocks_of([stamp, *lines])) == [[text(lines)], ["DRAFT"]]


@pytest.mark.parametrize("seed", range(40))
def test_every_word_appears_once_on_any_page(seed):
    rng = random.Random(seed)
    lines = [each for lines in columns(rng.randint(1, 3), seed) for each in lines if rng.random() < 0.7]
    for n in range(rng.randint(0, 60)):
        words = rng.choice(["•", "1.", "7", "a . . . . . 7", "漢字", prose(n, rng.randint(0, 9))])
        lines.append(line(words, rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT), size=rng.choice([None, 4, 10, 40])))
    lines = skewed(lines, rng.uniform(-5, 5), baselines=rng.random() < 0.5)
    found = [id(word) for block in blocks_of(lines) for word in block.words]
    assert sorted(found) == sorted(id(word) for each in lines for word in each.words)
