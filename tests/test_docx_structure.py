"""Tables, pictures, furniture and tracked changes in DOCX, and the same structure in the other flowing formats."""

import shutil
import subprocess
import sys

import pypdfium2
import pytest
from test_docx import opened, values
from test_layout_furniture import broken_page
from test_markdown_and_html import parsed
from typesetting import arranged, document, glued, laid_out, line, sentence, word
from typesetting_pixels import drawn, photograph, ruled_table

from inkstyle.document import Block, Document, Line
from inkstyle.errors import SetupError
from inkstyle.formats import render

RED, BLUE = "#c00000", "#0000ff"


@pytest.fixture(scope="module")
def illustrated() -> Document:
    pixels, lines = ruled_table()
    pixels[1000:1400, 400:1000] = photograph(600, 400)
    lines.append(line('"<Gate>', 600, 1200))
    lines[-2].words[0].style = lines[-2].words[0].style.model_copy(update={"strike": True})
    return Document(pages=[laid_out(lines, drawn(lines, pixels))])


def changes(source: Document) -> list[tuple[str, str]]:
    path = "//w:p/w:del | //w:p/w:ins | //w:p/w:moveFrom | //w:p/w:moveTo"
    found = values(source, "document", path, track_changes=True)
    return [(each.tag.partition("}")[2], "".join(each.itertext())) for each in found]


def test_docx_has_a_real_table_and_a_picture_that_names_its_words(illustrated):
    result = opened(illustrated)
    assert [[cell.text for cell in row.cells] for row in result.tables[0].rows] == [
        ["Region", "Sales by half", "Sales by half"],
        ["North", "12", "a|b"],
        ["North", "", "40"],
        ["South", "7", ""],
    ]
    assert values(illustrated, "document", "//w:shd/@w:fill") == ["C8DCFF"] * 3
    (shape,) = result.inline_shapes
    assert (shape.width.inches, shape._inline.docPr.get("descr")) == (pytest.approx(3, abs=0.1), '"<Gate>')
    assert [part.blob for part in result.part.package.image_parts] == [illustrated.pages[0].blocks[1].picture.data]
    assert not any(each.text for each in result.paragraphs)


def test_the_other_formats_have_the_same_table(illustrated):
    page = parsed(illustrated, "html")
    assert [(cell.text_content(), cell.get("rowspan"), cell.get("colspan")) for cell in page.iter("td")][1:3] == [
        ("Sales by half", None, "2"),
        ("North", "2", None),
    ]
    assert page.find(".//img").get("alt") == '"<Gate>'
    cells = [cell.text_content() for cell in parsed(illustrated, "markdown").iter("th", "td")]
    assert cells == ["Region", "Sales by half", "", "North", "12", "a|b", "", "", "40", "South", "7", ""]
    assert render(illustrated, "text").decode().endswith('\t\t40\nSouth\t[struck: 7]\t\n\n"<Gate>\n')
    assert b"South\t\t\n" in render(illustrated, "text", "drop")


def test_pages_that_run_on_share_a_section_with_a_header_and_a_counting_footer():
    source = arranged(*map(broken_page, (7, 8, 9)))
    result = opened(source)
    (section,), (text,) = result.sections, result.paragraphs
    assert (section.header.paragraphs[0].text, text.text.count("international")) == ("Law Review", 2)
    assert section.footer._element.xpath("//w:instrText/text()") == ["PAGE"]
    assert values(source, "document", "//w:pgNumType/@w:start") == ["7"]


def test_a_page_without_a_header_does_not_inherit_one():
    first, second = opened(arranged(broken_page(1), [line("End.", 200, 400)])).sections
    assert (first.header.paragraphs[0].text, second.header.paragraphs[0].text) == ("Law Review", "")


def test_a_redline_becomes_deletions_and_insertions_in_the_colour_of_the_text():
    source = sentence(
        "Tenants",
        word("must", underline=True),
        "pay",
        glued(word("month", strike=True, color=RED), word("week", underline=True, color=BLUE), word("ly")),
        "at",
        word("www.example.org", underline=True, color=BLUE),
        "or",
        word("here", underline=True, color=RED),
    )
    assert changes(source) == [("del", "month"), ("ins", "week"), ("ins", "here")]
    assert values(source, "document", "//w:del//w:delText/text()", track_changes=True) == ["month"]
    assert not values(source, "document", "//w:del//w:rPr/* | //w:ins//w:rPr/*", track_changes=True)
    assert not values(source, "document", "//w:del | //w:ins")


