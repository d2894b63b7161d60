"""Fixtures that several test modules use."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import pytest
from PIL import Image

from inkstyle.document import Block, Line, Page, Style, Word
from inkstyle.pages import PageImage

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before any test module loads onnxruntime

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared() -> Path:
    """Other people's data, which may lie beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the data folder ../shared, which is not part of the project")
    return SHARED


class FakeEngine:
    """Keeps given words. Otherwise it finds two: the page's width, and a struck "repealed"."""

    def __init__(self) -> None:
        self.models: list[Path | None] = []
        self.on_page: Callable[[PageImage], object] = lambda image: None

    def load(self, model: Path | None = None) -> "FakeEngine":
        self.models.append(model)
        return self

    def read_page(self, image: PageImage, given: list[Line] | None) -> Page:
        self.on_page(image)
        words = [
            Word(text=f"width{image.width}", box=(0, 0, 9, 9)),
            Word(text="repealed", box=(10, 0, 19, 9), style=Style(strike=True)),
        ]
        lines = [Line(words=words)] if given is None else given
        blocks = [Block(lines=lines)] if lines else []
        return Page(number=image.number, width=image.width, height=image.height, dpi=image.dpi or 100, blocks=blocks)


@pytest.fixture
def fake_engine(monkeypatch: pytest.MonkeyPatch) -> FakeEngine:
    """Stands in for the engine of every Reader, the default one included."""
    from inkstyle import reader

    engine = FakeEngine()
    monkeypatch.setattr(reader, "Engine", engine.load)
    monkeypatch.setattr(reader, "_default_reader", cache(reader.Reader))
    return engine


@pytest.fixture
def write_scan(tmp_path: Path) -> Callable[..., Path]:
    """Writes a blank image with one page, 50 pixels high, for each width."""

    def write(name: str, *widths: int) -> Path:
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        first, *others = (Image.new("L", (width, 50), 255) for width in widths or [100])
        first.save(path, **({"save_all": True, "append_images": others} if others else {}))
        return path

    return write


@pytest.fixture
def write_words(tmp_path: Path) -> Callable[..., Path]:
    """Writes hOCR with one page of 200 x 100 pixels for each word."""

    def write(name: str, *words: str) -> Path:
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        page = (
            '<div class="ocr_page" title="bbox 0 0 200 100"><span class="ocr_line">'
            '<span class="ocrx_word" title="bbox 20 20 80 40">{}</span></span></div>'
        )
        path.write_text(f"<html><body>{''.join(map(page.format, words))}</body></html>", encoding="utf-8")
        return path

    return write
