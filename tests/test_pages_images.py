import io
import struct
import sys
import zlib
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from inkstyle.errors import InputError, UsageError
from inkstyle.pages import limits, open_pages
from inkstyle.pages.resolution import believable_dpi


def encode(image, format, **options):
    stream = io.BytesIO()
    image.save(stream, format, **options)
    return stream.getvalue()


def only_page(source, dpi=None):
    (page,) = open_pages(source, dpi)
    return page


def count_pages(source):
    return len(list(open_pages(source)))


def marked(mode="RGB"):
    """White, 64 x 32, with a black top left corner."""
    image = Image.new("RGB", (64, 32), "white")
    image.paste("black", (0, 0, 16, 16))
    return image.convert(mode)


def noise():
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8))


@pytest.mark.parametrize(
    ("format", "mode"),
    [
        *[("PNG", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")],
        *[("TIFF", mode) for mode in ("1", "CMYK", "LAB", "F")],
        *[(format, "RGB") for format in ("JPEG", "WEBP", "BMP", "JPEG2000", "GIF", "PPM")],
        ("JPEG", "CMYK"),
    ],
)
def test_content_decides_the_type_and_every_mode_becomes_rgb(tmp_path, format, mode):
    path = tmp_path / "misnamed.pdf"
    path.write_bytes(encode(marked(mode), format))
    page = only_page(path)
    assert (page.number, page.pixels.shape, page.pixels.dtype) == (1, (32, 64, 3), np.uint8)
    assert page.pixels[4, 4].max() < 10 and page.pixels[28, 60].min() > 245


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_sixteen_bits_are_scaled_not_clipped(format):
    image = Image.fromarray(np.array([[20 * 257, 220 * 257]], np.uint16))
    assert only_page(encode(image, format)).pixels[0, :, 0].tolist() == [20, 220]


def test_transparency_shows_white():
    text_in_alpha = Image.fromarray(np.array([[[0, 0, 0, 255], [0, 0, 0, 0]]], np.uint8))
    assert only_page(text_in_alpha).pixels[0, :, 0].tolist() == [0, 255]
    black_is_clear = encode(marked("L"), "PNG", transparency=0)
    assert only_page(black_is_clear).pixels.min() == 255


@pytest.mark.parametrize("format", ["JPEG", "TIFF", "PNG", "WEBP"])
def test_exif_orientation_is_applied_once(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    page = only_page(encode(marked(), format, exif=exif))
    assert (page.width, page.height) == (32, 64)
    assert page.pixels[4, 28].max() < 10


@pytest.mark.parametrize(
    "array",
    [
        np.array([[False, True]]),
        np.array([[0.0, 1.0]]),
        np.array([[0.0, 255.0]]),
        np.array([[0, 255]]),
        np.array([[[0], [4095]]], np.uint16),
        np.array([[[0] * 3, [65535] * 3]], np.uint16),
    ],
)
def test_arrays_of_any_depth(array):
    assert only_page(array).pixels.tolist() == [[[0] * 3, [255] * 3]]


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((3, 40, 40)), np.zeros((0, 4)), np.array([["a"]])])
def test_arrays_that_are_no_image(array):
    with pytest.raises(InputError, match="<ndarray>: "):
        only_page(array)


@pytest.mark.parametrize(
    ("stated", "size", "believed"),
    [
        (299.9994, (2550, 3300), 300),
        (72.009, (600, 800), None),
        (1, (600, 800), None),
        (65535, (600, 800), None),
        (float("nan"), (600, 800), None),
        (95.9866, (1920, 1080), 96),
        (96, (816, 1056), 96),
        (96, (1280, 9000), 96),
        (96, (4032, 3024), None),
        (96, (1700, 2200), None),
    ],
)
def test_false_defaults_are_not_believed(stated, size, believed):
    assert believable_dpi(stated, *size) == believed


def test_resolution_comes_from_the_file_unless_given():
    assert only_page(encode(marked(), "JPEG")).dpi is None
    assert only_page(encode(marked(), "PNG", dpi=(300, 300))).dpi == 300
    assert only_page(encode(marked(), "PNG", dpi=(300, 300)), dpi=72).dpi == 72


def test_a_cameras_resolution_is_not_believed():
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FNumber] = 2.8
    assert only_page(encode(marked(), "JPEG", dpi=(300, 300), exif=exif)).dpi is None


@pytest.mark.parametrize("dpi", [0, -300, float("nan"), 1e9])
def test_impossible_dpi_is_a_wrong_call(dpi):
    with pytest.raises(UsageError, match="dpi"):
        only_page(marked(), dpi)


@pytest.mark.parametrize("orientation", [1, 6])
def test_fax_pixels_are_made_square(orientation):
    page = only_page(encode(marked("1"), "TIFF", dpi=(200, 100), tiffinfo={ExifTags.Base.Orientation: orientation}))
    assert (page.width, page.height, page.dpi) == (64, 64, 200)


def test_tiff_pages_keep_their_own_size_and_resolution_and_previews_are_skipped():
    preview, second, third = Image.new("L", (8, 8)), Image.new("L", (30, 20)), Image.new("L", (10, 20))
    preview.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 1}}
    second.encoderinfo = {"dpi": (150, 150)}
    third.encoderinfo = {"dpi": None, "resolution": 150, "resolution_unit": 1}
    data = encode(marked(), "TIFF", dpi=(300, 300), save_all=True, append_images=[preview, second, third])
    assert count_pages(data) == 3
    assert [(p.number, p.width, p.dpi) for p in open_pages(data)] == [(1, 64, 300), (2, 30, 150), (3, 10, None)]


def test_frames_of_an_animation_are_not_pages():
    assert count_pages(encode(marked(), "WEBP", save_all=True, append_images=[noise().resize((64, 32))])) == 1


