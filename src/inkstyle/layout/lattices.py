"""Rules that meet or repeat, as grids that may be tables."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from inkstyle.layout.grid import Grid, Lean, Rule, Rules

_NEAR = 0.6
"""In ems. Rules this close meet, or are one double rule."""


def crossed_grids(rules: Rules, em: float) -> Iterator[Grid]:
    """A grid for each set of rules that meet."""
    if not (rules.level and rules.upright):
        return
    y, left, right, y_spread, _ = np.array(rules.level).T[:, :, None]
    x, top, bottom, x_spread, _ = np.array(rules.upright).T[:, None, :]
    across, down = _NEAR * em + x_spread, _NEAR * em + y_spread
    meet = (left - across < x) & (x < right + across) & (top - down < y) & (y < bottom + down)
    unused = meet.any(axis=1)
    while unused.any():
        level = np.arange(len(meet)) == unused.argmax()
        while ((grown := meet[:, meet[level].any(axis=0)].any(axis=1)) != level).any():
            level = grown
        unused &= ~level
        upright = [rules.upright[index] for index in np.flatnonzero(meet[level].any(axis=0))]
        if grid := _grid([rules.level[index] for index in np.flatnonzero(level)], upright, em):
            yield grid


def stacked_grids(rules: list[Rule], em: float) -> Iterator[Grid]:
    """A grid of one column for each set of level rules that start and end together."""
    stacks: list[list[Rule]] = []
    for rule in (rule for rule in rules if rule.end - rule.start > 8 * em):
        alike = (
            stack for stack in stacks if abs(stack[-1].start - rule.start) + abs(stack[-1].end - rule.end) < 2 * em
        )
        if stack := next(alike, None):
            stack.append(rule)
        else:
            stacks.append([rule])
    for stack in stacks:
        if len(ys := [_position(line) for line in _lines(stack, em)]) > 2:
            xs = [min(rule.start for rule in stack), max(rule.end for rule in stack)]
            yield Grid(xs, ys, np.zeros((len(ys) - 1, 2), bool), np.ones((len(ys), 1), bool))


def _grid(level: list[Rule], upright: list[Rule], em: float) -> Grid | None:
    leans = Lean.of(level, em), Lean.of(upright, em)
    across, down = _lines(leans[0].undone(level), em), _lines(leans[1].undone(upright), em)
    if len(down) > 8 and np.median(np.diff([_position(line) for line in down])) < 1.3 * em:
        return None  # squared paper
    across, down = _closed(across, down, em), _closed(down, across, em)
    while len(across) > 1 and len(down) > 1:
        xs, ys = [_position(line) for line in down], [_position(line) for line in across]
        walls, floors = _covered(down, ys).T, _covered(across, xs)
        parts_columns, parts_rows = walls.sum(axis=0) > 0, floors.sum(axis=1) > 0
        parts_columns[[0, -1]] = parts_rows[[0, -1]] = True
        if parts_columns.all() and parts_rows.all():
            return Grid(xs, ys, walls, floors, leans)
        down = [line for line, parts in zip(down, parts_columns, strict=True) if parts]
        across = [line for line, parts in zip(across, parts_rows, strict=True) if parts]
    return None


def _lines(rules: list[Rule], em: float) -> list[list[Rule]]:
    """Rules, which come sorted, grouped by the line on which they lie."""
    lines: list[list[Rule]] = []
    for rule in rules:
        if lines and rule.at - _position(lines[-1]) < _NEAR * em:
            lines[-1].append(rule)
        else:
            lines.append([rule])
    return lines


def _position(line: list[Rule]) -> float:
    return max(line, key=lambda rule: rule.end - rule.start).at


def _closed(lines: list[list[Rule]], crossing: list[list[Rule]], em: float) -> list[list[Rule]]:
    """`lines`, and an undrawn one on each side where several `crossing` lines run on, as in a table without a frame."""
    starts = sorted(min(rule.start for rule in line) for line in crossing)
    ends = sorted((max(rule.end for rule in line) for line in crossing), reverse=True)
    start, end = starts[len(starts) // 3 or len(starts) > 1], ends[len(ends) // 3 or len(ends) > 1]
    before = [[Rule(start, 0, 0)]] if start < _position(lines[0]) - em - lines[0][0].spread else []
    after = [[Rule(end, 0, 0)]] if end > _position(lines[-1]) + em + lines[-1][0].spread else []
    return before + lines + after


def _covered(lines: list[list[Rule]], marks: list[float]) -> NDArray[np.bool_]:
    """For each line, whether its rules cover most of the way between each two of `marks`."""
    shares = np.zeros((len(lines), len(marks) - 1))
    steps = list(pairwise(marks))
    for index, line in enumerate(lines):
        done = float("-inf")
        for rule in sorted(line, key=lambda rule: rule.start):
            start, done = max(rule.start, done), max(rule.end, done)
            for step in range(max(bisect_left(marks, start) - 1, 0), min(bisect_left(marks, done), len(steps))):
                low, high = steps[step]
                shares[index, step] += (min(done, high) - max(start, low)) / (high - low)
    return shares > 0.6
