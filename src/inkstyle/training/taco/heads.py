"""The losses of the heads, and the words over which they are judged."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from inkstyle.ocr.alphabet import BLANK
from inkstyle.style.attributes import FLAGS, MEASURES
from inkstyle.training.labels import UNKNOWN

PAPER_WEIGHTS = {"font": 5.0} | dict.fromkeys((*FLAGS, *MEASURES, "text", "ctc"), 1.0)
PAPER_WEIGHTS["passage_font"] = 0.0
_MARGIN, _SHORTEST_PASSAGE = 2.5, 20  # logits, and columns


def flag_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """The mean cross-entropy of each flag, over the places where it is known."""
    known = (targets != UNKNOWN).flatten(0, -2)
    each = functional.binary_cross_entropy_with_logits(logits.float(), targets.float(), reduction="none")
    return (each.flatten(0, -2) * known).sum(0) / known.sum(0).clamp(min=1)


def measure_losses(predicted: Tensor, targets: Tensor) -> Tensor:
    """The mean absolute error of each quantity, where its target is not NaN."""
    known = ~targets.isnan().flatten(0, -2)
    each = functional.smooth_l1_loss(predicted, targets.nan_to_num(), reduction="none", beta=0.01)
    return (each.flatten(0, -2) * known).sum(0) / known.sum(0).clamp(min=1)


def class_loss(logits: Tensor, targets: Tensor) -> Tensor:
    total = functional.cross_entropy(logits.float(), targets, ignore_index=UNKNOWN, reduction="sum")
    return total / (targets != UNKNOWN).sum().clamp(min=1)


def passage_font_loss(head: nn.Module, embeddings: Tensor, fonts: Tensor) -> Tensor:
    """For all that a window has in one font. The margin keeps a font's samples close, so that a stranger shows."""
    known = fonts != UNKNOWN
    windows = torch.arange(len(fonts), device=fonts.device)[:, None].expand_as(fonts)
    numbered = (fonts * len(fonts) + windows)[known]
    keys, passage, counts = torch.unique(numbered, return_inverse=True, return_counts=True)
    sums = embeddings.new_zeros(len(keys), embeddings.shape[-1], dtype=torch.float32)
    logits, targets = head(sums.index_add(0, passage, embeddings[known].float())), keys // len(fonts)
    logits = logits - _MARGIN * functional.one_hot(targets, logits.shape[1])
    return class_loss(logits, torch.where(counts >= _SHORTEST_PASSAGE, targets, UNKNOWN))


def ctc_loss(logits: Tensor, paths: Tensor) -> Tensor:
    """CTC for each frame, against the text that each path spells. Frames of unknown text count as blanks."""
    sure_blank = torch.full_like(logits[0, 0], -30).index_fill(0, paths.new_tensor([BLANK]), 0)
    log_probabilities = torch.where((paths == UNKNOWN)[..., None], sure_blank, logits).float().log_softmax(-1)
    starts = (paths > BLANK) & (paths != functional.pad(paths, (1, -1), value=BLANK))
    lengths = torch.full((len(paths),), paths.shape[1])
    spelled = paths[starts], lengths, starts.sum(1)
    total = functional.ctc_loss(log_probabilities.transpose(0, 1), *spelled, BLANK, "sum", zero_infinity=True)
    return total / paths.numel()


class Words:
    """Pools columns into words. `labels` holds each column's word number, or UNKNOWN between words."""

    def __init__(self, labels: Tensor, least_columns: int = 1) -> None:
        inside = labels != UNKNOWN
        starts = inside & (labels != functional.pad(labels, (1, -1), value=UNKNOWN))
        self._word = ((starts.flatten().cumsum(0)) * inside.flatten()).long()  # word 0 takes the gaps
        self._counts = torch.bincount(self._word)
        self._kept = self._counts >= least_columns
        self._kept[0] = False

    def mean(self, values: Tensor) -> Tensor:
        flat = values.flatten(0, 1).float()
        sums = flat.new_zeros(len(self._counts), flat.shape[1]).index_add(0, self._word, flat)
        return sums[self._kept] / self._counts[self._kept, None]

    def shared(self, labels: Tensor) -> Tensor:
        """The label that all of a word's columns have, or UNKNOWN where they differ."""
        flat = labels.flatten(0, 1).reshape(len(self._word), -1).long()
        index, empty = self._word[:, None].expand_as(flat), flat.new_zeros(len(self._counts), flat.shape[1])
        low, high = (empty.scatter_reduce(0, index, flat, how, include_self=False) for how in ("amin", "amax"))
        return torch.where(low == high, low, UNKNOWN)[self._kept]
