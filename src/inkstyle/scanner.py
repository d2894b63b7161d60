"""What printers, scanners, faxes, screens and phones do to a page. For training and for evaluation."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstyle.lines.strips import Pixels, to_grey

DEVICES = ("print", "screen", "scan", "fax", "photo", "worn")
Plane = NDArray[Any]


@dataclass(frozen=True)
class Device:
    """One way from a clean page to an image. The defaults change nothing."""

    dpi: float
    spread: float = 0.0  # points that ink adds to a stroke's width; negative where toner runs low
    roughness: float = 0.0  # how unevenly it does so
    show_through: float = 0.0  # strength of the print on the other side
    rotation: float = 0.0  # degrees
    perspective: float = 0.0  # how far the corners stray, as a share of the page's size
    blur: float = 0.0  # pixels
    sharpen: float = 0.0
    gamma: float = 1.0
    black: float = 0.0
    paper: tuple[float, float, float] = (255, 255, 255)
    shadow: float = 0.0  # share of the light lost where it is least
    noise: float = 0.0  # grey levels
    grain: float = 1.0  # size of the noise, in pixels
    threshold: float | None = None  # for black and white
    half_rows: bool = False  # a fax in standard mode
    jpeg: int | None = None


def draw_device(kind: str, rng: np.random.Generator) -> Device:
    """A random device of one of the kinds in `DEVICES`."""

    def between(low: float, high: float, chance: float = 1.0, otherwise: float = 0.0) -> float:
        return float(rng.uniform(low, high)) if rng.random() < chance else otherwise

    def quality(chance: float) -> int | None:
        return int(between(35, 95, chance)) or None

    if kind == "print":
        return Device(between(130, 300), spread=between(-0.05, 0.1, 0.3), jpeg=quality(0.15))
    if kind == "screen":
        return Device(between(84, 130), gamma=between(0.75, 1.35, 0.5, 1), jpeg=quality(0.2))
    white, yellow = between(185, 255, 0.8, 255), between(0, 0.15, 0.4)
    optics: dict[str, Any] = {
        "paper": (white, white * (1 - yellow / 3), white * (1 - yellow)),
        "black": between(0, 70, 0.7),
        "gamma": between(0.7, 1.5, 0.6, 1),
        "noise": between(0, 11),
        "grain": between(1, 2.5, 0.3, 1),
        "sharpen": between(0.3, 1.5, 0.2),
        "rotation": between(-2.5, 2.5),
        "blur": between(0.35, 1.15),
    }
    if kind == "scan":
        spread, show_through = between(-0.12, 0.22, 0.5), between(0, 0.15, 0.15)
        return Device(between(140, 280), spread, 0.3, show_through, shadow=between(0, 0.2), jpeg=quality(0.8), **optics)
    if kind == "fax":
        optics |= {"paper": (255, 255, 255), "black": 0, "gamma": 1, "noise": between(2, 22), "sharpen": 0}
        threshold, half_rows = between(105, 195), rng.random() < 0.12
        return Device(between(170, 260), between(-0.05, 0.2, 0.3), threshold=threshold, half_rows=half_rows, **optics)
    if kind == "photo":
        optics |= {"rotation": between(-5, 5), "blur": between(0.5, 1.35), "perspective": between(0, 0.06)}
        return Device(between(125, 240), between(-0.08, 0.2, 0.4), shadow=between(0, 0.55), jpeg=quality(0.9), **optics)
    if kind == "worn":  # letterpress, typewriters, and copies of copies
        if rng.random() < 0.3:
            optics["threshold"] = (white + optics["black"]) * between(0.45, 0.62)
        spread, roughness, show_through = between(-0.12, 0.55), between(0.4, 1.3), between(0, 0.25, 0.4)
        return Device(between(150, 300), spread, roughness, show_through, jpeg=quality(0.7), **optics)
    raise ValueError(f"no such device: {kind}")


def smooth_noise(shape: tuple[int, ...], cell: float, rng: np.random.Generator) -> Plane:
    """Gaussian noise that is smooth over `cell` pixels."""
    coarse = rng.standard_normal((int(shape[0] / cell) + 2, int(shape[1] / cell) + 2), np.float32)
    return cv2.resize(coarse, shape[1::-1]) if cell > 1 else coarse[: shape[0], : shape[1]]


def _print(page: Plane, dpi: float, device: Device, rng: np.random.Generator) -> Plane:
    if device.spread:
        growth = abs(device.spread) * dpi / 72 / 2  # pixels on each side of a stroke
        reach = int(growth * 1.3) + 1
        kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
        grown = (cv2.erode if device.spread > 0 else cv2.dilate)(page, kernel)
        if device.roughness > 0.35:
            uneven = smooth_noise(page.shape, dpi / 90, rng) + 0.6 * smooth_noise(page.shape, dpi / 10, rng)
            share = (growth / reach + 0.2 * device.roughness * uneven).clip(0, 1)
            page = cv2.blendLinear(grown, page, share, 1 - share)
        else:
            page = cv2.addWeighted(grown, growth / reach, page, 1 - growth / reach, 0)
    if device.show_through:
        verso = cv2.blur(np.roll(page[:, ::-1], rng.integers(len(page)), 0), (5, 5))
        page = cv2.addWeighted(page, 1 - device.show_through, cv2.min(page, verso), device.show_through, 0)
    return page


def _place(page: Plane, device: Device, rng: np.random.Generator) -> tuple[Plane, Plane]:
    if not device.rotation and not device.perspective:
        return page, np.eye(3)
    height, width = page.shape[:2]
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    moved = corners @ cv2.getRotationMatrix2D((0, 0), device.rotation, 1)[:, :2].T
    moved += rng.uniform(-1, 1, (4, 2)) * device.perspective * min(width, height)
    moved -= moved.min(0)
    warp = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
    size = np.ceil(moved.max(0)).astype(int).tolist()
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # OpenCV counts from pixel centres, we from their edges
    return cv2.warpPerspective(page, warp, size, borderValue=(255, 255, 255)), half @ warp @ np.linalg.inv(half)


def _record(page: Plane, device: Device, rng: np.random.Generator) -> Plane:
    def per_pixel(field: Plane) -> Plane:
        return field if page.ndim == 2 else field[..., None]

    if device.threshold is not None and page.ndim == 3:
        return cv2.cvtColor(_record(to_grey(page), device, rng), cv2.COLOR_GRAY2RGB)
    if device.blur:
        page = cv2.GaussianBlur(page, (0, 0), device.blur)
    paper = np.array(device.paper) if page.ndim == 3 else np.array([np.mean(device.paper)])
    tones = device.black + (paper - device.black) * np.linspace(0, 1, 256)[:, None] ** device.gamma
    page = cv2.LUT(page, tones.round().astype(np.uint8)[:, None])
    if device.shadow or device.noise:
        light = cv2.resize(1 - device.shadow * rng.random((3, 3), np.float32), page.shape[1::-1])
        noisy = page * per_pixel(light) + per_pixel(device.noise * smooth_noise(page.shape, device.grain, rng))
        page = noisy.clip(0, 255).astype(np.uint8)
    if device.sharpen:
        page = cv2.addWeighted(page, 1 + device.sharpen, cv2.GaussianBlur(page, (0, 0), 1.5), -device.sharpen, 0)
    if device.half_rows:
        page = np.repeat(cv2.blur(page, (1, 2), anchor=(0, 0))[::2], 2, axis=0)[: len(page)]
    if device.threshold is not None:
        return cv2.threshold(page, device.threshold, 255, cv2.THRESH_BINARY)[1]
    if device.jpeg:
        encoded = cv2.imencode(
            ".jpg", page[..., ::-1] if page.ndim == 3 else page, (cv2.IMWRITE_JPEG_QUALITY, device.jpeg)
        )
        page = np.asarray(cv2.imdecode(encoded[1], cv2.IMREAD_COLOR_RGB if page.ndim == 3 else cv2.IMREAD_GRAYSCALE))
    return page


def capture(page: Pixels, dpi: float, device: Device, rng: np.random.Generator) -> tuple[Pixels, NDArray[np.float64]]:
    """A clean grey or RGB page as `device` gives it, and the 3x3 transform from the page's pixels to the result's."""
    printed, scale = _print(page, dpi, device, rng), device.dpi / dpi
    if scale != 1:
        how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        printed = cv2.resize(printed, None, fx=scale, fy=scale, interpolation=how)
    placed, warp = _place(printed, device, rng)
    return _record(placed, device, rng), warp @ np.diag([scale, scale, 1])


def move_points(points: NDArray[np.floating], transform: NDArray[np.float64]) -> NDArray[np.float32]:
    """Apply the transform that `capture` returned to an array of `(x, y)` points."""
    moved = cv2.perspectiveTransform(points.reshape(-1, 1, 2).astype(np.float32), transform)
    return np.asarray(moved, np.float32).reshape(points.shape)
