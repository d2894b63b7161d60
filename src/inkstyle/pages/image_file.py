"""The pages of an image file."""

from contextlib import ExitStack
from typing import BinaryIO

from PIL import ExifTags, Image, TiffImagePlugin, UnidentifiedImageError

from inkstyle.errors import InputError
from inkstyle.pages.limits import check_pages
from inkstyle.pages.page_image import PageImage
from inkstyle.pages.raster import decoding, page_from_image
from inkstyle.pages.source import File, open_binary

FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "JPEG2000", "GIF", "PPM")  # not all: for EPS, Pillow runs a program
HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs", b"mif1", b"msf1")
PREVIEW_OR_MASK = 0b101  # bits of a TIFF frame's NewSubfileType
BIG_TIFF = 43


class ImagePages:
    """An open image file."""

    def __init__(self, file: File) -> None:
        with ExitStack() as on_failure:
            self._stream = on_failure.enter_context(open_binary(file))
            with decoding():
                self._image = _identify(self._stream)
                # Only a TIFF has pages. Further frames of other formats are animation, depth maps or previews.
                self._frames = _tiff_pages(self._stream) if self._image.format == "TIFF" else [self._image.tell()]
            on_failure.pop_all()
        self.count = len(self._frames)

    def load(self, number: int, dpi: float | None) -> PageImage:
        if (frame := self._frames[number - 1]) is None:
            raise InputError("the file is corrupt or truncated here, so this page and any later ones are missing")
        with decoding():
            if frame != self._image.tell():
                self._image.info.pop("icc_profile", None)  # or a page without one would keep that of the page before
                self._image.seek(frame)
        return page_from_image(self._image, number, dpi)

    def close(self) -> None:
        self._image.close()
        self._stream.close()


def is_image(file: File) -> bool:
    """Whether it starts like one."""
    with open_binary(file) as stream:
        head = stream.read(16)
    Image.init()
    return _is_heif(head) or any(accepts and accepts(head) for _, accepts in map(Image.OPEN.__getitem__, FORMATS))


def _is_heif(head: bytes) -> bool:
    return head[4:8] == b"ftyp" and head[8:12] in HEIF_BRANDS


def _identify(stream: BinaryIO) -> Image.Image:
    head = stream.read(12)
    stream.seek(0)
    if _is_heif(head):
        return _open_heif(stream)
    try:
        return Image.open(stream, formats=FORMATS)
    except UnidentifiedImageError as error:
        raise InputError(
            "the file is corrupt, or is not a PDF, PNG, JPEG, TIFF, WebP, BMP, JPEG 2000, HEIC, GIF or PNM"
        ) from error


def _open_heif(stream: BinaryIO) -> Image.Image:
    try:
        from pillow_heif import HeifImageFile  # not registered with Pillow, which would change it for the whole program
    except ImportError as error:
        raise InputError("HEIC needs the `heic` extra; in the checkout, run pip install '.[heic]'") from error
    return HeifImageFile(stream)  # type: ignore[no-untyped-call]


def _tiff_pages(stream: BinaryIO) -> list[int | None]:
    """The frames that are pages, and then None if their chain is broken.

    Only the directories are read: seeking is several times slower, and stops at the first frame that is unsupported.
    """
    stream.seek(0)
    head = stream.read(16)
    directory = TiffImagePlugin.ImageFileDirectory_v2(head if head[2] == BIG_TIFF else head[:8])
    frames: list[int | None] = []
    seen: set[int] = set()
    while (offset := directory.next) and offset not in seen:
        seen.add(offset)
        check_pages(len(seen))
        stream.seek(offset)
        directory.next = -1  # what is left if the directory cannot be read to its end
        directory.load(stream)
        if directory.next in (None, -1):
            return [*frames, None]
        if not directory.get(ExifTags.Base.NewSubfileType, 0) & PREVIEW_OR_MASK:
            frames.append(len(seen) - 1)
    return frames or [0]
