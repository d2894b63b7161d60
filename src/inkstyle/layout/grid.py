"""Rules, and the grid of rows and columns that they make."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkstyle.layout.geometry import Area, Piece


class Rule(NamedTuple):
    """A level rule lies at the height `at`, and an upright one that far from the left."""

    at: float
    start: float
    end: float
    spread: float = 0.0
    """How far it strays from `at`, by being thick or by leaning as in a photograph."""
    slope: float = 0.0


class Rules(NamedTuple):
    level: list[Rule]
    upright: list[Rule]


class Lean(NamedTuple):
    """How rules of one direction fan out, as they do in a photograph."""

    slope: float = 0.0
    change: float = 0.0
    """Of the slope, from one position to the next."""
    middle: float = 0.0

    @classmethod
    def of(cls, rules: list[Rule], em: float) -> Lean:
        at, start, end, _, slope = np.array(rules).T
        length = end - start
        if np.ptp(at) < em or np.average(abs(slope), weights=length) * (end.max() - start.min()) < 0.5 * em:
            return cls()
        change, first = np.polyfit(at, slope, 1, w=length).tolist()
        return cls(first, change, float(start.min() + end.max()) / 2)

    def drift(self, at: float, along: float) -> float:
        return (self.slope + self.change * at) * (along - self.middle)

    def undone(self, rules: list[Rule]) -> list[Rule]:
        return sorted(rule._replace(at=rule.at - self.drift(rule.at, (rule.start + rule.end) / 2)) for rule in rules)


class Place(NamedTuple):
    row: int
    column: int
    row_span: int
    column_span: int


@dataclass
class Grid:
    xs: list[float]
    ys: list[float]
    walls: NDArray[np.bool_]
    """By row and by each of `xs`: whether the row is parted there."""
    floors: NDArray[np.bool_]
    """By each of `ys` and by column."""
    leans: tuple[Lean, Lean] = (Lean(), Lean())
    """Of the level rules and of the upright ones. `xs` and `ys` hold at the grid's middle."""

    def squared(self, piece: Piece) -> Piece:
        """The piece where it would lie if the rules did not lean."""
        down, across = self.leans[0].drift(piece.middle, piece.center), self.leans[1].drift(piece.center, piece.middle)
        if not (down or across):
            return piece
        return replace(piece, left=piece.left - across, right=piece.right - across, baseline=piece.baseline - down)

    @property
    def area(self) -> Area:
        return Area(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    def row_at(self, y: float) -> int:
        return bisect_right(self.ys, y, 1, len(self.ys) - 1) - 1

    def column_at(self, x: float) -> int:
        return bisect_right(self.xs, x, 1, len(self.xs) - 1) - 1

    def part_row(self, y: float) -> None:
        row = self.row_at(y)
        self.ys.insert(row + 1, y)
        self.walls = np.insert(self.walls, row, self.walls[row], axis=0)
        self.floors = np.insert(self.floors, row + 1, True, axis=0)

    def add_row(self, bottom: float) -> None:
        self.ys.append(bottom)
        self.walls = np.vstack([self.walls, np.ones_like(self.walls[:1])])
        self.floors = np.vstack([self.floors, np.ones_like(self.floors[:1])])

    def part_column(self, x: float) -> None:
        column = self.column_at(x)
        self.xs.insert(column + 1, x)
        self.walls = np.insert(self.walls, column + 1, True, axis=1)
        self.floors = np.insert(self.floors, column, self.floors[:, column], axis=1)

    def drop_idle_columns(self) -> None:
        """Forget the inner `xs` at which no row is parted."""
        kept = [0, *(np.flatnonzero(self.walls[:, 1:-1].any(axis=0)) + 1).tolist(), len(self.xs) - 1]
        self.floors = np.logical_or.reduceat(self.floors, kept[:-1], axis=1)
        self.xs, self.walls = [self.xs[index] for index in kept], self.walls[:, kept]

    def rows(self, start: int, stop: int) -> Grid:
        return replace(
            self,
            xs=list(self.xs),
            ys=self.ys[start : stop + 1],
            walls=self.walls[start:stop],
            floors=self.floors[start : stop + 1],
        )

    def cells(self) -> tuple[list[Place], NDArray[np.int_]]:
        """The cells row by row, and which of them covers each row and column."""
        owners = np.full((len(self.ys) - 1, len(self.xs) - 1), -1)
        places: list[Place] = []
        for row, column in np.ndindex(owners.shape):
            if owners[row, column] >= 0:
                continue
            right, below = column + 1, row + 1
            while right < owners.shape[1] and not self.walls[row, right] and owners[row, right] < 0:
                right += 1
            while below < len(owners) and not (
                self.floors[below, column:right].any() or self.walls[below, column + 1 : right].any()
            ):
                below += 1
            owners[row:below, column:right] = len(places)
            places.append(Place(row, column, below - row, right - column))
        return places, owners
