"""Read how text looks: the font, size, colour and emphasis of every word in a scan."""

from importlib import import_module
from typing import TYPE_CHECKING

from inkstyle.errors import InkstyleError, InputError, OutputError, PageWarning, SetupError, UsageError

if TYPE_CHECKING:
    from inkstyle.document import Block, Document, Line, Page, Run, Style, Word
    from inkstyle.identify import FontResult, identify_font
    from inkstyle.reader import Reader, read

    __version__: str

__all__ = [
    "Block",
    "Document",
    "FontResult",
    "InkstyleError",
    "InputError",
    "Line",
    "OutputError",
    "Page",
    "PageWarning",
    "Reader",
    "Run",
    "SetupError",
    "Style",
    "UsageError",
    "Word",
    "__version__",
    "identify_font",
    "read",
]


def __getattr__(name: str) -> object:
    """Import on first use, so that `--help` does not wait for numpy and training does not need pydantic."""
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in ("Reader", "read"):
        return getattr(import_module("inkstyle.reader"), name)
    if name in ("FontResult", "identify_font"):
        return getattr(import_module("inkstyle.identify"), name)
    if name == "formats":
        return import_module("inkstyle.formats")
    if name in __all__:
        return getattr(import_module("inkstyle.document"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
