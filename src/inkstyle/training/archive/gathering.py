"""Finding the transcribed and the untranscribed lines in a user's files, as their tools export them."""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from io import BytesIO
from pathlib import Path, PurePosixPath

import pyarrow
from pyarrow import parquet
from rapidfuzz import fuzz

from inkstyle.errors import InputError
from inkstyle.formats.markup import decode, parse_markup
from inkstyle.formats.pieces import GivenPage
from inkstyle.given.load import checked
from inkstyle.lines.strips import Pixels, to_grey
from inkstyle.models import Models
from inkstyle.pages import SUFFIXES, PageImage, naming, open_pages
from inkstyle.pages.limits import check_bytes
from inkstyle.settings import Settings
from inkstyle.training.archive.cutting import found_lines, outlined_lines
from inkstyle.training.cmtco.samples import Sample, framed, parquet_samples

File = Path | zipfile.Path
_PAIRED = ".gt.txt"
_LARGEST_FILE = 2**30
_SAME_TEXT = 80  # of 100


@dataclass
class Gathered:
    """Lines are framed as they come, which makes them small."""

    pages: list[list[Sample]] = field(default_factory=list)
    """The transcribed lines of each page. A line that comes alone is a page."""
    set_aside: list[Sample] = field(default_factory=list)
    """The validation rows of a Parquet file."""
    untranscribed: list[Pixels] = field(default_factory=list)
    unusable: int = 0

    def leave_out(self, lines: Sequence[Sample]) -> None:
        """Those with the same pixels, as when `lines` come from a folder inside an input."""
        known = {pixels.tobytes() for pixels, _ in lines}
        pages = ([line for line in page if line[0].tobytes() not in known] for page in self.pages)
        self.pages = list(filter(None, pages))
        self.untranscribed = [pixels for pixels in self.untranscribed if pixels.tobytes() not in known]

    def add(self, lines: Sequence[Sample]) -> None:
        small = framed(lines)
        self.untranscribed += [pixels for pixels, text in small if not text.strip()]
        if transcribed := [line for line in small if line[1].strip()]:
            self.pages.append(transcribed)


def _bytes_of(file: File) -> bytes:
    try:
        size = file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size
        check_bytes(size or 1, _LARGEST_FILE)
        return file.read_bytes()
    except (OSError, zipfile.BadZipFile, RuntimeError) as error:  # the last is for a password
        raise InputError(f"cannot be read: {error}") from error


def _files(path: Path) -> Iterator[tuple[str, File]]:
    """Each with a name whose parts are its folders. Hidden ones are left out."""
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if not file.is_file() or any(part[0] == "." for part in file.relative_to(path).parts):
            continue
        name = file.resolve().parent.as_posix() + f"/{file.name}"
        if file.suffix.lower() != ".zip":
            yield name, file
            continue
        try:
            archive = zipfile.ZipFile(file)
        except (OSError, zipfile.BadZipFile) as error:
            raise InputError(f"{file}: not a zip file, or a damaged one") from error
        members = (member for member in sorted(archive.namelist()) if not re.search(r"(^|/)\.|/$", member))
        yield from ((f"{name}/{member}", zipfile.Path(archive, member)) for member in members)


class _Images:
    def __init__(self, files: dict[str, File]) -> None:
        self.files = {name: file for name, file in files.items() if PurePosixPath(name).suffix.lower() in SUFFIXES}
        self._by_stem = defaultdict(list)
        for name in self.files:
            self._by_stem[PurePosixPath(name).name.split(".")[0]].append(name)

    def belonging_to(self, name: str, *stems: str) -> str:
        """The nearest with one of `stems`, and any suffixes. Transkribus puts images a folder above the XML."""
        for stem in stems:
            nearness = {
                each: (len(posixpath.commonpath([folder, name])), folder == posixpath.dirname(name))
                for each in self._by_stem[stem.split(".")[0]]
                if f"{PurePosixPath(each).name}.".startswith(f"{stem}.") and (folder := posixpath.dirname(each))
            }
            nearest = [each for each in nearness if nearness[each] == max(nearness.values())]
            if len(set(map(posixpath.dirname, nearest))) > 1:
                raise InputError(f"its image could be {nearest[0]} or {nearest[-1]}")
            if nearest:
                return min(nearest, key=len)
        raise InputError(f"its image, {stems[0]}, is not among the inputs")

    def pages(self, name: str) -> Iterator[PageImage]:
        with naming(name):
            data = _bytes_of(self.files[name])
            try:
                yield from open_pages(data)
            except InputError as error:
                raise InputError(str(error).partition(": ")[2]) from error  # bytes have no name of use