def test_in_a_black_redline_headings_and_links_keep_their_underline():
    heading = Block(kind="heading", lines=[Line(words=[word("Rent", underline=True)])])
    words = [word("old", strike=True), word("and"), word("new", underline=True), word("see")]
    source = document([heading, Block(lines=[Line(words=[*words, word("Act", underline=True, color=BLUE)])])])
    assert changes(source) == [("del", "old"), ("ins", "new")]


def test_without_strikes_only_coloured_underlines_that_are_no_links_are_insertions():
    looks = {"plain": "#000000", "link": BLUE, "added": RED}
    source = sentence(
        *(each for text, color in looks.items() for each in (word(text, underline=True, color=color), "x"))
    )
    assert changes(source) == [("ins", "added")]


def test_doubled_marks_on_the_same_wording_are_a_move():
    gone, come = {"strike": True, "double_strike": True}, {"underline": True, "double_underline": True}
    source = sentence(word("soon", **gone), "pay", word("soon", **come), "in", word("full", **come))
    assert changes(source) == [("moveFrom", "soon"), ("moveTo", "soon"), ("ins", "full")]
    assert values(source, "document", "//@w:name", track_changes=True) == ["move1", "move1"]


def test_a_deleted_paragraph_loses_its_end_too():
    assert values(sentence(word("Gone", strike=True)), "document", "//w:pPr/w:rPr/w:del", track_changes=True)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_sets_a_missing_font_in_one_of_its_class(tmp_path):
    source = sentence(word("Serif", font="Nonesuch Text"), word("m", font="Nonesuch Code", font_class="mono"))
    assert opened(source).styles["Normal"].font.name == "Nonesuch Text"
    source.save(tmp_path / "fonts.docx")
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
    convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "fonts.docx"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    page = pypdfium2.PdfDocument(tmp_path / "fonts.pdf")[0]
    first, *_, last = (each.get_font().get_base_name() for each in page.get_objects())
    assert first.startswith(("Times", "LiberationSerif")) and last.startswith(("Courier", "LiberationMono"))


def test_docling_has_formatting_lists_and_furniture():
    pytest.importorskip("docling_core")
    source = arranged(broken_page(1))
    source.pages += document(
        [
            Block(kind="heading", level=2, lines=[Line(words=[word("Rent")])]),
            Block(lines=[Line(words=[word("Pay"), word("ten", strike=True), word("twelve", bold=True)])]),
            Block(kind="list_item", marker="1.", level=1, lines=[line("1. Outer", 200, 400)]),
            Block(kind="list_item", marker="•", level=2, lines=[line("• Inner", 250, 440, italic=True)]),
        ]
    ).pages
    source.pages[1].number = 2
    result = source.to_docling()
    markdown = result.export_to_markdown()
    assert (
        markdown.endswith("### Rent\n\nPay ~~ten~~ **twelve**\n\n1. Outer\n    - *Inner*") and "Review" not in markdown
    )
    assert [(item.label.value, item.text) for item in result.texts if item.content_layer == "furniture"] == [
        ("page_header", "Law Review"),
        ("page_footer", "1"),
    ]
    (struck,) = (item for item in result.texts if item.formatting and item.formatting.strikethrough)
    assert (struck.text, struck.prov[0].page_no, struck.prov[0].bbox.as_tuple()) == ("ten", 2, (200, 200, 300, 220))
    assert type(result).model_validate_json(result.model_dump_json()).export_to_markdown() == markdown


def test_docling_has_tables_and_pictures(illustrated):
    pytest.importorskip("docling_core")
    result = illustrated.to_docling()
    assert [cell.text for cell in result.tables[0].data.grid[2]] == ["North", "", "40"]
    assert "~~7~~" in result.export_to_markdown()
    assert result.pictures[0].get_image(result).width == pytest.approx(600, abs=16)
    assert [child.resolve(result).text for child in result.pictures[0].children] == ['"<Gate>']


def test_without_docling_the_error_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "inkstyle.formats.docling", raising=False)
    monkeypatch.setitem(sys.modules, "docling_core.types", None)
    with pytest.raises(SetupError, match=r"pip install .\.\[docling\]"):
        sentence("x").to_docling()
