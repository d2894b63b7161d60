"""What our own OCR saw inside each given piece."""

from unicodedata import name

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from inkstyle.document import Word
from inkstyle.formats.pieces import Piece
from inkstyle.given.rows import into_lines, is_vertical

type Rows = list[list[Word]]

_ENOUGH_LETTERS = 80


def share_out(found: Rows, pieces: list[Piece]) -> list[Rows]:
    """For each piece, the rows of found words that lie in it. A word goes to one piece only."""
    boxes = np.array([piece.box for piece in pieces], float).reshape(-1, 4)
    sizes = np.maximum(boxes[:, 2:] - boxes[:, :2], 1)
    across = np.array([0 if is_vertical(piece) else 1 for piece in pieces], int)
    is_region = np.array([piece.level == "region" for piece in pieces], bool)
    shares: list[dict[int, list[Word]]] = [{} for _ in pieces]
    for number, line in enumerate(found):
        for word in line:
            box = np.array(word.box, float)
            middle = (box[:2] + box[2:]) / 2
            overlap = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
            near = np.flatnonzero((overlap > 0.4 * np.minimum(sizes, box[2:] - box[:2])).all(1))
            offset = (abs(middle - (boxes[near, :2] + boxes[near, 2:]) / 2) / sizes[near])[
                range(len(near)), across[near]
            ]
            ranked = [
                (is_region[index], away > 0, off, index)
                for index, off in zip(near.tolist(), offset.tolist(), strict=True)
                if (away := _distance(pieces[index], middle)) < (box[2:] - box[:2]).min() / 2
            ]
            if ranked:
                shares[min(ranked)[-1]].setdefault(number, []).append(word)
    return [_in_rows(list(share.values()), piece) for share, piece in zip(shares, pieces, strict=True)]


def _distance(piece: Piece, point: np.ndarray) -> float:
    """How far `point` lies outside the piece's outline."""
    if len(piece.outline) < 3:
        return 0
    return -cv2.pointPolygonTest(np.array(piece.outline, np.float32), point.tolist(), measureDist=True)


def _in_rows(fragments: Rows, piece: Piece) -> Rows:
    """The detector breaks a line at wide gaps."""
    if piece.level != "region":
        fragments.sort(key=lambda words: min(word.box[is_vertical(piece)] for word in words))
        return [[word for words in fragments for word in words]] if fragments else []
    left, _, right, _ = piece.box
    bands = []
    for index, words in enumerate(fragments):
        _, top, _, bottom = np.median([word.box for word in words], axis=0).tolist()
        bands.append(Piece("", (min(max(words[0].box[0], left), right), top, right, bottom), id=str(index)))
    rows = into_lines(sorted(bands, key=lambda band: band.box[1]))
    return [[word for band in row for word in fragments[int(band.id or 0)]] for row in rows]


def likeness(text: str, rows: Rows) -> float:
    """From 0 to 1. Unrelated texts of one language reach about 0.2."""
    ours = "".join(word.text for row in rows for word in row)
    return Levenshtein.normalized_similarity("".join(text.split()).casefold(), ours.casefold())


def agreement(texts: list[str], seen: list[Rows]) -> float | None:
    """How alike the given texts and ours are, or None if we read too little or too badly to judge."""
    words = [word for rows in seen for row in rows for word in row]
    ours, theirs = "".join(word.text for word in words).casefold(), "".join("".join(texts).split()).casefold()
    if min(len(ours), len(theirs)) < _ENOUGH_LETTERS:
        return None
    score = float(np.average(list(map(likeness, texts, seen, strict=False)), weights=[len(text) for text in texts]))
    alphabet = set(ours)
    readable = sum(letter in alphabet or letter.isascii() or name(letter, "").startswith("CJK") for letter in theirs)
    is_sure = np.mean([word.confidence.get("text", 1) for word in words]) > 0.9
    return score if score > 0.5 or (readable > 0.8 * len(theirs) and is_sure) else None
