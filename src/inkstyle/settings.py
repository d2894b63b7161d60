"""The choices that decide which models an engine loads."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

SHIPPED_HANDWRITING = Path(__file__).with_name("weights") / "handwriting"
HANDWRITING_FILE = "handwriting.onnx"  # it marks the folder of a handwriting model


def user_fonts() -> Path:
    """The catalogue of the fonts that the user has added, which may not exist."""
    return (
        Path(os.environ.get("INKSTYLE_HOME") or user_data_path("inkstyle", appauthor=False)).absolute() / "fonts.sqlite"
    )


@dataclass(frozen=True)
class Settings:
    model: Path | None = None
    """The folder of an exported model, in place of the shipped one."""
    ocr_model: Path | None = None
    """A PaddleOCR recogniser as ONNX, in place of RapidOCR's."""
    fonts: Path | None = None
    """A folder of font files; only these are named."""
    characters: Path | None = None
    """A character detector as ONNX, which then gives each character its font and flags."""
    handwriting: Path | None = None
    """The folder of a model with which to read handwritten lines."""
    threads: int = 1
    """That one page may use."""
    added_fonts: Path | None = field(default_factory=user_fonts)

    @property
    def files(self) -> dict[str, Path]:
        """What decides the results besides the code, by field."""
        added = self.added_fonts if self.added_fonts and self.added_fonts.exists() else None
        paths = {"model": self.model, "ocr_model": self.ocr_model, "fonts": self.fonts, "added_fonts": added}
        paths |= {"characters": self.characters, "handwriting": self.handwriting}
        return {name: path for name, path in paths.items() if path}
