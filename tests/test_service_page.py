"""The web page in Chromium, with the fake engine: how files arrive, and what goes wrong."""

import base64
import io
import json
import zipfile

import pytest
from fakes import BLANK, HANGS, RAISES
from pdf_pages import make_pdf, text
from playwright.sync_api import expect
from serving import KEY, chromium, download, scan, serving, upload, visit, wait_for_requests

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def client():
    with serving(max_upload=10**6) as client:
        yield client


@pytest.fixture
def page(browser, client):
    with visit(browser, client) as page:
        yield page


def words(page):
    return page.locator("#result [role=option]")


@pytest.mark.parametrize(
    "event",
    [
        "new DragEvent('drop', {dataTransfer: files, bubbles: true})",
        "new ClipboardEvent('paste', {clipboardData: files, bubbles: true})",
    ],
    ids=["drop", "paste"],
)
def test_a_file_can_be_dropped_or_pasted(page, event):
    page.evaluate(
        """data => {
            const files = new DataTransfer();
            files.items.add(new File([Uint8Array.from(atob(data), each => each.charCodeAt())], 'a.tif'));
            document.body.dispatchEvent(EVENT);
        }""".replace("EVENT", event),
        base64.b64encode(scan(123)).decode(),
    )
    expect(words(page).first).to_have_accessible_name("width123")


def test_pages_appear_as_they_finish_and_cancelling_keeps_them(page, client):
    upload(page, scan(100, 110, HANGS))
    expect(page.locator("#progress-text")).to_have_text("Read 2 of 3 pages")
    page.click("#next")
    expect(words(page).first).to_have_accessible_name("width110")
    page.click("#cancel")
    expect(page.get_by_role("alert")).to_have_text("Reading was cancelled. Only 2 of 3 pages are here.")
    wait_for_requests(client, 0)
    name, data = download(page, "png")
    assert name == "a.zip" and zipfile.ZipFile(io.BytesIO(data)).namelist() == ["a-0001.png", "a-0002.png"]


def test_what_goes_wrong_is_said_plainly(page):
    alert = page.get_by_role("alert")
    upload(page, b"junk")
    expect(alert).to_contain_text("a.tif: the file is corrupt")
    upload(page, bytes(2 * 10**6))
    expect(alert).to_have_text("The file is over this server's limit of 1 MB.")
    upload(page, scan(BLANK, RAISES))
    expect(alert).to_contain_text("1 page could not be read in full")
    expect(page.locator("#problems")).to_have_text("No text was found on this page.")
    page.click("#next")
    expect(page.locator("#problems")).to_contain_text("This page could not be read in full: reading failed")
    page.context.set_offline(True)
    upload(page, scan())
    expect(alert).to_contain_text("The server cannot be reached")


def test_names_and_words_stay_text(page):
    markup = "<img/src=x/onerror=fault>"
    upload(page, make_pdf(text(markup)), "<b>é.pdf")
    words(page).hover()
    expect(page.locator("#tip strong")).to_have_text(markup)
    expect(page.locator("#result text")).to_have_text(markup)
    expect(page.locator("#file-name")).to_have_text("<b>é.pdf")
    assert download(page, "text")[0].endswith("é.txt") and not page.locator("img[src^=x], header b").count()


def test_the_options_and_the_users_own_ocr_file_are_used(page, write_words):
    page.click("summary")
    page.fill("[name=pages]", "2")
    page.set_input_files("[name=words]", write_words("a.hocr", "first", "<b>secnd</b>"))
    upload(page, scan(100, 100))
    words(page).click()
    page.fill("[name=text]", "second")
    page.click("[data-flag=italic]")
    written = download(page, "hocr")[1]
    assert b"<em>second</em>" in written and b"bbox 20 20 80 40" in written and b"first" not in written


@pytest.mark.parametrize(
    ("typed", "flag", "runs"),
    [
        ("H3O", None, [("H", "normal"), ("3", "sub"), ("O", "normal")]),
        ("H2SO4", None, [("H", "normal"), ("2", "sub"), ("SO4", "normal")]),
        ("H22O", None, [("H", "normal"), ("22", "sub"), ("O", "normal")]),
        ("H2O", "bold", [("H", "normal"), ("2", "sub"), ("O", "normal")]),
        ("water", "bold", [("water", "normal")]),
    ],
)
def test_a_word_with_runs_keeps_them_where_its_letters_stay(page, typed, flag, runs):
    upload(page, make_pdf(text("Pure H", x=20) + text("2", x=56, y=98, size=6) + text("O", x=59.6)))
    page.get_by_role("option", name="H2O").click()
    page.fill("[name=text]", typed)
    if flag:
        page.click(f"[data-flag={flag}]")
    word = json.loads(download(page, "json")[1])["pages"][0]["blocks"][0]["lines"][0]["words"][1]
    parts = word.get("runs", [word])
    assert [(part["text"], part["style"]["script"]) for part in parts] == runs
    assert all(part["style"]["bold"] == bool(flag) for part in parts)


def test_a_corrected_list_number_replaces_the_old_one(page):
    upload(page, make_pdf(text("1. Apples and pears", y=120) + text("2. Plums and quinces", y=106)))
    page.get_by_role("option", name="2.").click()
    page.fill("[name=text]", "7.")
    assert download(page, "text")[1].split() == b"1. Apples and pears 7. Plums and quinces".split()


def test_corrections_are_not_discarded_unasked(page):
    upload(page, scan())
    words(page).first.click()
    page.fill("[name=text]", "mended")
    page.click("#new")  # Playwright says no to the question
    expect(words(page).first).to_have_accessible_name("mended")
    page.click("#undo")
    expect(words(page).first).to_have_accessible_name("width100")


def test_a_locked_pdf_asks_for_its_password(page, shared):
    upload(page, (shared / "formats/awkward/password.pdf").read_bytes())
    for title, password in [("This PDF is locked", "guess"), ("That password is wrong", "openpassword")]:
        page.get_by_role("dialog", name=title).get_by_label("Its password").fill(password)
        page.keyboard.press("Enter")
    expect(words(page).first).to_have_accessible_name("Lorem")
    assert download(page, "png")[1].startswith(b"\x89PNG")


def test_a_server_with_a_key_asks_for_it(browser):
    with serving(api_key=KEY) as client, visit(browser, client) as page:
        upload(page, scan())
        for title, key in [("This server needs a key", "guéss"), ("That key is wrong", KEY)]:
            page.get_by_role("dialog", name=title).locator("input").fill(key)
            page.keyboard.press("Enter")
        expect(words(page)).to_have_count(2)
