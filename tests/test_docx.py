import zipfile
from io import BytesIO

import docx
import pytest
from docx.enum.section import WD_SECTION
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER, WD_UNDERLINE
from lxml import etree
from typesetting import (
    DPI,
    LEADING,
    LEFT,
    RIGHT,
    arranged,
    centered,
    columns,
    line,
    paragraph,
    prose,
    sentence,
    skewed,
    word,
)

from inkstyle.document import Document
from inkstyle.formats import render

POINTS = 72 / DPI


def opened(source: Document, struck="mark"):
    return docx.Document(BytesIO(render(source, "docx", struck)))


def values(source: Document, part: str, path: str, **options) -> list[str]:
    root = etree.fromstring(zipfile.ZipFile(BytesIO(render(source, "docx", **options))).read(f"word/{part}.xml"))
    return root.xpath(path, namespaces=root.nsmap)


def test_every_style_field_reaches_the_run():
    looks = [
        {"bold": True, "italic": True, "small_caps": True},
        {"underline": True, "strike": True, "script": "super"},
        {"underline": True, "double_underline": True, "strike": True, "double_strike": True, "script": "sub"},
        {"font": "Lato", "font_class": "sans", "size": 14.5, "color": "#c00000", "background": "#ffff00"},
    ]
    source = sentence("ordinary", *(word(str(n), **look) for n, look in enumerate(looks)))
    result = opened(source)
    fonts = {run.text.strip(): run.font for run in result.paragraphs[0].runs}
    assert fonts["0"].bold and fonts["0"].italic and fonts["0"].small_caps
    assert fonts["1"].underline is True and fonts["1"].strike and fonts["1"].superscript
    assert fonts["2"].underline == WD_UNDERLINE.DOUBLE and fonts["2"].double_strike and fonts["2"].subscript
    assert (fonts["3"].name, fonts["3"].size.pt, str(fonts["3"].color.rgb)) == ("Lato", 14.5, "C00000")
    assert values(source, "document", "//w:shd/@w:fill") == ["FFFF00"]
    assert values(source, "fontTable", "w:font[@w:name='Lato']/*/@w:val") == ["Arial", "swiss", "variable"]
    normal = result.styles["Normal"].font
    assert (normal.name, normal.size.pt, fonts["ordinary"].name) == ("Times New Roman", 10, None)


def test_an_unknown_font_falls_back_by_class():
    assert opened(sentence(word("x", font=None, font_class="mono"))).styles["Normal"].font.name == "Courier New"


@pytest.mark.parametrize("degrees", [0, 3])
def test_page_and_paragraphs_follow_the_geometry(degrees):
    first = paragraph(prose(1, 90), 400, indent=50, justify=True)
    quotation = paragraph(prose(2, 70), 400 + LEADING * len(first) + 50, LEFT + 100, RIGHT - 100, justify=True)
    result = opened(arranged(skewed([centered("Title", 250, size=20, bold=True), *first, *quotation], degrees)))
    (section,) = result.sections
    assert (section.page_width.inches, section.page_height.inches) == (8.5, 11)
    assert [section.left_margin.pt, section.right_margin.pt] == pytest.approx([72, 72], abs=4)
    title, body, quoted = result.paragraphs
    assert (title.style.name, title.style.font.size.pt, title.alignment) == ("Heading 1", 20, WD_ALIGN_PARAGRAPH.CENTER)
    assert (body.text, body.alignment) == (prose(1, 90), WD_ALIGN_PARAGRAPH.JUSTIFY)
    body, quoted = body.paragraph_format, quoted.paragraph_format
    measured = [body.first_line_indent, body.line_spacing, quoted.space_before, quoted.left_indent, quoted.right_indent]
    assert [each.pt / POINTS for each in measured] == pytest.approx([50, LEADING, 50, 100, 100], abs=3)