def _transcription(file: File) -> tuple[list[str], list[GivenPage]]:
    """The name of its image if it states one, and its pages. Other XML, such as METS, has none."""
    root = parse_markup(decode(_bytes_of(file)))
    readers = (import_module(f"inkstyle.formats.{name}.read") for name in ("alto", "page"))
    pages = [checked(reader.read_page(page)) for reader in readers for page in reader.pages_in(root)]
    stated = root.xpath(
        "*[local-name()='Page']/@imageFilename | *[local-name()='Description']//*[local-name()='fileName']/text()"
    )
    return [re.split(r"[/\\]", str(each).strip())[-1] for each in stated], pages  # type: ignore[union-attr]


def _add_parquet(gathered: Gathered, name: str, file: File) -> None:
    """With a column `split`, only the rows for training and validation."""
    with naming(name):
        data = _bytes_of(file)
        try:
            is_split = "split" in parquet.read_schema(BytesIO(data)).names
        except pyarrow.ArrowException as error:
            raise InputError(f"not a Parquet file ({error})") from error
    for sample in parquet_samples(BytesIO(data), name, {"split": "train"} if is_split else {}):
        gathered.add([sample])
    for split in ("val", "validation") if is_split else ():
        held_out = parquet_samples(BytesIO(data), name, {"split": split})
        gathered.set_aside += framed(line for line in held_out if line[1].strip())


def _claim(used: dict[str, tuple[str, str]], image: str, name: str, text: str) -> bool:
    """Whether this is the image's first transcription. Transkribus can export a page in both formats."""
    first_name, first_text = used.setdefault(image, (name, text))
    if fuzz.token_sort_ratio(text, first_text) < _SAME_TEXT:
        raise InputError(f"{first_name} has another text for {image}; one of the two may lack its own image")
    return first_name == name


def gather(paths: Sequence[Path]) -> Gathered:
    files = {name: file for path in paths for name, file in _files(path)}
    gathered, images = Gathered(), _Images(files)
    used: dict[str, tuple[str, str]] = {}  # for each image, the name and the text of its transcription
    for name, file in files.items():
        if name.lower().endswith(".parquet"):
            _add_parquet(gathered, name, file)
        elif name.lower().endswith(_PAIRED):
            with naming(name):
                text = decode(_bytes_of(file))
                if len(text.strip().splitlines()) > 1:
                    raise InputError(f"it has several lines, and a {_PAIRED} file is for the image of one line")
                image = images.belonging_to(name, PurePosixPath(name).name[: -len(_PAIRED)])
                if not _claim(used, image, name, text):
                    continue
            gathered.add([(to_grey(next(images.pages(image)).pixels), text)])
        elif name.lower().endswith(".xml"):
            with naming(name):
                stated, pages = _transcription(file)
                stem = re.sub(r"(?i)(\.alto|\.page)?\.xml$", "", PurePosixPath(name).name)
                if not any(page.lines for page in pages):
                    continue
                text = " ".join(piece.text for page in pages for line in page.lines for piece in line)
                if not _claim(used, image := images.belonging_to(name, *stated, stem), name, text):
                    continue
            for picture, page in zip(images.pages(image), pages, strict=False):
                with naming(name):
                    lines = list(outlined_lines(picture, page))
                gathered.add([line for line in lines if line])
                gathered.unusable += lines.count(None)
    models = Models(Settings())
    for picture in (picture for name in images.files if name not in used for picture in images.pages(name)):
        gathered.add([(pixels, "") for pixels in found_lines(picture, models)])
    return gathered
