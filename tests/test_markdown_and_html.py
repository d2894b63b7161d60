"""Both formats are parsed back, and must give the text and styles that went in."""

import random

import pytest
from lxml import html
from markdown_it import MarkdownIt
from typesetting import LEFT, arranged, centered, columns, document, glued, line, paragraph, prose, sentence, word

from inkstyle.document import Block, Document, Line
from inkstyle.formats import render

FLAGS = {"strong": "bold", "b": "bold", "em": "italic", "i": "italic", "u": "underline", "s": "strike", "del": "strike"}
AWKWARD = [*'*_~`\\<>&[]()!#|.,-+="€“é漢', "a", "word", "1", "&amp;", "<b>", "1.", "---", "[x](y)", "<script>"]


def parsed(source: Document, name: str):
    text = render(source, name).decode()
    if name == "markdown":
        text = MarkdownIt("commonmark").enable(["strikethrough", "table"]).render(text)
    return html.document_fromstring(text).body


def letters(element, flags=frozenset()):
    flags |= {FLAGS[element.tag]} if element.tag in FLAGS else set()
    found = [(letter, flags) for letter in element.text or ""]
    for child in element:
        found += letters(child, flags) + [(letter, flags) for letter in child.tail or ""]
    return [pair for pair in found if not pair[0].isspace()]


def items(*entries: tuple[str, int]) -> Document:
    return document(
        [
            Block(kind="list_item", marker=text.split()[0], level=level, lines=[line(text, LEFT, 300 + 40 * n)])
            for n, (text, level) in enumerate(entries)
        ]
    )


@pytest.mark.parametrize("name", ["markdown", "html"])
@pytest.mark.parametrize("kind", ["paragraph", "heading"])
def test_any_text_in_any_style_parses_back(name, kind):
    rng = random.Random(0)
    flags = ["italic", "underline", "strike"] + ["bold"] * (kind == "paragraph")
    for _ in range(400):
        words = [
            glued(
                *(
                    word("".join(rng.choices(AWKWARD, k=rng.randint(1, 2))), **{f: rng.random() < 0.4 for f in flags})
                    for _ in range(rng.randint(1, 4))
                )
            )
            for _ in range(rng.randint(1, 3))
        ]
        source = sentence(*words, kind=kind)
        body = parsed(source, name)
        expected = [
            (letter, {flag for flag in flags if getattr(run.style, flag)})
            for each in words
            for run in each.parts
            for letter in run.text
        ]
        assert letters(body) == expected, render(source, name)
        assert body.text_content().split() == [each.text for each in words]


def test_markdown_uses_its_own_syntax_where_that_parses():
    source = sentence(
        word("Bold", bold=True),
        word("both,", bold=True, italic=True),
        word("(old)", strike=True),
        glued(word("un"), word("believ", italic=True), word("able")),
        glued(word("H"), word("2", script="sub"), word("O")),
        glued(word("(a)", bold=True), word("b")),
        "snake_case",
    )
    expected = "**Bold *both,*** ~~(old)~~ un*believ*able H<sub>2</sub>O <strong>(a)</strong>b snake_case\n"
    assert render(source, "markdown").decode() == expected


def test_markdown_headings_drop_their_bold():
    assert render(sentence(word("Scope", bold=True), kind="heading", level=2), "markdown") == b"## Scope\n"


def test_markdown_lists_nest_and_keep_their_numbers():
    source = items(("1. one", 1), ("• dot", 2), ("(a) letter", 2), ("2. two", 1), ("4) four", 2), ("7. seven", 1))
    body = parsed(source, "markdown")
    assert [(each.get("start"), len(each)) for each in body.iter("ol")] == [(None, 2), ("4", 1), ("7", 1)]
    assert [each.text_content().strip() for each in body.xpath("ol/li/ul/li")] == ["dot", "(a) letter"]


def test_a_struck_item_number_stays_struck():
    block = Block(kind="list_item", marker="2.", lines=[Line(words=[word("2.", strike=True), word("Rent")])])
    assert render(document([block]), "markdown") == b"- ~~2.~~ Rent\n"


def test_html_lists_nest():
    body = parsed(items(("1. one", 1), ("• dot", 2), ("2. two", 1)), "html")
    assert [each.text_content() for each in body.xpath("section/ol/li/p")] == ["1. one", "2. two"]
    assert [each.text_content() for each in body.xpath("section/ol/li/ul/li/p")] == ["• dot"]


def test_html_shows_structure_and_looks():
    lines = [centered("Title", 200, size=20, color="#c00000", font="Lato", font_class="sans")]
    lines += [each for lines in columns(2, 0) for each in lines]
    body = parsed(arranged(lines, paragraph(prose(0, 9), 300)), "html")
    assert len(body.xpath("section")) == len(body.xpath("//div[@class='columns']/div")) == 2
    for declaration in ("'Lato','Arial',sans-serif", "color:#c00000", "font-size:20pt", "text-align:center"):
        assert declaration in body.find(".//h1").get("style")


def test_names_of_fonts_and_files_stay_text_in_html():
    source = sentence(word("a", font="x';}\"><script>"), "other text")
    source.source = "<script>&.png"
    root = parsed(source, "html").getparent()
    assert not root.xpath("//script")
    assert root.findtext("head/title") == "<script>&.png"
    assert "';" not in root.find(".//span").get("style")
