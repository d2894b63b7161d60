"""Optimisers and their schedule."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from inkstyle.errors import UsageError
from inkstyle.training.recipe import StageRecipe


def orthogonalize(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, with the five Newton-Schulz steps of Muon (Jordan et al., 2024)."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalize(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class MuonWithAdamW(torch.optim.AdamW):
    """Muon for the hidden weights, AdamW for the rest. PyTorch's own Muon takes no convolution kernels."""

    def __init__(
        self, hidden: Iterable[nn.Parameter], rest: Iterable[nn.Parameter], recipe: StageRecipe, dtype: torch.dtype
    ) -> None:
        groups: list[dict[str, Any]] = [{"params": list(rest), "weight_decay": 0.0}, {"params": list(hidden)}]
        super().__init__(groups, recipe.learning_rate, (0.9, 0.98), weight_decay=recipe.weight_decay, foreach=True)
        self.dtype = dtype

    def step(self, closure: Any = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        group = self.param_groups[1]
        with torch.no_grad():
            for weight in (weight for weight in group["params"] if weight.grad is not None):
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                self.state[weight].setdefault("step", torch.zeros(()))  # AdamW looks for it when it loads a state
                momentum.lerp_(weight.grad, 0.05)
                update = orthogonalize(weight.grad.lerp(momentum, 0.95).flatten(1).to(self.dtype))
                rate = group["lr"] * 0.2 * max(update.shape) ** 0.5  # steps as large as AdamW's
                weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update.reshape(weight.shape), alpha=rate)
                weight.grad = None  # so that AdamW passes over it
        super().step()
        return loss


def configure(model: nn.Module, hidden: nn.Module, recipe: StageRecipe, *groups: dict[str, Any]) -> Any:
    """Lightning's optimiser settings for `model`. Muon takes the weight matrices of `hidden`, a part of it.

    `groups` are further parameters, with settings of their own.
    """
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer: torch.optim.Optimizer
    match recipe.optimizer:
        case "muon":
            inner = {id(weight) for weight in hidden.parameters() if weight.ndim > 1 and weight.shape[1] > 1}
            matrices, rest = ([w for w in trained if (id(w) in inner) == wanted] for wanted in (True, False))
            optimizer = MuonWithAdamW(
                matrices, rest, recipe, torch.bfloat16 if "bf16" in recipe.precision else torch.float32
            )
        case "adamw":
            optimizer = torch.optim.AdamW(trained, recipe.learning_rate, weight_decay=recipe.weight_decay)
        case "sgd":
            optimizer = torch.optim.SGD(trained, recipe.learning_rate, momentum=0.9, weight_decay=recipe.weight_decay)
        case other:
            raise UsageError(f"no such optimizer: {other}")
    for group in groups:
        optimizer.add_param_group(group)

    def warm_up_then_cosine(step: int) -> float:
        warm_up = min((step + 1) / min(100, recipe.steps / 10), 1)
        return warm_up * (0.505 + 0.495 * math.cos(math.pi * min(step / recipe.steps, 1)))

    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, warm_up_then_cosine)
    return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
