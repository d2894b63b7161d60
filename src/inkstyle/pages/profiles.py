"""Embedded colour profiles. A print-ready CMYK file or a phone's wide-gamut photo has other colours without its own."""

import io
from functools import lru_cache
from itertools import product

import numpy as np
from PIL import Image, ImageCms

INVISIBLE_CHANGE = 3  # of 255


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """`image` is L, RGB or CMYK. A profile that is damaged or for another mode is ignored, as viewers do."""
    transform = _transform(profile, image.mode) if profile else None
    return image.convert("RGB") if transform is None else transform.apply(image)


@lru_cache(maxsize=4)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
    except OSError, ImageCms.PyCMSError:
        return None
    # Most profiles are sRGB by another name, and converting a page takes longer than decoding it.
    samples = np.array(list(product(range(0, 256, 51), repeat=Image.getmodebands(mode))), np.uint8)
    chart = Image.frombytes(mode, (len(samples), 1), samples.tobytes())
    change = np.asarray(transform.apply(chart), int) - np.asarray(chart.convert("RGB"))
    return transform if np.abs(change).max() > INVISIBLE_CHANGE else None
