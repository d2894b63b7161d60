"""What leaves the flowing text, what must stay in it, and what runs on across columns and pages."""

from types import SimpleNamespace

import pytest
from typesetting import LEADING, LEFT, RIGHT, arranged, centered, document, laid_out, line, paragraph, prose

from inkstyle.document import Block, Document, Line
from inkstyle.formats import render
from inkstyle.formats.flow import Flow


def body(seed: int = 1, top: int = 330) -> list[Line]:
    return paragraph(prose(seed, 250), top, justify=True)


def furniture(source: Document) -> list[tuple[str, str]]:
    blocks = (block for page in source.pages for block in page.blocks if block.is_furniture)
    return [(block.kind, " ".join(word.text for word in block.words)) for block in blocks]


def broken_page(number: int) -> list[Line]:
    """It starts and ends inside a word."""
    lines = [line("national law and the rest of it", LEFT, 330, stretch_to=RIGHT), *body(number, 330 + LEADING)[:-1]]
    ending = line("which the court may order under inter-", LEFT, 330 + LEADING * len(lines), stretch_to=RIGHT)
    lines[1].words[0].text = "whereas"
    return [line("Law Review", LEFT, 120), *lines, ending, centered(str(number), 2100)]


@pytest.mark.parametrize("number", ["7", "- 7 -", "Page 7 of 9", "vii", "4-12", "7/9"])
def test_a_single_page_shows_its_running_head_and_number(number):
    source = arranged([line("Annual Review", LEFT, 120), *body(), centered(number, 2050)])
    assert furniture(source) == [("header", "Annual Review"), ("page_number", number)]
    assert render(source, "text").decode() == render(source, "markdown").decode() == f"{prose(1, 250)}\n"


@pytest.mark.parametrize(
    "edge",
    [
        [line("Annual Review", LEFT, 120, size=16)],
        [line("Annual Review", LEFT, 120, bold=True)],
        [line("Dear Ada,", LEFT, 120)],
        [line("and so it ended.", LEFT, 120)],
        [line("Repealed", LEFT, 120, strike=True)],
        [line("1 See the order of the court in London", LEFT, 2100, size=8)],
        [line("* Unaudited", LEFT, 2100, size=8)],
        [centered("2019", 1900)],
        [line("Tax", LEFT, 2010), line("20", RIGHT, 2010), line("Due", LEFT, 2100), line("120", RIGHT - 12, 2100)],
    ],
)
def test_text_near_the_edge_stays_text(edge):
    assert furniture(arranged([*edge, *body()])) == []


def test_pages_show_a_running_head_that_one_page_cannot():
    pages = [[line(f"The Tenant's Guide {n + 11}", LEFT, 230, bold=True), *body(n)] for n in range(3)]
    assert furniture(arranged(pages[0])) == []
    assert furniture(arranged(*pages)) == [("header", f"The Tenant's Guide {n}") for n in (11, 12, 13)]


@pytest.mark.parametrize(
    ("title", "look"), [("Question {}", {"bold": True}), ("Invoice 100{}", {}), ("Agenda", {"size": 20})]
)
def test_titles_that_look_alike_are_no_running_heads(title, look):
    assert furniture(arranged(*([line(title.format(n), LEFT, 230, **look), *body(n)] for n in range(1, 5)))) == []


def test_a_head_that_no_other_page_has_is_text():
    assert furniture(arranged([line("To the clerk", LEFT, 120), *body()], body(2), body(3), body(4))) == []


@pytest.mark.parametrize(("step", "x"), [(1, 100), (5, 100), (5, RIGHT + 60)])
def test_line_numbers(step, x):
    lines = paragraph(prose(1, 400), 330, justify=True)
    numbers = [line(str(n), x, 330 + LEADING * (n - 1)) for n in range(step, len(lines) + 1, step)]
    assert render(arranged(lines + numbers), "text").decode() == f"{prose(1, 400)}\n"


def test_the_numbers_of_entries_are_no_line_numbers():
    entries = [line(text, x, 330 + 40 * n) for n in range(9) for text, x in ((str(n + 1), LEFT), ("Ada Byron", 300))]
    assert furniture(arranged(entries)) == []


def test_a_paragraph_runs_across_pages_past_their_furniture():
    source = arranged(*map(broken_page, (1, 2, 3)))
    (text,) = render(source, "text").decode().splitlines()
    assert (text.count("under international law"), text.count("Review")) == (2, 0)


def test_a_paragraph_runs_across_columns_past_a_footnote():
    left = paragraph(prose(1, 120), 330, LEFT, 800, justify=True)[:-1]
    left.append(line("as it is under inter-", LEFT, 330 + LEADING * len(left), stretch_to=800))
    note = paragraph("So held in London.", 360 + LEADING * len(left), LEFT, 800)
    for word in note[0].words:
        word.style = word.style.model_copy(update={"size": 8.0})
    right = paragraph("national " + prose(2, 150).lower(), 330, 900, RIGHT, justify=True)
    whole, footnote = render(arranged(left + note + right), "text").decode().split("\n\n")
    assert ("under international whereas" in whole, footnote) == (True, "So held in London.\n")


def test_finished_paragraphs_stay_apart():
    assert render(arranged(body(1), body(2)), "text").decode() == f"{prose(1, 250)}\n\n{prose(2, 250)}\n"


def test_pages_are_written_before_later_ones_are_read():
    pages = arranged(
        *([*broken_page(n), line("New clause here and more of it", LEFT, 1500)] for n in range(1, 9))
    ).pages
    read = []

    class Pages:
        def __iter__(self):
            read.clear()
            for page in pages:
                read.append(page.number)
                yield page

    assert all(read[-1] <= page.number + 1 for page, _ in Flow(SimpleNamespace(pages=Pages()), "mark").pages())


def test_a_line_read_across_the_gutter_is_cut():
    left, right = (paragraph(prose(x, 150), 330, x, x + 630, justify=True) for x in (LEFT, 870))
    crossing = Line(words=left[5].words + right[5].words, baseline=[left[5].baseline[0], right[5].baseline[1]])
    page = laid_out([*left[:5], *right[:5], crossing, *left[6:], *right[6:]])
    assert [block.words for block in page.blocks] == [
        [word for each in side for word in each.words] for side in (left, right)
    ]


def test_an_initial_is_no_list_marker():
    assert [block.kind for block in laid_out([line("M. Dupont wrote", LEFT, 300)]).blocks] == ["paragraph"]


def test_a_short_italic_line_over_a_paragraph_is_a_heading():
    lines = [*paragraph(prose(1, 40), 300), line("Stop Nuts", LEFT, 500, italic=True), *paragraph(prose(2, 40), 540)]
    assert [block.kind for block in laid_out(lines).blocks] == ["paragraph", "heading", "paragraph"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("into machine-", "encoded text", "into machine-encoded text"),
        ("a long-", "term plan", "a long-term plan"),
        ("with-", "out", "without"),
        ("the govern-", "ment", "the government"),
        ("a sub-", "word", "a subword"),
        ("the organ-", "isation", "the organisation"),
        ("une grande par-", "tie des oeuvres vendues", "une grande partie des oeuvres vendues"),
    ],
)
def test_compounds_keep_their_hyphen(first, second, expected):
    source = document([Block(lines=[line(first, LEFT, 300), line(second, LEFT, 334)])])
    assert render(source, "text").decode() == f"{expected}\n"
