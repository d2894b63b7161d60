"""Servers on a free loopback port, and a browser, for the tests of the service."""

import io
import json
import shutil
import threading
from contextlib import closing, contextmanager

import httpx
import pytest
from fakes import COMMAND, wait_until
from PIL import Image

from inkstyle.service.config import STATIC, Config
from inkstyle.service.job import Jobs
from inkstyle.service.server import Server, address_of, listen

EXAMPLE = STATIC / "example.jpg"
KEY = "a-key-for-the-tests-only"


@contextmanager
def serving(fake=True, **config):
    """A client of a server in this process. Its workers are real, and have the fake engine unless told otherwise."""
    with pytest.MonkeyPatch.context() as patch, closing(Jobs(Config(**config))) as jobs:
        if fake:
            patch.setattr("inkstyle.batch.workers.COMMAND", COMMAND)
        server, listener = Server(jobs), listen("127.0.0.1", 0)
        thread = threading.Thread(target=server.run, args=[[listener]])
        with httpx.Client(base_url=address_of(listener), timeout=90, trust_env=False) as client:
            thread.start()
            try:
                yield client
            finally:
                server.should_exit = True
                thread.join()


def scan(*widths):
    """A TIFF with a page of each width, which tells the fake engine what to do."""
    first, *others = (Image.new("L", (width, 50), 255) for width in widths or [100])
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    return file.getvalue()


def form(**fields):
    """Bytes, and pairs of a name and bytes, are files."""
    files = {name: value for name, value in fields.items() if isinstance(value, bytes | tuple)}
    named = {name: ("a.tif", value) if isinstance(value, bytes) else value for name, value in files.items()}
    return {"files": named, "data": {name: value for name, value in fields.items() if name not in files}}


def post(client, path="read", headers=None, **fields):
    return client.post(f"/v1/{path}", headers=headers, **form(**fields))


def refusal(response):
    return response.status_code, response.json()["detail"]


def events(response):
    return [json.loads(line) for line in response.content.splitlines()]


def wait_for_requests(client, count):
    wait_until(lambda: client.get("/healthz").json()["requests"] == count)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@contextmanager
def visit(browser, client, **device):
    """The page, which must raise no error, break no rule of its own policy, and ask nothing of another server."""
    address, faults = str(client.base_url), []
    with browser.new_context(**{"viewport": {"width": 1360, "height": 800}} | device) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(address) or faults.append(sent.url))
        page.goto(address)
        yield page
    assert not faults


def upload(page, data, name="a.tif"):
    page.set_input_files("#file", {"name": name, "mimeType": "application/octet-stream", "buffer": data})


def download(page, format, struck=None):
    """The name and the bytes of what the Download dialog saves."""
    page.click("#download")
    page.check(f"[name=format][value={format}]")
    if struck:
        page.select_option("[name=struck]", struck)
    with page.expect_download() as started:
        page.click("#save")
    return started.value.suggested_filename, started.value.path().read_bytes()
