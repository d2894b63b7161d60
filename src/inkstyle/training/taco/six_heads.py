"""The paper's six attributes as classes: their labels, linear heads, loss and figures."""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from inkstyle.lines.strips import Pixels
from inkstyle.style.attributes import FLAGS
from inkstyle.style.characters import DETECTED_FLAGS
from inkstyle.training.labels import UNKNOWN, Rows
from inkstyle.training.taco.heads import PAPER_WEIGHTS, class_loss

ATTRIBUTES = ("font", "color", *DETECTED_FLAGS)
COLORS = ("black", "grey", "white", "red", "orange", "green", "teal", "blue", "purple")
NOTHING = -2
"""In place of a font, where a character was missed or made up."""
_HUE_ENDS = (15, 70, 160, 195, 260, 335)  # degrees; red follows the last again
_LEAST_SHARE = 0.005  # of the samples, for a font to count in the mean over fonts


def color_classes(colors: Pixels) -> NDArray[np.int64]:
    """Indices into `COLORS` for rows of RGB."""
    hue = cv2.cvtColor(colors[None].astype(np.float32), cv2.COLOR_RGB2HSV)[0, :, 0]
    hued = COLORS.index("red") + np.searchsorted(_HUE_ENDS, hue) % len(_HUE_ENDS)
    return np.where(np.ptp(colors, axis=1) < 45, np.searchsorted((80, 200), colors.mean(1)), hued)


def labels_of(characters: Rows, font_classes: NDArray[np.int64]) -> NDArray[np.int64]:
    """A column for each of `ATTRIBUTES`."""
    flags = characters["flags"][:, [FLAGS.index(name) for name in DETECTED_FLAGS]].clip(UNKNOWN)
    return np.column_stack([font_classes[characters["font"]], color_classes(characters["color"]), flags])


class SixHeads(nn.Linear):
    def __init__(self, width: int, fonts: int) -> None:
        self.sizes = [fonts, len(COLORS), 2, 2, 2, 2]
        super().__init__(width, sum(self.sizes))

    def split(self, logits: Tensor) -> tuple[Tensor, ...]:
        return torch.split(logits, self.sizes, dim=-1)

    def decide(self, logits: Tensor) -> Tensor:
        return torch.stack([part.argmax(-1) for part in self.split(logits)], dim=-1)

    def losses(self, logits: Tensor, labels: Tensor) -> dict[str, Tensor]:
        parts = dict(zip(ATTRIBUTES, map(class_loss, self.split(logits), labels.T, strict=True), strict=True))
        loss = torch.stack([PAPER_WEIGHTS.get(name, 1) * part for name, part in parts.items()]).sum()
        return {"loss": loss, "font": parts["font"].detach()}


def mean_over_fonts(said: Tensor, true: Tensor) -> dict[str, float]:
    """Precision and recall of each font that is not rare, averaged; and their harmonic mean, as in the paper."""
    said, true = said[true != UNKNOWN], true[true != UNKNOWN]
    fonts, counts = torch.unique(true, return_counts=True)
    fonts = fonts[(counts >= _LEAST_SHARE * len(true)) & (fonts != NOTHING)]
    is_said, is_true = said[:, None] == fonts, true[:, None] == fonts
    hits = (is_said & is_true).sum(0)
    precision, recall = float((hits / is_said.sum(0).clamp(min=1)).mean()), float((hits / is_true.sum(0)).mean())
    return {"precision": precision, "recall": recall, "f1": 2 * precision * recall / (precision + recall or 1)}


def attribute_figures(said: Tensor, labels: Tensor) -> dict[str, float]:
    known = labels != UNKNOWN
    accuracies = (said == labels).sum(0) / known.sum(0)
    figures = dict(zip(ATTRIBUTES, accuracies.tolist(), strict=True)) | {"average": float(accuracies.nanmean())}
    return figures | mean_over_fonts(said[:, 0], labels[:, 0])
