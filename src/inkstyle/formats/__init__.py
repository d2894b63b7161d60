"""The output formats, and the calls that choose and run their writers."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path

from inkstyle.document import Document, Struck
from inkstyle.errors import UsageError
from inkstyle.files import Protected, write_atomically
from inkstyle.formats.writing import Options, Result


@dataclass(frozen=True)
class Format:
    """An output format. The module of the same name holds its `write`."""

    suffix: str
    binary: bool = False
    other_suffixes: tuple[str, ...] = ()
    one_page: bool = False
    """Whether a file can hold only one page."""


FORMATS: dict[str, Format] = {
    "json": Format(".json"),
    "markdown": Format(".md", other_suffixes=(".markdown",)),
    "text": Format(".txt"),
    "html": Format(".html", other_suffixes=(".htm",)),
    "docx": Format(".docx", binary=True),
    "hocr": Format(".hocr"),
    "alto": Format(".xml", other_suffixes=(".alto.xml", ".alto")),
    "page": Format(".xml", other_suffixes=(".page.xml",), one_page=True),
    "csv": Format(".csv"),
    "png": Format(".png", binary=True, one_page=True),
}
XML_ROOTS = {"alto": "alto", "PcGts": "page"}


def format_for(path: str | PathLike[str], name: str | None = None, words: bytes | None = None) -> str:
    """`name` if it is given, or else the format that the suffix of `path` stands for. For .xml, that of `words`."""
    if name is not None:
        return _known(name)
    file_name = Path(path).name.lower()
    for candidate, format in FORMATS.items():
        if file_name.endswith(format.other_suffixes) or (format.suffix != ".xml" and file_name.endswith(format.suffix)):
            return candidate
    if not file_name.endswith(".xml"):
        suffixes = ", ".join(dict.fromkeys(format.suffix for format in FORMATS.values()))
        raise UsageError(
            f"{path}: the suffix names no format; use one of {suffixes}, give the format, or end a folder's name in /"
        )
    if words and (root := _xml_root(words)) in XML_ROOTS:
        return XML_ROOTS[root]
    raise UsageError(f"{path}: .xml may be alto or page; give the format, or end the name in .alto.xml or .page.xml")


def page_path(path: Path, number: int) -> Path:
    """The file for one of several pages, in a format that holds one."""
    suffix = ".page.xml" if path.name.endswith(".page.xml") else path.suffix
    return path.with_name(f"{path.name.removesuffix(suffix)}-{number:04}{suffix}")


def check_options(name: str, options: Options) -> None:
    if options.track_changes and name != "docx":
        raise UsageError(f"only docx can track changes, and the format is {name}")
    if options.track_changes and options.struck != "mark":
        raise UsageError(f"tracking changes makes struck text a deletion, so it cannot also {options.struck} it")


def stream(result: Result, name: str, options: Options) -> Iterator[bytes]:
    """The result in the format `name`, piece by piece. Text formats are UTF-8."""
    check_options(_known(name), options)
    if FORMATS[name].one_page and len(result.pages) > 1:
        raise UsageError(f"{name} holds one page, and there are {len(result.pages)}; save them as files")
    writer = import_module(f"{__name__}.{name}")  # on demand, so that only DOCX pays for python-docx
    chunks: Iterator[bytes] = writer.write(result, options)
    return chunks


def render(document: Document, name: str, struck: Struck = "mark", track_changes: bool = False) -> bytes:
    return b"".join(stream(document, name, Options(struck, track_changes)))


def save(
    document: Document,
    path: str | PathLike[str],
    format: str | None = None,
    struck: Struck = "mark",
    track_changes: bool = False,
) -> None:
    """Write the document to `path`, in the format that its suffix names unless `format` is given."""
    name, options = format_for(path, format, document.origin.words), Options(struck, track_changes)
    files = {Path(path): document}
    if FORMATS[name].one_page and len(document.pages) != 1:
        if not document.pages:
            raise UsageError(f"{name} holds one page, and the document has none")
        files = {
            page_path(Path(path), page.number): document.model_copy(update={"pages": [page]}) for page in document.pages
        }
    Protected([document.source, *document.origin.files]).check(files)
    for target, part in files.items():
        write_atomically(target, stream(part, name, options))


def _xml_root(data: bytes) -> str | None:
    from io import BytesIO

    from lxml import etree

    try:
        _, root = next(etree.iterparse(BytesIO(data.lstrip()), ["start"], resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError, StopIteration:
        return None
    return str(root.tag).rpartition("}")[2]


def _known(name: str) -> str:
    if name not in FORMATS:
        raise UsageError(f"unknown format {name!r}; use one of {', '.join(FORMATS)}")
    return name
