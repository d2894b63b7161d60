"""What a document was read from, for the formats that need more than the result."""

from dataclasses import dataclass, field
from os import PathLike, fsdecode
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inkstyle.pages import Source


@dataclass(frozen=True)
class Origin:
    """It is not saved, and has no bearing on whether two documents are equal."""

    source: Source | None = field(default=None, compare=False, repr=False)
    dpi: float | None = field(default=None, compare=False)
    password: str | None = field(default=None, compare=False, repr=False)
    words: bytes | None = field(default=None, compare=False, repr=False)
    """The user's OCR file, whose markup is kept when the same format is written."""
    words_path: Path | None = field(default=None, compare=False, repr=False)

    @property
    def files(self) -> list[Path]:
        """Those that saving the document must not replace. A PIL image knows the file that it came from."""
        source = self.source if isinstance(self.source, str | PathLike) else getattr(self.source, "filename", None)
        return [Path(fsdecode(path)) for path in (source, self.words_path) if path]
