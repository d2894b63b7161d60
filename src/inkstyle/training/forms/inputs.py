"""A form as tensors, varied at random for training."""

import re
import zlib
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from inkstyle.lines.strips import Floats
from inkstyle.training.forms.form import CANVAS, Form
from inkstyle.training.forms.funsd import LABELS
from inkstyle.training.loop import Batch

TOKENS = 2**14  # buckets for words and their parts
TRAITS, RELATIONS = 22, 14
_MOST_TOKENS = 64
_FORGOTTEN = 0.3  # of the tokens, in training
_LEFT_OUT = 0.1  # of the entities, at most


def _tokens(text: str) -> list[int]:
    """Of its first and last words: each word, its start, and its shape. And how the text ends."""
    words = re.findall(r"\w+|[^\w\s]", re.sub(r"\d", "9", text))
    found = [f"end {text.strip()[-1:]}"]
    for word in words[:16] + words[16:][-4:]:
        shape = re.sub(r"(.)\1\1+", r"\1\1", "".join("A" if c.isupper() else "a" if c.islower() else c for c in word))
        found += [f"word {word.lower()}", f"start {word.lower()[:4]}", f"shape {shape}"]
    buckets = [1 + zlib.crc32(token.encode(errors="replace")) % (TOKENS - 1) for token in found]
    return buckets + [0] * (_MOST_TOKENS - len(buckets))


def _text_traits(text: str) -> list[float]:
    text = text.strip()
    shares = [sum(map(test, text)) / max(len(text), 1) for test in (str.isdigit, str.isupper, str.islower)]
    signs = [text.endswith(":"), text.endswith("?"), text.endswith("."), ":" in text, text[:1] == "(", not text]
    return [*shares, *signs, text.istitle(), len(text) == 1, np.log1p(len(text)) / 2, np.log1p(len(text.split()))]


def _squashed(values: NDArray[Any]) -> Floats:
    return np.asarray(np.sign(values) * np.log1p(abs(values)) / 2)


def relations_of(boxes: NDArray[Any]) -> Floats:
    """For each pair of boxes, given in text heights: how the second lies to the first."""
    own, other = boxes[:, None], boxes[None]
    shifts, sizes = other - own, boxes[:, 2:] - boxes[:, :2] + 0.1
    gaps = np.maximum(other[..., :2] - own[..., 2:], own[..., :2] - other[..., 2:])
    overlaps = (-gaps / np.minimum(sizes[:, None], sizes[None])).clip(0, 1)
    centres = (shifts[..., :2] + shifts[..., 2:]) / 2
    nearest = []
    for axis in (0, 1):
        for side in (-1, 1):
            distance = np.where((overlaps[..., 1 - axis] > 0.3) & (side * centres[..., axis] > 0), gaps[..., axis], 1e6)
            nearest.append((distance == distance.min(1, keepdims=True)) & (distance < 1e6))
    parts = [_squashed(shifts), _squashed(gaps.clip(0)), _squashed(centres), overlaps, np.stack(nearest, -1)]
    return np.concatenate(parts, -1, dtype=np.float32)


def to_batch(form: Form, rng: np.random.Generator | None = None) -> Batch:
    """With `rng`, the page is stretched and moved, and some entities and tokens are left out."""
    kept, scale, shift = np.arange(len(form.entities)), np.ones(2), np.zeros(2)
    if rng:
        kept = rng.permutation(kept)[int(len(kept) * rng.uniform(0, _LEFT_OUT)) :]
        scale = rng.uniform(0.85, 1.1, 2)
        shift = (1 - scale) / 2 + rng.uniform(-0.05, 0.05, 2)
    matrix = np.column_stack([np.diag(scale), shift * CANVAS])
    ink = cv2.warpAffine(255 - form.canvas, matrix, CANVAS) / np.float32(255)
    entities, in_heights = [form.entities[index] for index in kept], form.boxes[kept] / np.tile(form.text_height, 2)
    tokens = np.array([_tokens(entity.text) for entity in entities])
    if rng:
        in_heights = in_heights * np.tile(scale, 2) + rng.normal(0, 0.05, in_heights.shape)
        tokens *= rng.random(tokens.shape) > _FORGOTTEN
    boxes, word_boxes = (each * np.tile(scale, 2) + np.tile(shift, 2) for each in (form.boxes[kept], form.word_boxes))
    sizes, ranks = abs(in_heights[:, 2:] - in_heights[:, :2]), boxes[:, 1].argsort().argsort()
    off_centre = 2 * abs(boxes[:, 0] + boxes[:, 2] - 1)
    places = [4 * boxes - 2, np.log(sizes + 0.3), off_centre, ranks / len(ranks), 1 / (1 + ranks)]
    links = {pair for entity in entities for pair in entity.linking}
    measured = {
        "ink": ink[None, None],
        "boxes": boxes,
        "word_boxes": word_boxes,
        "attributes": form.attributes,
        "traits": np.column_stack([[_text_traits(entity.text) for entity in entities], *places]),
        "relations": relations_of(in_heights),
        "links": np.array([[(own.id, other.id) in links for other in entities] for own in entities]),
    }
    return {name: torch.tensor(values, dtype=torch.float32) for name, values in measured.items()} | {
        "tokens": torch.tensor(tokens),
        "labels": torch.tensor([LABELS.index(entity.label or "other") for entity in entities]),
    }
