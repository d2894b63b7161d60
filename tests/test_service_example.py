"""The service with the shipped models, on the example: through the API, and as a visitor in Chromium."""

import io
import json
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect
from serving import EXAMPLE, chromium, download, post, refusal, scan, serving, upload, visit

from inkstyle.cli import main
from inkstyle.formats import FORMATS

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def client():
    with serving(fake=False) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, client):
    with visit(browser, client) as page:
        page.get_by_role("button", name="Try the example").press("Enter")
        expect(page.locator("#download")).to_be_enabled()
        yield page


def word(page, text):
    return page.locator("#result").get_by_role("option", name=text).first


def in_scan(page, text):
    return page.locator(f"#scan [data-index='{word(page, text).get_attribute('data-index')}']")


@pytest.mark.parametrize("command", ["read", "font"])
def test_the_answer_equals_the_command_lines(client, command, capsys, monkeypatch):
    monkeypatch.chdir(EXAMPLE.parent)
    with pytest.raises(SystemExit):
        main([command, EXAMPLE.name, "--format", "json"])
    answer = post(client, command, file=(EXAMPLE.name, EXAMPLE.read_bytes())).json()
    assert json.loads(capsys.readouterr().out) == ([answer] if command == "font" else answer)


def test_a_picture_without_text_has_no_font(client):
    assert refusal(post(client, "font", file=scan())) == (422, "a.tif: no text was found in the picture")


def test_pointing_and_filters_show_in_both_panes(page):
    in_scan(page, "fourteen").hover()
    expect(word(page, "fourteen")).to_contain_class("pointed")
    for fact in "Times New Roman", " pt", "struck", "on #ffffff", "Confidence: text":
        expect(page.locator("#tip")).to_contain_text(fact)
    word(page, "pencil").hover()
    expect(in_scan(page, "pencil")).to_contain_class("pointed")
    page.locator("#filters").get_by_role("button", name="Struck").click()
    expect(page.locator("#scan .lit")).to_have_count(9)
    page.click("#next-match")
    expect(page.locator("[name=text]")).to_have_value("fourteen")
    page.select_option("#font-filter", "font:Arial")
    expect(word(page, "Borrowing")).to_contain_class("lit")
    expect(word(page, "fourteen")).not_to_contain_class("lit")
    width = page.locator("#scan").bounding_box()["width"]
    page.click("#zoom-in")
    assert page.locator("#result").bounding_box()["width"] == pytest.approx(1.5 * width, rel=0.01)


def test_a_correction_by_keyboard_is_in_every_download(page):
    overlay = download(page, "png")[1]
    page.focus("#result")
    for key in "ArrowRight", "ArrowDown", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator("[name=text]")).to_have_value("rules")
    page.keyboard.type("bylaws")
    for key in "Tab", "Space", "Escape":
        page.keyboard.press(key)
    expect(page.locator("#result")).to_be_focused()
    expect(word(page, "bylaws")).to_have_accessible_name("bylaws, bold")
    files = {format: download(page, format)[1] for format in FORMATS}
    files["docx"] = zipfile.ZipFile(io.BytesIO(files["docx"])).read("word/document.xml")
    assert files.pop("png") != overlay
    assert [format for format, data in files.items() if b"bylaws" not in data] == []
    assert b"These **bylaws** apply" in files["markdown"]
    assert b"fourteen" not in download(page, "text", "drop")[1]
    assert b"<w:del " in zipfile.ZipFile(io.BytesIO(download(page, "docx", "track")[1])).read("word/document.xml")


def test_a_turned_scan_stands_upright_and_a_box_on_it_names_the_font(page):
    Image.open(EXAMPLE).rotate(90, expand=True).save(turned := io.BytesIO(), "PNG", dpi=(200, 200), compress_level=1)
    upload(page, turned.getvalue())
    expect(page.locator("#page-facts")).to_contain_text("By 90°")
    first, last = (in_scan(page, text).bounding_box() for text in ("Rules", "Room"))
    assert last["x"] > first["x"] and abs(last["y"] - first["y"]) < first["height"]
    page.mouse.move(first["x"] - 5, last["y"] - 5)
    page.mouse.down()
    page.mouse.move(last["x"] + last["width"] + 5, first["y"] + first["height"] + 3, steps=3)
    page.mouse.up()
    expect(page.locator("#matches li")).to_have_count(5)
    expect(page.locator("#matches li").first).to_contain_text("Arial Bold")


def test_only_an_https_source_is_a_link(page):
    match = {"family": "<b>A</b>", "style": "Regular", "score": 0.2, "licence": "OFL-1.1", "stand_ins": []}
    sources = ["https://example.test/a", "http://example.test/b", "javascript:void 0", "comes with macOS"]
    answer = {"known": False, "matches": [match | {"source": source} for source in sources]}
    page.route("**/v1/font", lambda route: route.fulfill(json=answer))
    word(page, "pencil").click()
    page.click("#word-font")
    expect(page.locator("#matches strong")).to_have_text(["<b>A</b>"] * 4)
    expect(page.locator("#matches a")).to_have_attribute("href", sources[0])


def test_a_phone_shows_both_panes_and_the_word_without_overflow(browser, client):
    with visit(browser, client, viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True) as page:
        page.tap("#example")
        word(page, "pencil").tap()
        for shown in in_scan(page, "pencil"), word(page, "pencil"), page.locator("[name=text]"):
            expect(shown).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
