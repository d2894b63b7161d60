"""The paper's pretext tasks: reordering, cropping and rescaling, and colour jitter."""

from collections.abc import Sequence

import cv2
import numpy as np

from inkstyle.lines.strips import HEIGHT, LUMA, Pixels
from inkstyle.training.labels import Rows
from inkstyle.training.recipe_files import PRETEXT_TASKS

VIEW_WIDTH = 256


def single_style_spans(characters: Rows) -> list[list[tuple[int, int]]]:
    """The columns of each word, grouped into runs of words that look alike. Mixed words are left out."""
    looks = characters[["font", "size", "color", "background", "flags"]]
    firsts = np.flatnonzero(characters["starts_word"])
    changes = np.concatenate([[False], looks[1:] != looks[:-1]])
    spans: list[list[tuple[int, int]]] = [[]]
    left, right = characters["box"][:, 0], characters["box"][:, 2]
    for first, end in zip(firsts, [*firsts[1:], len(characters)], strict=True):
        if changes[first:end].any():
            spans.append([])
        if not changes[first + 1 : end].any():  # each word takes half of the space on either side
            start = (left[first] + right[first - 1]) / 2 if first else left[first] - 3
            stop = (right[end - 1] + left[end]) / 2 if end < len(characters) else right[end - 1] + 3
            if stop - max(start, 0) >= 2:
                spans[-1].append((max(int(start), 0), int(stop)))
    return [span for span in spans if span]


def reorder(words: list[Pixels], rng: np.random.Generator, chance: float = 0.5) -> Pixels:
    order = rng.permutation(len(words)) if rng.random() < chance else np.arange(len(words))
    return np.hstack([words[index] for index in order])


def crop(segment: Pixels, rng: np.random.Generator) -> Pixels:
    """80 to 100% of the height, and 60 to 100% of the width."""
    height, width = segment.shape[:2]
    rows, columns = round(height * rng.uniform(0.8, 1)), max(round(width * rng.uniform(0.6, 1)), 1)
    top, left = rng.integers(height - rows + 1), rng.integers(width - columns + 1)
    return segment[top : top + rows, left : left + columns]


def rescale(segment: Pixels) -> Pixels:
    """As large as fits 32x256, with the aspect ratio kept."""
    height, width = segment.shape[:2]
    scale = min(HEIGHT / height, VIEW_WIDTH / width)
    return np.asarray(cv2.resize(segment, (max(round(width * scale), 1), max(round(height * scale), 1))), np.uint8)


def jitter_color(segment: Pixels, rng: np.random.Generator, chance: float = 0.8) -> Pixels:
    """Brightness, contrast and saturation by up to 0.4, and hue by up to 0.1 of a turn. RGB in and out."""
    if rng.random() >= chance:
        return segment
    brightness, contrast, saturation = rng.uniform(0.6, 1.4, 3)
    mixing = (saturation * np.eye(3) + (1 - saturation) * LUMA) * contrast * brightness
    lift = (1 - contrast) * brightness * (np.array(cv2.mean(segment)[:3]) @ LUMA)
    hsv = cv2.cvtColor(cv2.transform(segment, np.column_stack([mixing, [lift] * 3])), cv2.COLOR_RGB2HSV_FULL)
    hsv[..., 0] += np.uint8(round(rng.uniform(-0.1, 0.1) * 256) % 256)
    return np.asarray(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL), np.uint8)


def augmented(words: list[Pixels], rng: np.random.Generator, tasks: Sequence[str]) -> Pixels:
    """A view of one style's words, not padded yet."""
    view = reorder(words, rng) if "reorder" in tasks else np.hstack(words)
    view = rescale(crop(view, rng) if "crop" in tasks else view)
    return jitter_color(view, rng) if "color" in tasks else view


def three_views(
    words: list[Pixels], rng: np.random.Generator, tasks: Sequence[str] = PRETEXT_TASKS
) -> tuple[Pixels, Pixels, Pixels]:
    """Two augmented views, and the intact one for the scoring module."""
    intact = [task for task in tasks if task == "color"]
    return augmented(words, rng, tasks), augmented(words, rng, tasks), augmented(words, rng, intact)
