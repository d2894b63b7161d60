"""The choices that decide which models an engine loads."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    model: Path | None = None
    """The folder of an exported model, in place of the shipped one."""
    ocr_model: Path | None = None
    """A PaddleOCR recogniser as ONNX, in place of RapidOCR's."""
    fonts: Path | None = None
    """A folder of font files; only these are named."""
    threads: int = 1
    """That one page may use."""
