"""The simulated printers, scanners, faxes, screens and phones."""

from dataclasses import replace

import numpy as np
import pytest

from inkstyle.lines.strips import to_grey
from inkstyle.scanner import DEVICES, Device, capture, draw_device, move_points

DPI = 200
SPOTS = np.array([[50.0, 40.0], [340.0, 60.0], [200.0, 250.0]])


def spotted_page(color=False):
    page = np.full((300, 400, 3) if color else (300, 400), 255, np.uint8)
    for x, y in SPOTS.astype(int):
        page[y - 6 : y + 6, x - 6 : x + 6] = 0
    return page


def captured(page, device, seed=0):
    return capture(page, DPI, device, np.random.default_rng(seed))[0]


@pytest.mark.parametrize("color", [False, True], ids=["grey", "color"])
@pytest.mark.parametrize("kind", DEVICES)
def test_the_transform_says_where_the_ink_went(kind, color):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        # Noise, shadow and the other side's print move no ink, but would pull on its centre of mass.
        device = replace(draw_device(kind, rng), noise=0, shadow=0, show_through=0)
        image, transform = capture(spotted_page(color), DPI, device, rng)
        assert (image.dtype, image.ndim) == (np.uint8, 2 + color)
        grey = to_grey(image).astype(float)
        for x, y in move_points(SPOTS, transform):
            top, left = int(y) - 15, int(x) - 15
            ink = (np.median(grey) - grey[top : top + 30, left : left + 30] - 20).clip(0)
            rows, columns = np.indices(ink.shape) + 0.5
            centre = left + np.average(columns, weights=ink), top + np.average(rows, weights=ink)
            assert centre == pytest.approx((x, y), abs=0.3 if device.threshold is None else 1)


@pytest.mark.parametrize("kind", DEVICES)
def test_the_seed_decides_the_result(kind):
    def result(seed):
        return captured(spotted_page(), draw_device(kind, np.random.default_rng(seed)), seed).tobytes()

    assert result(1) == result(1) != result(2)


def test_the_default_device_changes_nothing():
    image, transform = capture(spotted_page(), DPI, Device(DPI), np.random.default_rng(0))
    assert np.array_equal(image, spotted_page())
    assert np.array_equal(transform, np.eye(3))


@pytest.mark.parametrize("points", [-0.2, 0.2, 0.5])
def test_spread_is_what_a_stroke_gains_in_points(points):
    page = np.full((40, 60), 255, np.uint8)
    page[:, 25:35] = 0
    width = (255 - captured(page, Device(DPI, spread=points))[20]).sum() / 255
    assert width == pytest.approx(10 + points * DPI / 72, abs=0.05)


def test_a_fax_is_black_and_white_and_in_standard_mode_repeats_its_rows():
    image = captured(spotted_page(color=True), replace(draw_device("fax", np.random.default_rng(0)), half_rows=True))
    assert set(np.unique(image)) == {0, 255}
    assert np.array_equal(image[0:-1:2], image[1::2])


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="no such device: telex"):
        draw_device("telex", np.random.default_rng(0))
