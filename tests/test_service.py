"""The HTTP API's answers."""

import base64
import io
import json
import re
import zipfile
from pathlib import Path
from urllib.parse import unquote

import exchanging
import pytest
from fakes import DOUBTS, RAISES
from pdf_pages import make_pdf, text
from PIL import Image
from serving import events, form, post, refusal, scan, serving

from inkstyle.formats import FORMATS
from inkstyle.service.downloads import MEDIA_TYPES

PRINTED = io.BytesIO()
Image.fromarray(exchanging.IMAGE.pixels).save(PRINTED, "PNG")


@pytest.fixture(scope="module")
def client():
    with serving(jobs=2) as client:
        yield client


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def comparable(format, data):
    """DOCX and PAGE note when they were written."""
    if format == "docx":
        return members(data)["word/document.xml"]
    return data.partition(b"</Metadata>")[2] if format == "page" else data


def lines(*events):
    return "\n".join(map(json.dumps, events)).encode()


def test_every_format_has_a_media_type():
    assert MEDIA_TYPES.keys() == FORMATS.keys()


@pytest.mark.parametrize("format", FORMATS)
def test_reading_and_exporting_equal_the_command_line(client, read_command, format):
    Path("a.tif").write_bytes(file := scan(100, 110, 120))
    assert read_command(f"a.tif --format {format} --pages 2- --dpi 150 --struck drop -o out/")[0] == 0
    expected = {path.name: comparable(format, path.read_bytes()) for path in Path("out").iterdir()}
    options = {"file": file, "format": format, "dpi": 150, "struck": "drop"}
    results = [post(client, path, file=file, pages="2-", dpi=150).content for path in ("read", "read/stream")]
    answers = [post(client, pages="2-", **options), *(post(client, "export", result=r, **options) for r in results)]
    for answer in answers:
        name = answer.headers["content-disposition"].split('"')[1]
        files = members(answer.content) if name == "a.zip" else {name: answer.content}
        assert {name: comparable(format, data) for name, data in files.items()} == expected


def test_json_is_the_default_and_words_and_ocr_are_obeyed(client):
    def words(**fields):
        (page,) = post(client, **fields).json()["pages"]
        return [word["text"] for block in page["blocks"] for line in block["lines"] for word in line["words"]]

    assert words(file=make_pdf(text("Hello there"))) == ["Hello", "there"]
    assert words(file=make_pdf(text("Hello there")), ocr="true")[1] == "repealed"
    assert words(file=PRINTED.getvalue(), words=exchanging.hocr().encode())[:2] == ["The", "committee"]


def test_a_password_opens_a_pdf(client, shared):
    file = (shared / "formats/awkward/password.pdf").read_bytes()
    assert refusal(post(client, file=file, password="guess")) == (422, "a.tif: the password is wrong")
    assert post(client, file=file, password="openpassword", format="text").text.startswith("Lorem ipsum")


def test_a_stream_has_each_page_with_an_image_of_its_size(client):
    start, *pages, end = events(post(client, "read/stream", file=scan(RAISES, 100, 120), images="true"))
    assert (start, end) == ({"event": "start", "source": "a.tif", "pages": [1, 2, 3]}, {"event": "end"})
    assert "ZeroDivisionError" in pages[0]["page"]["problems"][0] and "image" not in pages[0]
    for event in [*pages[1:], events(post(client, "read/stream", file=make_pdf(text("Hi")), images="true"))[1]]:
        image = Image.open(io.BytesIO(base64.b64decode(event["image"].partition(",")[2])))
        assert image.size == (event["page"]["width"], event["page"]["height"])


def test_pages_with_problems_are_named_and_one_that_failed_gets_no_file(client):
    file = scan(100, RAISES, DOUBTS)
    streamed = post(client, "read/stream", file=file).content
    for answer in (
        post(client, file=file, format="png"),
        post(client, "export", result=streamed, file=file, format="png"),
    ):
        assert answer.headers["inkstyle-problem-pages"] == "2,3"
        assert list(members(answer.content)) == ["a-0001.png", "a-0003.png"]
    assert "inkstyle-problem-pages" not in post(client, file=scan()).headers


