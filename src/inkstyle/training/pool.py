"""A pool of labelled strips on disk: one long tape of pixel columns, with tables of its lines and characters."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkstyle.errors import InputError
from inkstyle.lines.strips import HEIGHT, Pixels
from inkstyle.training.labels import CHARACTER, LINE, UNKNOWN, Rows
from inkstyle.training.recipe import Recipe, StageRecipe


@dataclass(frozen=True)
class PoolPage:
    """One page's share of a pool. Characters are in the coordinates of their own line's strip."""

    tape: Pixels
    """`(columns, HEIGHT, channels)`"""
    lines: Rows
    characters: Rows
    fonts: list[str]


def write_pool(folder: Path, pages: Iterable[PoolPage | None], source: Path | None = None) -> int:
    """Write the pages as they come, and return the number of lines."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pool.json").unlink(missing_ok=True)  # written last, so that a pool cut short is never opened
    for name in ("tape.bin", "characters.bin"):
        (folder / name).unlink(missing_ok=True)  # truncating them would crash a run that has them mapped
    fonts: dict[str, int] = {}
    count = channels = 0
    with (
        (folder / "tape.bin").open("wb") as tape,
        (folder / "lines.bin").open("wb") as lines,
        (folder / "characters.bin").open("wb") as characters,
    ):
        for number, page in enumerate(filter(None, pages)):
            indices = np.array([*(fonts.setdefault(name, len(fonts)) for name in page.fonts), UNKNOWN])
            page.characters["font"] = indices[page.characters["font"]]
            page.lines["page"] = number
            tape.write(page.tape.tobytes())
            lines.write(page.lines.tobytes())
            characters.write(page.characters.tobytes())
            count, channels = count + len(page.lines), page.tape.shape[2]
    if not count:
        raise InputError(f"{source or folder}: the sources held no lines of text")
    (folder / "pool.json").write_text(json.dumps({"channels": channels, "fonts": list(fonts)}), encoding="utf-8")
    return count


def is_finished(folder: Path) -> bool:
    return (folder / "pool.json").exists()


def _require_finished(folder: Path) -> None:
    if not is_finished(folder):
        raise InputError(f"{folder}: no finished pool here; make one with `inkstyle train synth`")


def require_pools(recipe: Recipe, stage: StageRecipe) -> None:
    """Fail now, not at the first checkpoint, if a pool that the stage needs is missing."""
    stage.shares()
    for name in (*stage.pools, *stage.validation):
        _require_finished(recipe.pool(name))


class Pool:
    """A pool, memory-mapped."""

    def __init__(self, folder: Path) -> None:
        _require_finished(folder)
        header = json.loads((folder / "pool.json").read_text(encoding="utf-8"))
        self.fonts: list[str] = header["fonts"]
        self.tape: Pixels = np.memmap(folder / "tape.bin", np.uint8, "r").reshape(-1, HEIGHT, header["channels"])
        self.characters: Rows = np.asarray(np.memmap(folder / "characters.bin", CHARACTER, "r"))
        self.lines: Rows = np.fromfile(folder / "lines.bin", LINE)
        self.line_starts = np.concatenate([[0], np.cumsum(self.lines["width"], dtype=np.int64)])
        self.first_characters = np.concatenate([[0], np.cumsum(self.lines["characters"], dtype=np.int64)])

    def line(self, index: int) -> tuple[Pixels, Rows]:
        """A line's strip, grey or RGB, and its characters."""
        columns = self.tape[self.line_starts[index] : self.line_starts[index + 1]].swapaxes(0, 1)
        pixels = np.ascontiguousarray(columns if columns.shape[2] == 3 else columns[..., 0])
        return pixels, self.characters[self.first_characters[index] : self.first_characters[index + 1]]


def open_pools(recipe: Recipe, stage: StageRecipe) -> tuple[list[Pool], list[float]]:
    """A stage's pools, and the share of each."""
    return [Pool(recipe.pool(name)) for name in stage.pools], stage.shares()
