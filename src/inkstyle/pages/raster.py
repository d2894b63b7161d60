"""PIL images and arrays of any mode and depth, as 8-bit RGB pages with square pixels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageMode, ImageOps

from inkstyle.errors import InputError
from inkstyle.pages.limits import MAX_PIXELS, check_pixels
from inkstyle.pages.page_image import PageImage
from inkstyle.pages.profiles import to_srgb
from inkstyle.pages.resolution import MAX_DPI, UNKNOWN_DPI, believable_dpi

QUARTER_TURNS = (5, 6, 7, 8)  # values of the EXIF orientation


class PageInMemory:
    """A PIL image or an array, opened like a file of one page."""

    count = 1

    def __init__(self, source: Image.Image | NDArray[Any]) -> None:
        self._source = source

    def load(self, number: int, dpi: float | None) -> PageImage:
        if isinstance(self._source, np.ndarray):
            return _page_from_array(self._source, dpi)
        return page_from_image(self._source, number, dpi)

    def close(self) -> None:
        """The image stays its owner's."""


def page_from_image(image: Image.Image, number: int, dpi: float | None) -> PageImage:
    """The current frame of `image`. `dpi` replaces the resolution that it states."""
    check_pixels(*image.size)
    with decoding():
        across, down = _stated_resolution(image)  # first, because loading a TIFF removes its orientation
        negative = _is_deep_negative(image)
        image = _to_rgb(ImageOps.exif_transpose(image), negative)
    pixel_aspect = across / down if abs(across / down - 1) > 0.01 else 1.0
    if pixel_aspect != 1:
        size = round(image.width * max(1 / pixel_aspect, 1)), round(image.height * max(pixel_aspect, 1))
        check_pixels(*size)
        image = image.resize(size, Image.Resampling.BICUBIC)
    return PageImage(number, np.array(image), dpi or believable_dpi(max(across, down), *image.size), pixel_aspect)


def _page_from_array(array: NDArray[Any], dpi: float | None) -> PageImage:
    """Grey, grey and alpha, RGB or RGBA pixels, with the channels last."""
    if array.ndim not in (2, 3) or (array.ndim == 3 and not 1 <= array.shape[2] <= 4):
        raise InputError(f"the shape must be height x width, with up to 4 channels after them, not {array.shape}")
    if array.dtype.kind not in "buif":
        raise InputError(f"pixels must be numbers, not {array.dtype}")
    check_pixels(array.shape[1], array.shape[0])
    samples = _to_eight_bits(array[..., 0] if array.shape[2:] == (1,) else array)
    return page_from_image(Image.fromarray(samples), 1, dpi)


@contextmanager
def decoding() -> Iterator[None]:
    """Turn a decoder's failure into an InputError. Pillow's plugins raise many unrelated types on a damaged file."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"more pixels than the limit of {MAX_PIXELS:,}; use a lower resolution") from error
    except Exception as error:
        raise InputError(f"the image is corrupt or truncated ({error})") from error


def _stated_resolution(image: Image.Image) -> tuple[float, float]:
    """Dots an inch across and down the upright image."""
    across, down = map(float, image.info.get("dpi", (0, 0)))
    exif = image.getexif()
    # Cameras state 180, 300 or 350 dpi whatever the distance. Archives that shoot to scale keep TIFFs.
    from_camera = image.format in ("JPEG", "MPO") and ExifTags.Base.FNumber in exif.get_ifd(ExifTags.IFD.Exif)
    # For such a TIFF page, Pillow keeps the resolution of the page before.
    unitless = image.format == "TIFF" and exif.get(ExifTags.Base.ResolutionUnit) == 1
    if from_camera or unitless or not all(UNKNOWN_DPI / 2 < value <= MAX_DPI for value in (across, down)):
        return UNKNOWN_DPI, UNKNOWN_DPI
    return (down, across) if exif.get(ExifTags.Base.Orientation) in QUARTER_TURNS else (across, down)


def _is_deep_negative(image: Image.Image) -> bool:
    """Whether it is a TIFF in which 0 is white, and which Pillow does not invert: it does so only up to 8 bits."""
    deep = image.format == "TIFF" and image.mode.startswith(("I", "F"))
    return deep and image.getexif().get(ExifTags.Base.PhotometricInterpretation) == 0


def _to_rgb(image: Image.Image, negative: bool) -> Image.Image:
    profile = image.info.get("icc_profile")
    mode = "CMYK" if image.mode == "CMYK" else "L" if ImageMode.getmode(image.mode).basemode == "L" else "RGB"
    if image.mode.startswith(("I", "F")):  # `convert` would clip these at 255
        image = Image.fromarray(_to_eight_bits(np.asarray(image)))
    if negative:
        image = ImageOps.invert(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return to_srgb(image if image.mode == mode else image.convert(mode), profile)


def _to_eight_bits(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """The type does not tell the range: 12-bit scans come as 16-bit, and floats end at 1 or at 255."""
    if samples.dtype == np.uint8:
        return samples
    values = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0)
    brightest = float(values.max())
    # The margin is for the overshoot that resizing leaves in floats.
    white = next((white for white in (1, 255, 4095, 65535) if brightest <= 1.2 * white), brightest)
    eight_bits: NDArray[np.uint8] = (values * (255 / white)).round().clip(0, 255).astype(np.uint8)
    return eight_bits
