"""Lines for words that come without any."""

import numpy as np

from inkstyle.document import is_right_to_left
from inkstyle.formats.pieces import Piece, Rect

_WIDEST_GAP = 1.5  # heights; a gutter may be little wider


def is_vertical(piece: Piece) -> bool:
    x0, y0, x1, y1 = piece.box
    return piece.level != "region" and len(piece.text) >= 4 and y1 - y0 > 2 * (x1 - x0)


def transposed(box: Rect) -> Rect:
    return box[1], box[0], box[3], box[2]


def into_lines(pieces: list[Piece]) -> list[list[Piece]]:
    """Chain each piece to its nearest neighbour on the left. Lines come in the order of their first pieces."""
    is_sideways = 2 * sum(map(is_vertical, pieces)) > sum(len(piece.text) >= 4 for piece in pieces)
    boxes = np.array([transposed(piece.box) if is_sideways else piece.box for piece in pieces]).reshape(-1, 4)
    chains: list[list[int]] = []
    ends = np.zeros_like(boxes)
    for index in np.argsort(boxes[:, 0], kind="stable").tolist():
        left, top, _, bottom = box = boxes[index]
        _, tops, rights, bottoms = ends[: len(chains)].T
        heights = np.maximum(bottoms - tops, bottom - top)
        shared = np.minimum(bottoms, bottom) - np.maximum(tops, top)
        fits = (shared > 0.5 * np.minimum(bottoms - tops, bottom - top)) & (left - rights < _WIDEST_GAP * heights)
        chain = int(np.where(fits, shared / (heights + 1e-9), -1).argmax()) if fits.any() else len(chains)
        if chain == len(chains):
            chains.append([])
        elif bottom - top < 0.5 * heights[chain]:  # a comma or a dash does not say where the line runs
            box = np.array([left, tops[chain], box[2], bottoms[chain]])
        chains[chain].append(index)
        ends[chain] = box
    lines = [
        [pieces[index] for index in (sorted(chain) if is_sideways else chain)] for chain in sorted(chains, key=min)
    ]
    return [line[::-1] if is_right_to_left("".join(piece.text for piece in line)) else line for line in lines]


def unwrapped(line: list[Piece]) -> list[list[Piece]]:
    """Some converters put all the words of a block or page into one line."""
    breaks = [
        index
        for index in range(1, len(line))
        if line[index].box[1] >= line[index - 1].box[3] and line[index].box[0] < line[index - 1].box[0]
    ]
    if not breaks or any(map(is_vertical, line)) or is_right_to_left("".join(piece.text for piece in line)):
        return [line]
    return [line[start:stop] for start, stop in zip([0, *breaks], [*breaks, len(line)], strict=True)]
