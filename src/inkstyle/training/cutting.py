"""From a clean labelled page to damaged labelled strips, cut about as well as reading will cut them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from inkstyle.lines.strips import (
    EM,
    GAP,
    HEIGHT,
    Course,
    Floats,
    Pixels,
    Strip,
    cut_strip,
    grey_levels,
    to_grey,
    to_ink,
)
from inkstyle.scanner import Device, capture, move_points
from inkstyle.style.attributes import FLAGS
from inkstyle.training.labels import LINE, UNKNOWN, Rows, Sheet, words_of
from inkstyle.training.pool import PoolPage

_SMALLEST_EM = 7.0
# Where each rule lies, in ems below the baseline, and the ink that its darkest row has at least.
_RULE_BANDS = {"underline": (0.04, 0.45, 0.25), "strike": (-0.45, -0.1, 0.55)}


def _rough_course(baseline: NDArray[np.float32], em: float, rng: np.random.Generator) -> Course:
    """The true course with the errors of a first guess: mostly small, sometimes gross."""
    size_error, height_error = (0.2, 0.11) if rng.random() < 0.15 else (0.06, 0.03)
    drift = rng.normal(0, height_error) + rng.normal(0, height_error / 2, len(baseline))
    shifted = baseline + np.outer(drift.clip(-0.28, 0.28) * em, [0, 1])
    return Course(shifted.astype(np.float32), em * float(np.exp(np.clip(rng.normal(0, size_error), -0.35, 0.5))))


def cut_line(
    page: Pixels, rows: Rows, to_page: Callable[[NDArray[np.floating]], Floats], rng: np.random.Generator
) -> tuple[Strip, Rows] | None:
    """`rows` lie on a level baseline, and `to_page` moves their points to where they are on `page`."""
    x0, y0, x1, y1 = rows["box"].T
    middle, level, centre = (y0 + y1) / 2, rows["baseline"], (x0 + x1) / 2
    known = rows["em"][rows["em"] > 0]
    em = float(np.median(known)) if known.size else float(np.median(y1 - y0))
    # For each character: its left, right, top and bottom, its foot on the baseline, and a point one em above that.
    xs, ys = [x0, x1, centre, centre, centre, centre], [middle, middle, y0, y1, level, level - em]
    points = to_page(np.stack([np.stack(xs), np.stack(ys)], axis=-1))
    seen_em = float(np.hypot(*(points[4] - points[5]).T).mean())
    if seen_em < _SMALLEST_EM:
        return None
    ends = np.stack([np.linspace(x0.min(), x1.max(), 3 if len(rows) > 25 else 2)] * 2, axis=1)
    ends[:, 1] = np.median(level)
    strip = cut_strip(page, _rough_course(to_page(ends), seen_em, rng))
    x, y = strip.from_page(points)
    placed = rows.copy()
    placed["box"] = np.stack([x[0], y[2], x[1], y[3]], axis=1)
    placed["baseline"] = y[4]
    placed["em"] *= (y[4] - y[5]) / em
    return strip, placed


def pack_lines(cut: list[tuple[Strip, Rows]], fonts: list[str]) -> PoolPage | None:
    """Join strips, each with its characters."""
    if not cut:
        return None
    tape, lines = [], []
    for strip, rows in cut:
        paper, contrast = grey_levels(to_grey(strip.pixels))
        columns = np.atleast_3d(strip.pixels).swapaxes(0, 1)
        tape += [columns, np.full((GAP, HEIGHT, columns.shape[2]), paper, np.uint8)]
        lines.append((0, strip.width + GAP, len(rows), paper, contrast, strip.course.em / EM, strip.origins[0]))
    return PoolPage(np.concatenate(tape), np.array(lines, LINE), np.concatenate([rows for _, rows in cut]), fonts)


def still_visible(rows: Rows, device: Device) -> Rows | None:
    """Unlabel what the device erases, or the network would learn to make it up. None if that is the whole line."""
    ink, paper = (to_grey(rows[name][None])[0].astype(int) for name in ("color", "background"))
    erased = abs(ink - paper) < 20
    if device.threshold is not None:
        erased |= (np.minimum(ink, paper) > device.threshold - 45) | (np.maximum(ink, paper) < device.threshold)
    rows = rows.copy()
    for name in ("code", "font", "flags"):
        rows[name][erased] = UNKNOWN
    rows["em"][erased] = 0
    return None if erased.all() else rows


def unlabel_erased_rules(grey: Pixels, rows: Rows) -> None:
    """A threshold can erase a thin or pale rule and leave its words. Changes `rows`."""
    ink = to_ink(grey, *grey_levels(grey))
    ink = np.maximum(ink[1:], ink[:-1])  # a rule may step from row to row
    for word in words_of(rows):
        for name, (top, bottom, least) in _RULE_BANDS.items():
            flags = [FLAGS.index(name), FLAGS.index(f"double_{name}")]
            ruled = np.flatnonzero(word["flags"][:, flags[0]] == 1)
            if ruled.size:
                baseline, box = word["baseline"][ruled].mean(), word["box"][ruled].astype(int)
                band = ink[max(int(baseline + top * EM), 0) : int(baseline + bottom * EM), box[0, 0] : box[-1, 2] + 1]
                if band.size and band.mean(1).max() < least:
                    word["flags"][ruled[:, None], flags] = UNKNOWN


def cut_lines(sheet: Sheet, device: Device, rng: np.random.Generator) -> tuple[Pixels, list[tuple[Strip, Rows]]]:
    """The page as the device gives it, and its legible lines."""
    page, transform = capture(sheet.pixels, sheet.dpi, device, rng)
    legible = [rows for rows in (still_visible(rows, device) for rows in sheet.lines) if rows is not None]
    cut = [cut_line(page, rows, partial(move_points, transform=transform), rng) for rows in legible]
    return page, [line for line in cut if line]


def cut_sheet(sheet: Sheet, device: Device, rng: np.random.Generator) -> PoolPage | None:
    _, kept = cut_lines(sheet, device, rng)
    for strip, rows in kept if device.threshold is not None else ():
        unlabel_erased_rules(to_grey(strip.pixels), rows)
    return pack_lines(kept, sheet.fonts)
