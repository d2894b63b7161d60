"""The registry, JSON, and what the flowing formats share, seen through plain text."""

import json
import re

import pytest
from typesetting import LEFT, arranged, columns, document, glued, line, sentence, word

from inkstyle.document import Block, Document, Line
from inkstyle.errors import InputError, UsageError
from inkstyle.formats import FORMATS, format_for, render
from inkstyle.formats.flow import Flow
from inkstyle.formats.json import load_json

REDLINE = sentence(
    "Pay",
    word("ten", strike=True),
    word("pounds", strike=True),
    glued(word("monthly", strike=True), word("weekly", underline=True)),
    glued(word("now", strike=True), word(".")),
)


def spans(source: Document) -> list:
    return [span for passage in Flow(source, "mark") for span in passage.spans]


def test_the_format_comes_from_the_name_or_else_the_suffix():
    assert [format_for("a.MD", None), format_for("a.htm", None), format_for("a.md", "json")] == [
        "markdown",
        "html",
        "json",
    ]


def test_xml_is_the_format_of_the_words_even_after_a_blank_line():
    assert format_for("a.xml", None, b"\r\n<?xml version='1.0'?><alto/>") == "alto"


@pytest.mark.parametrize(
    "call", [lambda: format_for("a.xyz"), lambda: format_for("a.md", "pdf"), lambda: render(REDLINE, "text", "hide")]
)
def test_unknown_choices_are_usage_errors(call):
    with pytest.raises(UsageError, match="one of"):
        call()


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("source", [Document(), document([]), sentence(word("\x00\x1b"), word("a\ud800", size=None))])
def test_every_format_writes_odd_documents(name, source):
    data = render(source, name)
    assert data.startswith((b"PK", b"\x89PNG")) if FORMATS[name].binary else "\x1b" not in data.decode()


def test_json_holds_every_word_and_loads_back_equal(tmp_path):
    source = arranged([each for lines in columns(2, 0) for each in lines])
    source.pages += REDLINE.pages
    source.save(tmp_path / "out.json", struck="drop")
    assert load_json(tmp_path / "out.json") == source


def test_json_has_runs_only_where_the_style_changes():
    words = json.loads(render(REDLINE, "json"))["pages"][0]["blocks"][0]["lines"][0]["words"]
    assert ["runs" in each for each in words] == [False, False, False, True, True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"schema_version": 2, "pages": 7}', "schema_version 2 is newer"),
        ('{"schema_version": 1, "pages": [{}]}', r"pages\.0\.number"),
        ('{"schema_version": 1, "pa', "truncated"),
        ("{}", "schema_version"),
        (None, "no such file"),
    ],
)
def test_unusable_json_is_refused_with_its_cause(tmp_path, content, message):
    if content:
        (tmp_path / "in.json").write_text(content)
    with pytest.raises(InputError, match=message):
        load_json(tmp_path / "in.json")


@pytest.mark.parametrize(
    ("struck", "expected"),
    [
        ("mark", "Pay [struck: ten pounds monthly]weekly [struck: now].\n"),
        ("drop", "Pay weekly.\n"),
        ("keep", "Pay ten pounds monthlyweekly now.\n"),
    ],
)
def test_struck_wording(struck, expected):
    assert render(REDLINE, "text", struck).decode() == expected


def test_a_wholly_struck_block_leaves_no_trace_when_dropped():
    source = sentence(word("1.", strike=True), word("Gone", strike=True), kind="list_item", marker="1.")
    assert render(source, "text", "drop") == render(source, "markdown", "drop") == b""


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("inter-", "national", "international"),
        ("INTER-", "NATIONAL", "INTERNATIONAL"),
        ("inter\u00ad", "national", "international"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("PDF-", "based", "PDF-based"),
        ("1990-", "1995", "1990-1995"),
        ("self-", "evident", "self-evident"),
        ("state-of-", "the-art", "state-of-the-art"),
        ("co-op or co-", "op", "co-op or co-op"),
        ("highlight, high-", "light", "highlight, highlight"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("yes -", "no", "yes - no"),
        ("yes—", "no", "yes—no"),
        ("日本語の、", "文章", "日本語の、文章"),
        ("한국어", "문장", "한국어 문장"),
    ],
)
def test_line_ends(first, second, expected):
    source = document([Block(lines=[line(first, LEFT, 300), line(second, LEFT, 334)])])
    assert render(source, "text").decode() == f"{expected}\n"


def test_a_struck_fragment_is_not_joined_to_a_current_word():
    lines = [Line(words=[word("un-", strike=True)]), Line(words=[word("lawful")])]
    assert render(document([Block(lines=lines)]), "text") == b"[struck: un-] lawful\n"


@pytest.mark.parametrize("decoration", [{"underline": True}, {"strike": True}, {"background": "#ffff00"}])
def test_decoration_crosses_a_space_only_between_two_words_that_have_it(decoration):
    source = sentence("a", word("b", **decoration), word("c", **decoration), "d")
    assert [span.text for span in spans(source)] == ["a ", "b c", " d"]


def test_wobbling_measurements_make_one_span_but_real_differences_stay():
    source = sentence(
        word("commonest", size=11.0, color="#101012"),
        word("b", size=11.4, background="#fbfaf8"),
        word("c", size=10.7),
        word("redder", size=12.0, color="#c00000"),
        word("red", size=12.1, color="#cc1008"),
    )
    assert [(span.text.strip(), span.style.size, span.style.color) for span in spans(source)] == [
        ("commonest b c", 11, "#000000"),
        ("redder red", 12, "#c00000"),
    ]


def test_rows_have_tabs_between_their_cells():
    source = arranged([line(text, x, y) for y in (300, 340) for text, x in (("Name", LEFT), ("Ada Byron", 900))])
    assert render(source, "text") == b"Name\tAda Byron\nName\tAda Byron\n"


@pytest.mark.parametrize("name", ["text", "markdown", "html", "hocr", "alto", "page", "csv"])
def test_a_corrected_word_is_written_as_corrected_although_it_had_runs(name):
    source = REDLINE.model_copy(deep=True)
    word = next(word for word in source.words if word.runs)
    word.text = "corrected"
    assert b"corrected" in render(source, name)


def given_line(marked: str, y: int, id: str | None = "w") -> Line:
    """Words touch at "|", are nearly a space apart at "~", and a space apart at " "."""
    words, x = [], 200
    for text, gap in re.findall(r"([^|~ ]+)(.?)", marked):
        words.append(word(text).model_copy(update={"id": id, "box": (x, y, x + 15 * len(text), y + 30)}))
        x = words[-1].box[2] + {"|": 0, "~": 8}.get(gap, 16)
    return Line(words=words)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["zu bedienen|. Sapere aude|!"], "zu bedienen. Sapere aude!"),
        (["(~S~. 516|.|) eins~,|zwei"], "(S. 516.) eins, zwei"),
        (["„|Muth|“ habe"], "„Muth“ habe"),
        (["des Men|-", "schen"], "des Menschen"),
        (["oui~; non~-~si . .~."], "oui ; non - si . . ."),
    ],
)
def test_lone_punctuation_of_given_words_joins_its_word(lines, expected):
    source = document([Block(lines=[given_line(each, 200 + 40 * index) for index, each in enumerate(lines)])])
    assert render(source, "text").decode().strip() == expected


def test_our_own_words_keep_their_spaces():
    assert render(document([Block(lines=[given_line("a|. b", 200, None)])]), "text").strip() == b"a . b"
