"""Training samples for the line model: windows of a pool's tape, with a target for every column and frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkstyle.lines.strips import BASELINE, COLUMN, EM, HEIGHT, to_grey, to_ink
from inkstyle.ocr.alphabet import ALPHABET, BLANK, FOREIGN, FRAME
from inkstyle.training.batches import Arrays
from inkstyle.training.labels import UNKNOWN
from inkstyle.training.pool import Pool

_SPACE = ALPHABET.index(" ")
_CLASS_OF_CODE = np.full(0x110001, ALPHABET.index(FOREIGN), np.int16)
_CLASS_OF_CODE[[ord(character) for character in ALPHABET]] = range(len(ALPHABET))
_CLASS_OF_CODE[UNKNOWN] = UNKNOWN


def font_classes(pool: Pool, fonts: list[str]) -> NDArray[np.int64]:
    """A table from a pool's font numbers to indices into `fonts`. UNKNOWN stays UNKNOWN."""
    known = {name: index for index, name in enumerate(fonts)}
    return np.array([*(known.get(name, UNKNOWN) for name in pool.fonts), UNKNOWN])


class Windows:
    """Windows may span several lines, so that none of a batch is padding."""

    def __init__(self, pool: Pool, fonts: list[str]) -> None:
        self.pool = pool
        self._font_class = font_classes(pool, fonts)
        box = pool.characters["box"]
        centres = np.repeat(pool.line_starts[:-1], pool.lines["characters"]) + (box[:, 0] + box[:, 2]) / 2
        self.centres = np.maximum.accumulate(centres)  # an overhanging letter may pass its neighbour
        self._words = np.cumsum(pool.characters["starts_word"], dtype=np.int32)

    def _line_at(self, x: NDArray[Any]) -> NDArray[Any]:
        return np.searchsorted(self.pool.line_starts, x, "right") - 1

    def _neighbours(self, x: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The characters before and after each position, and whichever has its ink nearer."""
        after = np.searchsorted(self.centres, x).clip(1, len(self.centres) - 1)
        before = after - 1
        return before, after, np.where(self._outside(before, x) < self._outside(after, x), before, after)

    def _half_width(self, index: NDArray[Any]) -> NDArray[Any]:
        box = self.pool.characters["box"]
        return np.asarray((box[index, 2] - box[index, 0]) / 2)

    def _outside(self, index: NDArray[Any], x: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(abs(x - self.centres[index]) - self._half_width(index))

    def ink(self, starts: NDArray[Any], width: int) -> NDArray[np.float32]:
        x = starts[:, None] + np.arange(width)
        columns = np.stack([self.pool.tape[start : start + width] for start in starts])
        grey = to_grey(columns.reshape(-1, HEIGHT, 3)) if columns.shape[-1] == 3 else columns
        lines = self.pool.lines[["paper", "contrast"]][self._line_at(x)]
        ink = to_ink(grey.reshape(*x.shape, HEIGHT), lines["paper"][..., None], lines["contrast"][..., None])
        return np.ascontiguousarray(ink.swapaxes(1, 2))[:, None]

    def columns(self, starts: NDArray[Any], width: int) -> Arrays:
        """Each column takes the labels of the character under it. Between words it has none."""
        x = starts[:, None] + np.arange(COLUMN / 2, width, COLUMN)
        before, after, nearest = self._neighbours(x)
        on_word = (self._words[before] == self._words[after]) | (self._outside(nearest, x) < 1.5)
        rows = self.pool.characters[nearest]
        sized = on_word & (rows["em"] > 0)
        lines = self.pool.lines[self._line_at(x)]
        strength = lines["paper"] * (1 - to_grey(np.ascontiguousarray(rows["color"])) / 255) / lines["contrast"]
        on_white = (rows["background"].min(-1) == 255) & (strength > 0.1) & (strength < 4)
        log_strength = np.log(np.where(on_white, strength, np.nan))
        log_em, drop = np.log(rows["em"].clip(1) / EM), (rows["baseline"] - BASELINE) / EM
        measures = np.stack([log_em, drop, log_strength], axis=-1)
        return {
            "flags": np.where(on_word[..., None], rows["flags"].clip(UNKNOWN), UNKNOWN),
            "measures": np.where(sized[..., None], measures, np.nan).astype(np.float32),
            "font": np.where(on_word, self._font_class[rows["font"]], UNKNOWN),
            "word": np.where(on_word, self._words[nearest], UNKNOWN),
        }

    def frames(self, starts: NDArray[Any], width: int) -> NDArray[Any]:
        """One CTC path through the text: each character over its own middle, and blanks between."""
        x = starts[:, None] + np.arange(FRAME / 2, width, FRAME)
        before, after, _ = self._neighbours(x)
        behind, ahead = x - self.centres[before], self.centres[after] - x
        nearest, distance = np.where(behind < ahead, before, after), np.minimum(behind, ahead)
        reach = np.minimum(self._half_width(nearest) / 2, (behind + ahead - FRAME) / 2).clip(FRAME / 2)
        spelled = _CLASS_OF_CODE[self.pool.characters["code"][nearest]]
        path = np.where(distance <= reach, spelled, BLANK)
        clear_behind, clear_ahead = behind - self._half_width(before), ahead - self._half_width(after)
        in_gap = (np.minimum(clear_behind, clear_ahead) > FRAME / 2) | (abs(clear_behind - clear_ahead) <= FRAME)
        path = np.where((path == BLANK) & (self._words[before] != self._words[after]) & in_gap, _SPACE, path)
        return np.asarray(np.where(spelled == UNKNOWN, UNKNOWN, path), np.int64)

    def at(self, starts: NDArray[Any], width: int) -> Arrays:
        return {"ink": self.ink(starts, width), "frames": self.frames(starts, width), **self.columns(starts, width)}

    def draw(self, count: int, width: int, rng: np.random.Generator) -> Arrays:
        return self.at(rng.integers(len(self.pool.tape) - width, size=count), width)
