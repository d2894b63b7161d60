"""The examples of the README and the docs run as they are written, and their links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pypdfium2 as pdfium
import pytest
import typer
from PIL import Image
from printing import pdf_bytes, prose, render
from toy_data import write_font

import inkstyle
from inkstyle.cli import app, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("src/inkstyle/weights/**/*.md"))]
# These train, serve, or need other people's data. Their own tests run them on toys; here only the call is checked.
ONLY_PARSED = re.compile(r"inkstyle (train|serve)|--(cluster|system|model|ocr-model|characters)|my-hands|shared/|runs/")
IMAGES = "scan.jpg scan.png logo.png heading.png letter.png letter.jpg sign.png pages/1.tif scans/1.png"
PDFS = {"contract.pdf": 5, "book.pdf": 17, "reports/1.pdf": 1}


def blocks(page, *languages):
    return re.findall(rf"```(?:{'|'.join(languages)})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = (line.removeprefix("$ ") for block in blocks(page, "sh", "console") for line in block.splitlines())
    return [re.split(r" [#>] ", line)[0].strip() for line in lines if line.startswith("inkstyle ")]


def is_run(command):
    return not ONLY_PARSED.search(command)


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """All that the examples name."""
    folder = tmp_path_factory.mktemp("docs")
    for name in ("pages", "scans", "reports", "hocr", "alto"):
        (folder / name).mkdir()
    for name in IMAGES.split():
        Image.fromarray(render(prose())).save(folder / name)
    for name, count in PDFS.items():
        book = pdfium.PdfDocument.new()
        book.import_pages(pdfium.PdfDocument(pdf_bytes(prose())), [0] * count)
        book.save(folder / name)
    read = inkstyle.read(folder / "scan.png")
    for name in ("scan.hocr", "hocr/1.hocr", "0017.page.xml"):
        read.save(folder / name)
    read.save(folder / "alto/1.xml", "alto")
    fonts = {"Brand-Regular.otf": "Brand Sans", "webfonts/a.ttf": "Web", "brand/a.ttf": "Brand", "report.pdf": "Report"}
    for name, family in fonts.items():
        write_font(folder / name, family)
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder


@pytest.fixture
def among_them(users_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(users_files, tmp_path / "files"))
    monkeypatch.setenv("INKSTYLE_HOME", str(tmp_path / "home"))


def having(find):
    return pytest.mark.parametrize("page", [page for page in PAGES if find(page)], ids=lambda page: page.name)


@having(lambda page: any(map(is_run, commands(page))))
def test_the_commands_succeed(page, among_them, capfd):
    for command in filter(is_run, commands(page)):
        words = [found for word in shlex.split(command) for found in (Path().glob(word) if "*" in word else [word])]
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, words[1:])))
        assert stop.value.code == 0, (command, capfd.readouterr().err)


@having(commands)
def test_the_other_commands_are_valid_calls(page):
    for command in commands(page):
        words, chosen = shlex.split(command)[1:], typer.main.get_command(app)
        while hasattr(chosen, "commands"):
            chosen = chosen.commands[words.pop(0)]
        assert not chosen.make_context("inkstyle", list(words)).args
        assert all((ROOT / word).exists() for word in words if word.startswith("recipes/"))


@having(lambda page: blocks(page, "python"))
def test_the_python_examples_run(page, among_them):
    for code in blocks(page, "python"):
        names = {"inkstyle": inkstyle}
        exec(code, names)
        assert len(names) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_benchmark_is_there(page):
    text = page.read_text(encoding="utf-8")
    assert all((ROOT / script).exists() for script in re.findall(r"benchmarks/\w+\.py", text))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], anchor