def test_pages_are_decoded_one_at_a_time():
    pages = open_pages(encode(noise(), "TIFF", save_all=True, append_images=[noise()])[:-5000])
    assert next(pages).number == 1
    with pytest.raises(InputError, match="page 2: the image is corrupt or truncated"):
        next(pages)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "JPEG2000"])
def test_truncated_images(format):
    data = encode(noise(), format)
    with pytest.raises(InputError, match="corrupt"):
        only_page(data[: len(data) // 2])


@pytest.mark.parametrize(("content", "cause"), [(None, "no such file"), (b"", "empty"), (b"plain text", "not a PDF")])
def test_errors_name_the_file_once_and_the_cause(tmp_path, content, cause):
    path = tmp_path / "scan.png"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=cause) as caught:
        only_page(path)
    assert str(caught.value).count("scan.png") == 1


def test_a_folder_is_not_an_input(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        only_page(tmp_path)


def heic(image, **options):
    stream = io.BytesIO()
    pytest.importorskip("pillow_heif").from_pillow(image).save(stream, **options)
    return stream.getvalue()


def test_heic_is_turned_once_and_names_its_extra_when_that_is_missing(monkeypatch):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    data = heic(marked(), exif=exif.tobytes())
    page = only_page(data)
    assert (page.width, page.height) == (32, 64) and page.pixels[4, 28].max() < 10
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match=r"pip install .\.\[heic\]"):
        only_page(data)


def test_a_colour_profile_is_applied_to_its_own_page_unless_it_is_damaged():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    first, *others = pages = [Image.new("RGB", (8, 8), (200, 0, 0)) for _ in range(4)]
    for page, profile in zip(pages, [swapped, None, srgb, b"damaged"], strict=True):
        page.info["icc_profile"] = profile
    data = encode(first, "TIFF", save_all=True, append_images=others)
    assert [page.pixels[0, 0].tolist() for page in open_pages(data)] == [[0, 0, 200], *[[200, 0, 0]] * 3]


def test_a_deep_tiff_in_which_zero_is_white():
    data = encode(Image.fromarray(np.array([[0, 65535]], np.uint16)), "TIFF")
    black_is_zero = struct.pack("<HHIH", ExifTags.Base.PhotometricInterpretation, 3, 1, 1)
    data = data.replace(black_is_zero, black_is_zero[:-2] + bytes(2))
    assert only_page(data).pixels[0, :, 0].tolist() == [255, 0]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("options", [{}, {"compression": "group4"}, {"big_tiff": True}])
def test_a_truncated_tiff_keeps_its_first_pages_and_says_that_more_are_missing(options):
    data = encode(noise().convert("1"), "TIFF", save_all=True, append_images=[noise().convert("1")] * 3, **options)
    assert count_pages(data) == 4
    pages = open_pages(data[: len(data) * 5 // 8])
    assert [next(pages).number, next(pages).number] == [1, 2]
    with pytest.raises(InputError, match=r"page 3: .*truncated"):
        next(pages)


@cache
def sample(format):
    image = noise().resize((48, 32))
    if format == "HEIC":
        return heic(image)
    several = {"save_all": True, "append_images": [image]} if format in ("TIFF", "PDF") else {}
    return encode(image, format, dpi=(200, 200), **several)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "JPEG2000", "GIF", "PPM", "HEIC", "PDF"])
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(random=st.randoms(use_true_random=True), cut=st.booleans())
def test_a_damaged_file_gives_pages_or_an_input_error(format, random, cut):
    data = bytearray(sample(format))
    if cut:
        del data[random.randrange(len(data)) :]
    else:
        for _ in range(random.randint(1, 6)):
            data[random.randrange(random.choice([200, len(data)]))] = random.randrange(256)
    with suppress(InputError):
        assert all(page.pixels.dtype == np.uint8 and page.pixels.shape[2] == 3 for page in open_pages(bytes(data)))


@pytest.mark.parametrize("side", [9300, 100_000])
def test_the_pixel_limit_is_checked_from_the_header(side):
    data = bytearray(encode(marked(), "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match="limit of 85,000,000"):
        only_page(bytes(data))


def test_page_and_byte_limits(monkeypatch, write_scan):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    for name in ("three.tif", "three.pdf"):
        with pytest.raises(InputError, match="more pages than the limit of 2"):
            count_pages(write_scan(name, 10, 10, 10))
    with pytest.raises(InputError, match="11 bytes is over the limit of 10"):
        limits.check_bytes(11, 10)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ccitt.pdf", [(2550, 3300, 300)]),
        ("cmyk.jpg", [(640, 682, 200)]),
        ("exif-rotated.jpg", [(1224, 1632, None)]),
        ("four-orientations.pdf", [(2550, 3300, 300), (3300, 2550, 300)] * 2),
        ("grey16.png", [(640, 480, None)]),
        ("grey16.tif", [(640, 480, None)]),
        ("jbig2.pdf", [(2550, 3300, 300)]),
        ("jpeg2000.pdf", [(418, 1046, 150)]),
        ("multipage-g4.tif", [(640, 480, 300), (1024, 800, 300)]),
        ("ocr-layer.pdf", [(958, 400, 96)]),
        ("outlined-text.pdf", [(1654, 2339, 200)]),
        ("rotate-skew.pdf", [(2550, 3300, 300)]),
        ("transparent-black-text.png", [(640, 480, None)]),
        ("transparent-la.png", [(400, 80, None)]),
    ],
)
def test_awkward_real_files(shared, name, expected):
    pages = list(open_pages(shared / "formats/awkward" / name))
    assert [(page.width, page.height, page.dpi) for page in pages] == expected
    assert all(page.pixels.min() < 60 and page.pixels.mean() > 100 for page in pages)
