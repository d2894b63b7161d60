"""Reading words and styles from small PDFs written here, operator by operator."""

import numpy as np
import pytest
from pdf_pages import BLACK_PIXEL, make_page, text

from inkstyle.pdf import Glyph, read_glyphs, read_lines


def glyphs_of(content: str, **options: str) -> list[Glyph]:
    return [glyph for line in read_glyphs(make_page(content, **options)) for word in line for glyph in word]


def lines_of(content: str) -> list[str]:
    return [line.text for line in read_lines(make_page(content), 72)]


def having(field: str, content: str, **options: str) -> str:
    return "".join(glyph.text for glyph in glyphs_of(content, **options) if getattr(glyph.style, field))


def test_style_comes_from_the_font_and_the_graphics_state() -> None:
    glyph = glyphs_of("1 1 0 rg 40 90 100 30 re f 1 0 0 rg " + text("Word", font="BoldItalic", size=14))[0]
    style = glyph.style
    assert (style.font, style.font_class, style.size, style.bold, style.italic) == ("Times", "serif", 14, True, True)
    assert (style.color, style.background, glyph.baseline, glyph.unknown) == ("#ff0000", "#ffff00", 100, frozenset())


@pytest.mark.parametrize(
    ("rotation", "matrix"), [(0, "1 0 0 1"), (90, "0 1 -1 0"), (180, "-1 0 0 -1"), (270, "0 -1 1 0")]
)
def test_boxes_hold_the_ink_of_a_cropped_and_rotated_page(rotation: int, matrix: str) -> None:
    content = f"BT /Sans 20 Tf {matrix} 150 100 Tm (Hugo) Tj ET"
    page = make_page(content, entries=f"/Rotate {rotation}/CropBox[20 10 290 180]")
    (line,) = read_lines(page, 144)
    rows, columns = np.nonzero(page.render(scale=2).to_numpy()[..., 0] < 128)
    assert line.text == "Hugo"
    assert line.box == pytest.approx((columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), abs=2)


def test_size_and_rules_follow_a_form_and_the_matrices_around_it() -> None:
    form = text("in", 10, 20, size=4) + "10 19.4 4.8 .2 re f"
    glyph = glyphs_of("1.5 0 0 1.5 10 0 cm /Form Do", form=form)[0]
    assert (glyph.style.size, glyph.style.underline) == (12, True)
    assert glyph.baseline == pytest.approx(140)


@pytest.mark.parametrize(
    "hidden",
    [
        text("hidden", state="3 Tr"),
        text("hidden", state="1 g"),
        text("hidden", x=400),
        text("hidden") + f"q 100 0 0 40 40 80 cm {BLACK_PIXEL} Q ",
        f"q 0 0 10 10 re W n {text('hidden')} Q ",
        "BT /Mono 10 Tf 0 1 -1 0 50 50 Tm (hidden) Tj ET ",
    ],
    ids=["invisible", "white", "outside", "under an image", "clipped", "rotated"],
)
def test_only_visible_upright_text_is_read(hidden: str) -> None:
    assert lines_of(hidden + text("shown", y=20)) == ["shown"]
    assert lines_of(hidden) == []


def test_reading_leaves_the_page_as_it_was() -> None:
    page = make_page(text("still here"))
    before = page.render().to_numpy().copy()
    read_glyphs(page)
    assert np.array_equal(page.render().to_numpy(), before)


def test_words_part_at_gaps_and_lines_at_cells() -> None:
    assert lines_of("BT /Mono 10 Tf 50 100 Td [(ke) -30 (rn) -300 (gap) -2500 (cell)] TJ ET") == ["kern gap", "cell"]


def test_columns_stay_apart_across_a_narrow_gutter() -> None:
    columns = text("left one") + text("left two", y=88) + text("right one", 110) + text("right two", 110, 88)
    assert lines_of(columns) == ["left one", "left two", "right one", "right two"]


def test_letter_spacing_does_not_part_words() -> None:
    assert lines_of(text("WIDE TITLE", font="Sans", state="3 Tc")) == ["WIDE TITLE"]


def test_a_ligature_is_split_into_letters_that_share_its_box() -> None:
    f, i, _ = glyphs_of(text(r"\256t", font="Serif"))
    assert (f.text, i.text) == ("f", "i")
    assert f.box[0] < f.box[2] == pytest.approx(i.box[0])


def test_a_separate_accent_joins_its_letter() -> None:
    assert lines_of(r"BT /Serif 10 Tf 50 100 Td [(caf) -50 (\302) 390 (e)] TJ ET") == ["café"]


@pytest.mark.parametrize(
    "content", [text("Heavy", state="2 Tr .3 w"), text("Heavy") + text("Heavy", 50.3)], ids=["stroked", "doubled"]
)
def test_false_bold(content: str) -> None:
    assert lines_of(content) == ["Heavy"]
    assert having("bold", content) == "Heavy"


