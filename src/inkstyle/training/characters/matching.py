"""Pairing detections with true characters, for the loss and for the figures."""

from collections.abc import Iterable

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn import functional
from torchvision import ops

from inkstyle.lines.strips import HEIGHT
from inkstyle.style.characters import WINDOW
from inkstyle.training.loop import Batch
from inkstyle.training.taco.six_heads import NOTHING, mean_over_fonts

_CLASS_WEIGHT, _L1_WEIGHT, _GIOU_WEIGHT = 2, 2 / HEIGHT, 2  # boxes are in strip pixels
_LEAST_IOU = 0.5
_EDGE = 12  # strip pixels at each end of a window, where a character may be cut


def _focal(logits: Tensor, targets: Tensor) -> Tensor:
    """Without a class weight: a third of the queries are characters, and 0.5 stays the threshold."""
    loss: Tensor = ops.sigmoid_focal_loss(logits, targets, alpha=-1)
    return loss


@torch.no_grad()
def assign(boxes: Tensor, presence: Tensor, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    """Hungarian matching: the window, the query and the true character of each pair."""
    cost = _CLASS_WEIGHT * (_focal(presence, torch.ones_like(presence)) - _focal(presence, torch.zeros_like(presence)))
    said = boxes[:, :, None].expand(-1, -1, batch["boxes"].shape[1], -1)
    true = batch["boxes"][:, None].expand_as(said)
    costs = cost[..., None] + _L1_WEIGHT * (said - true).abs().sum(-1)
    costs += _GIOU_WEIGHT * ops.generalized_box_iou_loss(said, true)
    pairs = [
        (window, query, character)
        for window, (each, count) in enumerate(zip(costs.nan_to_num().cpu(), batch["counts"].tolist(), strict=True))
        for query, character in zip(*linear_sum_assignment(each[:, :count].numpy()), strict=True)
    ]
    windows, queries, characters = torch.tensor(pairs, dtype=torch.long, device=boxes.device).reshape(-1, 3).T
    return windows, queries, characters


def detection_loss(presence: Tensor, matched: tuple[Tensor, Tensor], said: Tensor, true: Tensor) -> Tensor:
    """For each true character. `said` and `true` are the boxes of the `matched` queries."""
    targets = torch.zeros_like(presence).index_put(matched, presence.new_ones(()))
    total: Tensor = _CLASS_WEIGHT * _focal(presence, targets).sum()
    total = total + _L1_WEIGHT * functional.l1_loss(said, true, reduction="sum")
    total = total + _GIOU_WEIGHT * ops.generalized_box_iou_loss(said, true, "sum")
    return total / max(len(true), 1)


def _is_inside(boxes: Tensor) -> Tensor:
    return (boxes[:, 0] + boxes[:, 2] - WINDOW).abs() / 2 < WINDOW / 2 - _EDGE


def _pair_fonts(boxes: Tensor, fonts: Tensor, true_boxes: Tensor, true_fonts: Tensor) -> Tensor:
    """Rows of the font that was said and the true one, with NOTHING for a missed or a false character."""
    overlaps = ops.box_iou(boxes, true_boxes)
    rows, columns = map(torch.from_numpy, linear_sum_assignment((overlaps * (overlaps >= _LEAST_IOU)).numpy(), True))
    good = overlaps[rows, columns] >= _LEAST_IOU
    said, false = torch.full_like(true_fonts, NOTHING), _is_inside(boxes)
    said[columns[good]], false[rows[good]] = fonts[rows[good]], False
    extra = torch.stack([fonts, torch.full_like(fonts, NOTHING)], dim=1)[false]
    return torch.cat([torch.stack([said, true_fonts], dim=1)[_is_inside(true_boxes)], extra])


def character_figures(found: Iterable[tuple[Tensor, Tensor]], batch: Batch) -> dict[str, float]:
    """From each window's boxes and fonts: the F1 of the boxes alone, and precision and recall by font."""
    truths = zip(batch["boxes"], batch["labels"][..., 0], batch["counts"], strict=True)
    paired = [_pair_fonts(*said, boxes[:n], fonts[:n]) for said, (boxes, fonts, n) in zip(found, truths, strict=True)]
    said, true = torch.cat(paired).T
    hits = ((said != NOTHING) & (true != NOTHING)).sum()
    return {"found": float(2 * hits / (hits + len(true))), **mean_over_fonts(said, true)}
