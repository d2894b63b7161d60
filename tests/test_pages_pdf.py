from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from pdf_pages import make_page, text

from inkstyle.errors import InputError
from inkstyle.pages import open_pages
from inkstyle.pages.pdf import PDFIUM_LOCK, PdfPages, PdfRendering, open_pdf


def speckles(width, height):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


def make_pdf(size, content="", pixels=None, page="", image="", trailer=""):
    """One page of `size` points. `content` may draw the image /Im, the form /Fm (/Im halved) and the font /F."""
    pixels = speckles(1, 1) if pixels is None else pixels
    image = image or f"/Width {pixels.shape[1]} /Height {pixels.shape[0]}"
    box = f"0 0 {size[0]} {size[1]}"
    resources = "/Resources << /XObject << /Im 5 0 R /Fm 6 0 R >> /Font << /F 7 0 R >> >>"

    def stream(entries, data):
        return f"<< {entries} /Length {len(data)} >> stream\n".encode() + data + b"\nendstream"

    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [{box}] /Contents 4 0 R {resources} {page} >>".encode(),
        stream("", content.encode()),
        stream(f"/Subtype /Image /ColorSpace /DeviceRGB /BitsPerComponent 8 {image}", pixels.tobytes()),
        stream(f"/Subtype /Form /BBox [0 0 1 1] {resources}", b"0.5 0 0 0.5 0 0 cm /Im Do"),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % entry for entry in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + f"trailer << /Root 1 0 R {trailer} >>\n%%EOF\n".encode()


def scan(size, pixels, extra="", **options):
    return make_pdf(size, f"q {size[0]} 0 0 {size[1]} 0 0 cm /Im Do Q {extra}", pixels, **options)


def measure(data, dpi=None):
    (page,) = open_pages(data, dpi)
    return page.width, page.height, page.dpi


@pytest.mark.parametrize("size", [(144, 216), (143.9, 216.1)])
def test_a_scan_comes_back_pixel_for_pixel(size):
    pixels = speckles(600, 900)
    (page,) = open_pages(scan(size, pixels))
    assert page.dpi == pytest.approx(300, abs=0.3)
    assert np.array_equal(page.pixels, pixels)


def test_the_pages_rotation_is_applied():
    pixels = speckles(300, 150)
    (page,) = open_pages(scan((144, 72), pixels, page="/Rotate 90"))
    assert np.array_equal(page.pixels, np.rot90(pixels, -1))


def test_a_scan_inside_a_form():
    assert measure(make_pdf((72, 72), "144 0 0 144 0 0 cm /Fm Do", speckles(300, 300))) == (300, 300, 300)


def test_a_scan_in_bands():
    bands = " ".join(f"q 72 0 0 18 0 {y} cm /Im Do Q" for y in range(0, 72, 18))
    assert measure(make_pdf((72, 72), bands, speckles(300, 75))) == (300, 300, 300)


def test_other_pages_are_rendered_at_200_dpi():
    assert measure(make_pdf((144, 72))) == (400, 200, 200)
    assert measure(make_pdf((144, 72), "20 0 0 20 0 0 cm /Im Do", speckles(100, 100))) == (400, 200, 200)


@pytest.mark.parametrize(("mode", "dpi"), [(0, 200), (3, 100)])
def test_only_visible_text_raises_the_resolution_of_a_coarse_picture(mode, dpi):
    assert measure(scan((72, 72), speckles(100, 100), f"BT /F 9 Tf {mode} Tr (text) Tj ET")) == (dpi, dpi, dpi)


def test_very_fine_scans_are_rendered_at_600_dpi():
    assert measure(scan((36, 36), speckles(600, 600))) == (300, 300, 600)


def test_dpi_is_the_rendering_resolution():
    assert measure(scan((72, 72), speckles(300, 300)), dpi=150) == (150, 150, 150)


def test_a_page_box_of_pixels_as_points_states_no_resolution():
    data = scan((1275, 300), speckles(1275, 300))
    assert measure(data) == (1275, 300, None)
    assert measure(data, dpi=150) == (1275, 300, 150)


def test_limits_are_checked_before_rendering():
    with pytest.raises(InputError, match="over the limit"):
        measure(make_pdf((612, 792)), dpi=2400)
    with pytest.raises(InputError, match="over the limit"):
        measure(scan((72, 72), speckles(1, 1), image="/Width 40000 /Height 40000"))


def test_a_scan_that_cannot_be_decoded_is_not_taken_for_a_blank_page():
    with pytest.raises(InputError, match="corrupt"):
        measure(scan((72, 72), speckles(9, 9), image="/Width 300 /Height 300 /Filter /DCTDecode"))
    assert measure(scan((72, 72), np.full((300, 300, 3), 255, np.uint8))) == (300, 300, 300)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (make_pdf((72, 72))[:-60], "truncated"),
        (make_pdf((72, 72)) + b"8 0 obj << /Length 900 >> stream\n", "truncated"),
        (b"%PDF-1.4\nnothing\n%%EOF", "corrupt"),
        (b"GIF89a", "not a PDF"),
        (
            make_pdf(
                (72, 72), trailer=f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"
            ),
            "needs a password",
        ),
    ],
    ids=["cut", "cut update", "no objects", "image", "encrypted"],
)
def test_unreadable_files(tmp_path, data, cause):
    path = tmp_path / "bad.pdf"
    path.write_bytes(data)
    with pytest.raises(InputError, match=f"bad.pdf: .*{cause}"):
        open_pdf(path)


def test_the_lock_is_free_between_pages(write_scan):
    def lock_is_free():
        if acquired := PDFIUM_LOCK.acquire(blocking=False):
            PDFIUM_LOCK.release()
        return acquired

    with ThreadPoolExecutor(1) as other_thread:
        free = [other_thread.submit(lock_is_free).result() for _ in open_pages(write_scan("two.pdf", 60, 70))]
    assert free == [True, True]


def test_a_password_does_not_shut_out_a_file_that_needs_none():
    assert len(list(open_pages(make_pdf((72, 72)), password="for another file"))) == 1


def test_a_rendering_knows_its_size_beforehand_and_scales_its_resolution():
    with closing(PdfPages(make_pdf((144, 72)))) as pages, pages.page(1) as page:
        rendering = PdfRendering(page, 1)
        half = rendering.image(0.5)
    assert (rendering.width, rendering.height, rendering.dpi) == (400, 200, 200)
    assert (half.width, half.height, half.dpi) == (200, 100, 100)


@pytest.mark.parametrize(
    ("field", "shown"),
    [("/AP<</N 5 0 R>>", True), ("/V(Ada)/DA(/Helv 10 Tf 1 0 0 rg)", True), ("/AP<</N 5 0 R>>/F 2", False)],
)
def test_form_fields_are_drawn_as_a_viewer_draws_them(field, shown):
    entries = f"/Annots[<</Subtype/Widget/FT/Tx/T(name)/Rect[0 0 300 200]{field}>>]"
    catalog = "/AcroForm<</Fields[]/DR<</Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>"
    page = make_page("", form=text("Ada", state="1 0 0 rg"), entries=entries, catalog=catalog)
    red, green, blue = PdfRendering(page, 1).image().pixels.min(axis=(0, 1))
    assert (red > 250, green < 99, blue < 99) == (True, shown, shown)