def test_each_page_starts_a_page_and_columns_are_columns():
    lines = [centered("A Title Across Both of the Columns", 200, size=20)]
    source = arranged(lines + [each for lines in columns(2, 0) for each in lines], [], [line("End", LEFT, 300)])
    new, same = WD_SECTION.NEW_PAGE, WD_SECTION.CONTINUOUS
    assert [section.start_type for section in opened(source).sections] == [new, same, new, new]
    assert values(source, "document", "//w:cols/@w:num | //w:br/@w:type") == ["column", "2"]


def test_no_break_parts_full_columns_since_one_could_overflow():
    source = arranged([each for lines in columns(2, 0, top=1200) for each in lines])
    assert values(source, "document", "//w:cols/@w:num | //w:br/@w:type") == ["2"]


def test_lists_are_numbered_by_word_exactly_as_on_the_page():
    markers = ["(h)", "(i)", "3.", "4.", "9.", "i.", "ii.", "•", "•", "2.7."]
    source = arranged([line(f"{marker} Item", LEFT, 300 + 50 * n) for n, marker in enumerate(markers)])
    assert {each.text for each in opened(source).paragraphs} == {"Item"}
    assert values(source, "document", "//w:numId/@w:val") == list("1122344556")
    definitions = values(source, "numbering", "//w:lvl")
    assert [[next(iter(child.attrib.values())) for child in level[:3]] for level in definitions] == [
        ["8", "lowerLetter", "(%1)"],
        ["3", "decimal", "%1."],
        ["9", "decimal", "%1."],
        ["1", "lowerRoman", "%1."],
        ["1", "bullet", "•"],
        ["7", "decimal", "2.%1."],
    ]


def test_a_struck_item_number_is_struck_text():
    source = sentence(word("2.", strike=True), "Rent", kind="list_item", marker="2.")
    runs = opened(source).paragraphs[0].runs
    assert [(run.text, run.font.strike) for run in runs] == [("2.", True), ("\t", None), ("Rent", None)]
    assert opened(source, "drop").paragraphs[0].text == "Rent"


def test_rows_have_tab_stops_and_leaders():
    lines = [line("Name", LEFT, 300), line("Ada", 700, 300), line(f"Scope {'.' * 90} 12", LEFT, 400)]
    form, contents = opened(arranged(lines)).paragraphs
    assert (form.text, contents.text.replace(" ", "")) == ("Name\tAda", "Scope\t12")
    assert form.paragraph_format.tab_stops[0].position.pt == pytest.approx(500 * POINTS, abs=1)
    (stop,) = contents.paragraph_format.tab_stops
    assert (stop.alignment, stop.leader) == (WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)


def test_a_wrapped_last_cell_hangs_and_reflows():
    text = prose(1, 40)
    (row,) = opened(arranged([line("Term", LEFT, 300), *paragraph(text, 300, 600)])).paragraphs
    assert row.text == f"Term\t{text}"
    assert row.paragraph_format.first_line_indent.pt == pytest.approx(-400 * POINTS, abs=1)


def test_text_stays_text():
    assert opened(sentence("<w:p>&amp;", "a\x00b\x0bc\ufffe")).paragraphs[0].text == "<w:p>&amp; ab c"


def test_a_page_larger_than_word_allows_is_cut_down():
    source = sentence("poster")
    source.pages[0].dpi = 20
    assert opened(source).sections[0].page_height.inches == 22


def test_nothing_is_left_of_a_template():
    archive = zipfile.ZipFile(BytesIO(render(sentence("x"), "docx")))
    assert not [name for name in archive.namelist() if "theme" in name or "docProps" in name]
    assert b"theme" not in archive.read("word/styles.xml").lower()


def test_python_docx_finds_the_real_font_behind_a_fallback_in_runs_and_styles():
    body = {"font": "Lato", "font_class": "sans", "size": 12, "color": "#000080"}
    other = {"font": "Cardo", "font_class": "serif", "size": 9, "color": "#c00000", "italic": True}
    (text,) = opened(sentence(word("commonest", **body), word("rare", **other))).paragraphs
    fonts = text.style.font, text.runs[-1].font
    assert [(font.name, font.size.pt, str(font.color.rgb), font.italic) for font in fonts] == [
        ("Lato", 12, "000080", None),
        ("Cardo", 9, "C00000", True),
    ]
