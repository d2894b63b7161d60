"""The pages of an image file."""

from contextlib import ExitStack
from typing import BinaryIO

from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from inkstyle.errors import InputError
from inkstyle.pages.limits import check_pages
from inkstyle.pages.page_image import PageImage
from inkstyle.pages.raster import decoding, page_from_image
from inkstyle.pages.source import File, open_binary

FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "JPEG2000", "GIF", "PPM")  # not all: for EPS, Pillow runs a program
PREVIEW_OR_MASK = 0b101  # bits of a TIFF frame's NewSubfileType


class ImagePages:
    """An open image file."""

    def __init__(self, file: File) -> None:
        with ExitStack() as on_failure:
            self._stream = on_failure.enter_context(open_binary(file))
            with decoding():
                self._image = _identify(self._stream)
                self._frames = _page_frames(self._image)
            on_failure.pop_all()
        self.count = len(self._frames)

    def load(self, number: int, dpi: float | None) -> PageImage:
        with decoding():
            self._image.seek(self._frames[number - 1])
        return page_from_image(self._image, number, dpi)

    def close(self) -> None:
        self._image.close()
        self._stream.close()


def _identify(stream: BinaryIO) -> Image.Image:
    try:
        return Image.open(stream, formats=FORMATS)
    except UnidentifiedImageError as error:
        raise InputError(
            "the file is corrupt, or is not a PDF, PNG, JPEG, TIFF, WebP, BMP, JPEG 2000, GIF or PNM"
        ) from error


def _page_frames(image: Image.Image) -> list[int]:
    """Only a TIFF has pages. Further frames of other formats are animation, depth maps or previews."""
    if image.format != "TIFF":
        return [0]
    frames = []
    for index, frame in enumerate(ImageSequence.Iterator(image)):
        check_pages(index + 1)
        if not frame.getexif().get(ExifTags.Base.NewSubfileType, 0) & PREVIEW_OR_MASK:
            frames.append(index)
    return frames or [0]
