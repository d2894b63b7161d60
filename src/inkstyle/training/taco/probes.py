"""Word-level figures on validation data."""

import torch
from torch import Tensor

from inkstyle.style.attributes import FLAGS
from inkstyle.training.labels import UNKNOWN

SIZE_TOLERANCE = 0.04


def flag_f1(logits: Tensor, targets: Tensor) -> dict[str, float]:
    """F1 of each flag that occurs."""
    said, true = (logits > 0) & (targets != UNKNOWN), targets == 1
    scores = 2 * (said & true).sum(0) / (said.sum(0) + true.sum(0))
    return {name: float(score) for name, score, count in zip(FLAGS, scores, true.sum(0), strict=True) if count}


def accuracy(logits: Tensor, targets: Tensor) -> float:
    return float((logits.argmax(-1) == targets)[targets != UNKNOWN].float().mean())


def size_accuracy(log_em: Tensor, targets: Tensor) -> float:
    return float(torch.lt((log_em - targets).abs(), SIZE_TOLERANCE)[~targets.isnan()].float().mean())