@pytest.mark.parametrize("path", ["read", "read/stream"])
@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"file": b""}, 422, "a.tif: the file is empty"),
        ({"file": b"junk"}, 422, "a.tif: the file is corrupt, or is not a PDF"),
        ({"file": PRINTED.getvalue()[:3000]}, 422, "truncated"),
        ({"file": scan(RAISES, RAISES)}, 422, "a.tif: page 1: reading failed"),
        ({"file": scan(), "pages": "3"}, 422, "there is no page 3"),
        ({"file": scan(), "words": ("w.hocr", b"junk")}, 422, "a.tif: w.hocr: the file holds no page"),
        ({"file": scan(), "pages": "last"}, 400, "pages must be numbers"),
        ({"file": scan(), "dpi": "nan"}, 400, "dpi: "),
        ({"file": scan(), "model": "weights"}, 400, "model is not an option here"),
        ({"file": scan(), "words": "a.hocr"}, 400, "words must be a file"),
        ({"file": "a.tif"}, 400, "file must be a file"),
        ({"pages": "1"}, 400, "file is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(client, path, fields, status, cause):
    answer = refusal(post(client, path, **fields))
    assert answer[0] == status and cause in answer[1]


def test_nothing_that_is_sent_is_passed_over(client):
    assert refusal(client.post("/v1/read?struck=drop", **form(file=scan())))[1].startswith("options go in the form")
    assert "file is given 2 times" in refusal(client.post("/v1/read", files=[("file", scan())] * 2))[1]
    assert "only docx can track" in refusal(post(client, file=scan(), track_changes="true"))[1]


@pytest.mark.parametrize(
    ("name", "stem"),
    [("../../up.tif", "up"), ("C:\\\\scans\\\\a.tif", "a"), ("Żółć; x=1.tif", "Żółć; x=1"), ("..", "result")],
)
def test_a_file_name_stays_a_name(client, name, stem):
    answer = post(client, file=(name, scan(100, 100)), format="page")
    assert unquote(answer.headers["content-disposition"]).rstrip('"').endswith(f"{stem}.zip")
    assert re.match(r'attachment; filename="[ -~]+\.zip"', answer.headers["content-disposition"])
    assert list(members(answer.content)) == [f"{stem}-0001.xml", f"{stem}-0002.xml"]


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"png"}))
def test_runs_do_not_bring_back_the_text_from_before_a_correction(client, format):
    result = post(client, file=scan()).json()
    first, second = result["pages"][0]["blocks"][0]["lines"][0]["words"]
    first["runs"] = [first | {"text": "stale"}, first | {"text": "run", "style": {"bold": True}}]
    first["text"], second["text"] = "mended", ""
    written = comparable(format, post(client, "export", result=lines(result), format=format).content)
    assert b"mended" in written and b"stale" not in written


@pytest.mark.parametrize(
    ("format", "words", "stated"),
    [
        ("hocr", exchanging.hocr().replace(">The<", "><strong>The</strong><"), b"strong"),
        ("hocr", exchanging.hocr().replace("id='w0_0'", "id='w0_0' style='font-weight:bold'"), b"bold"),
        ("hocr", exchanging.hocr().replace(">The<", "><b>The</b><").replace("<title/>", "<br>"), b"<b>"),
        ("alto", exchanging.alto().replace('ID="w0_0"', 'ID="w0_0" STYLE="bold"'), b"bold"),
        ("page", exchanging.page().replace("</Word>", '<TextStyle bold="true"/></Word>', 1), b'bold="true"'),
    ],
    ids=["tag", "css", "html", "alto", "page"],
)
def test_a_correction_overrules_the_style_in_the_users_own_file(client, format, words, stated):
    result = post(client, file=PRINTED.getvalue(), words=words.encode()).json()
    word = result["pages"][0]["blocks"][0]["lines"][0]["words"][0]
    assert stated in post(client, "export", result=lines(result), words=words.encode(), format=format).content
    word |= {"text": "Thé", "restyled": True}
    written = post(client, "export", result=lines(result), words=words.encode(), format=format).content
    assert stated not in written and "Thé".encode() in written and b"<!-- checked -->" in written


def test_a_bad_export_names_its_cause(client):
    start, page, _ = events(post(client, "read/stream", file=scan()))
    for result, cause in [
        (b"junk", "the JSON is damaged"),
        (lines({"schema_version": 99}), "upgrade Inkstyle"),
        (lines(start), "no page that was read"),
        (lines(start, page, page), "page 1 twice"),
        (lines(start, {"page": {"number": 1}}), "not an Inkstyle result"),
        (lines(start, [1]), "not an Inkstyle result"),
    ]:
        status, detail = refusal(post(client, "export", result=result))
        assert status == 422 and cause in detail
    assert refusal(post(client, "export", result=lines(start, page), format="png"))[0] == 400
    detail = refusal(post(client, "export", result=lines(start, page), format="png", file=("b.png", b"junk")))[1]
    assert "b.png: the file is corrupt" in detail and "inkstyle-" not in detail
    assert events(post(client, "read/stream", file=scan()))[1] == page
    assert post(client, "export", result=lines(page)).json()["pages"] == [page["page"]]


def test_schemathesis_finds_no_server_error_or_undocumented_answer(client):
    import hypothesis
    import schemathesis
    from schemathesis.specs.openapi import checks

    schema = schemathesis.openapi.from_url(f"{client.base_url}/openapi.json")
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) == 5
    for operation in operations:

        @hypothesis.settings(
            derandomize=True, max_examples=15, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
        )
        @hypothesis.given(
            hypothesis.strategies.one_of(operation.as_strategy(generation_mode=m) for m in schemathesis.GenerationMode)
        )
        def check(case):
            case.call_and_validate(checks=[schemathesis.checks.not_a_server_error, checks.status_code_conformance])

        check()