def test_a_sheared_matrix_is_italic() -> None:
    assert having("italic", text("up", y=50) + "BT /Mono 10 Tf 1 0 .25 1 50 100 Tm (lean) Tj ET") == "lean"


@pytest.mark.parametrize(
    "rule",
    ["74 98.5 18 .5 re f", ".5 w 74 98.5 m 92 98.5 l S", f"q 18 0 0 .5 74 98.5 cm {BLACK_PIXEL} Q", "74 97 18 .4 re f"],
    ids=["rectangle", "stroke", "image", "below the descenders"],
)
def test_an_underline_marks_the_glyphs_above_it(rule: str) -> None:
    assert having("underline", text("one two six") + rule) == "two"
    assert having("strike", text("one two six") + rule) == ""


@pytest.mark.parametrize(
    "rule",
    [
        "20 97 260 .5 re f",
        "20 98.5 260 .5 re f",
        ".5 w 49 98 44 11 re S",
        "50 98 m 92 98 l 99 98 99 110 92 110 c 50 110 l 43 110 43 98 50 98 c S",
        "1 g 50 98.5 42 .5 re f",
    ],
    ids=["heading rule", "form line", "link box", "rounded box", "white"],
)
def test_other_rules_are_not_underlines(rule: str) -> None:
    glyphs = glyphs_of(text("one two") + rule)
    assert {(glyph.style.underline, "underline" in glyph.unknown) for glyph in glyphs} == {(False, False)}


def test_a_rule_that_runs_on_a_little_is_in_doubt() -> None:
    assert {"underline" in glyph.unknown for glyph in glyphs_of(text("one two") + "50 98.5 65 .5 re f")} == {True}


def test_the_bar_of_a_fraction_is_neither_underline_nor_strike() -> None:
    content = text("x") + text("1", 58, 104, size=7) + text("2", 58, 96.5, size=7) + "58 102.3 4.2 .4 re f"
    assert having("underline", content) == having("strike", content) == ""


def test_double_rules() -> None:
    content = text("one two") + "50 98.8 18 .4 re 50 97.6 18 .4 re 74 102 18 .4 re 74 103.4 18 .4 re f"
    assert having("underline", content) == having("double_underline", content) == "one"
    assert having("strike", content) == having("double_strike", content) == "two"


def test_a_strike_out_annotation() -> None:
    annotation = "/Annots[<</Subtype/StrikeOut/C[1 0 0]/Rect[74 97 92 109]/QuadPoints[74 109 92 109 74 97 92 97]>>]"
    assert having("strike", text("one two"), entries=annotation) == "two"


def test_the_wavy_underline_of_tex_is_not_text() -> None:
    content = text("one two") + text("~~~~~", 74, 96.5, font="Wave", size=6)
    assert lines_of(content) == ["one two"]
    assert having("underline", content) == "two"


def test_a_struck_word_touching_its_replacement_has_runs() -> None:
    (line,) = read_lines(make_page(text("oldnewer") + "50 102.5 18 .5 re 68 98.5 30 .5 re f"), 144)
    (word,) = line.words
    runs = [(run.text, run.style.strike, run.style.underline) for run in word.parts]
    assert runs == [("old", True, False), ("newer", False, True)]
    assert word.style == word.parts[1].style
    assert {y for _, y in line.baseline} == {200}


def test_scripts_keep_the_size_and_baseline_of_their_line() -> None:
    glyphs = glyphs_of(text("H") + text("2", 56, 98, size=6) + text("O", 59.6) + text("123", 65.6, 104, size=6))
    assert [glyph.style.script for glyph in glyphs] == ["normal", "sub", "normal", "super", "super", "super"]
    assert {(glyph.style.size, glyph.baseline) for glyph in glyphs} == {(10, 100)}


def test_false_small_capitals() -> None:
    content = text("A") + text("CT OF", 56, size=8) + text("USA", 86)
    assert having("small_caps", content) == "ACTOF"
    assert {glyph.style.size for glyph in glyphs_of(content)} == {10}


@pytest.mark.parametrize(
    ("content", "field"),
    [
        (text("abc", font="Missing"), "font"),
        (text("aaa", font="Drawn"), "size"),
        (text("AAA", font="Private"), "text"),
        (text("one") + text("six", 50.5), "text"),
        (text("abc", state="/Half gs"), "color"),
    ],
    ids=["font not embedded", "Type 3", "private use", "two texts in one place", "transparent"],
)
def test_what_the_pdf_leaves_open_has_no_confidence(content: str, field: str) -> None:
    line = read_lines(make_page(content), 72)[0]
    assert line.words[0].confidence[field] == 0
    assert line.words[0].confidence["underline"] == 1
