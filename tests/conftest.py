"""Fixtures that several test modules use."""

import os
import signal
from collections.abc import Callable
from functools import cache
from pathlib import Path

import pytest
from fakes import COMMAND, FakeEngine, Log
from PIL import Image

import inkstyle
from inkstyle.batch.stream import InProcess
from inkstyle.batch.tasks import PageReader
from inkstyle.cli import main

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before any test module loads onnxruntime

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared() -> Path:
    """Other people's data, which may lie beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the data folder ../shared, which is not part of the project")
    return SHARED


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("INKSTYLE_HOME", str(tmp_path_factory.getbasetemp() / "home"))


@pytest.fixture
def fake_engine(monkeypatch: pytest.MonkeyPatch) -> FakeEngine:
    """Stands in for the engine of every Reader, the default one included. Workers get one of their own."""
    engine = FakeEngine()
    monkeypatch.setattr("inkstyle.engine.Engine", engine.load)
    monkeypatch.setattr("inkstyle.batch.workers.COMMAND", COMMAND)
    monkeypatch.setattr("inkstyle.reader._default_reader", cache(inkstyle.Reader))
    return engine


@pytest.fixture
def engine_log(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Log:
    log = Log(tmp_path_factory.mktemp("log") / "pages")
    monkeypatch.setenv("FAKE_LOG", str(log.path))
    return log


class _WorkersInProcess(InProcess):
    def __init__(self, jobs: int) -> None:
        super().__init__(reader := PageReader())
        self.jobs, self.close, self.start = jobs, reader.close, lambda count: None


@pytest.fixture
def read_command(fake_engine, tmp_path, monkeypatch, capsys) -> Callable[[str], tuple[int, str, str]]:
    """Runs `inkstyle read` in the test's folder and process. Returns the exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("inkstyle.batch.workers.Workers", _WorkersInProcess)

    def run(arguments: str) -> tuple[int, str, str]:
        with pytest.raises(SystemExit) as stop:
            main(["read", *arguments.split()])
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def write_scan(tmp_path: Path) -> Callable[..., Path]:
    """Writes a blank image with one page, 50 pixels high, for each width."""

    def write(name: str, *widths: int) -> Path:
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        first, *others = (Image.new("L", (width, 50), 255) for width in widths or [100])
        first.save(path, **({"save_all": True, "append_images": others} if others else {}))
        return path

    return write


@pytest.fixture
def write_words(tmp_path: Path) -> Callable[..., Path]:
    """Writes hOCR with one page of 200 x 100 pixels for each word."""

    def write(name: str, *words: str) -> Path:
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        page = (
            '<div class="ocr_page" title="bbox 0 0 200 100"><span class="ocr_line">'
            '<span class="ocrx_word" title="bbox 20 20 80 40">{}</span></span></div>'
        )
        path.write_text(f"<html><body>{''.join(map(page.format, words))}</body></html>", encoding="utf-8")
        return path

    return write


def pytest_configure():
    """A shell starts a background job with SIGINT ignored, and the programs that tests interrupt would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def toy_pool_folder(tmp_path_factory):
    from toy_data import write_fonts
    from toy_training import inkstyle, write_recipe

    folder = tmp_path_factory.mktemp("toy-pool")
    write_fonts(folder / "fonts")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        write_recipe(folder)
        assert inkstyle("train synth toy.toml --jobs 1") == 0
    return folder


@pytest.fixture
def toy_recipe(toy_pool_folder, tmp_path, monkeypatch):
    """Works in a new folder, where it is also toy.toml."""
    from toy_training import write_recipe

    from inkstyle.training.recipe import load_recipe

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    write_recipe(toy_pool_folder)
    return load_recipe(tmp_path / "toy.toml")
