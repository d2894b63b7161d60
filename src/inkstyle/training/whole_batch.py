"""Statistics over the batch of all processes, so that several of them compute what one would."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor, distributed
from torch.nn import functional
from torch.overrides import TorchFunctionMode


class _Sum(torch.autograd.Function):
    """Every process's loss depends on the sum, so its gradient is a sum as well."""

    @staticmethod
    def forward(_: Any, values: Tensor) -> Tensor:
        total = values.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return _Sum.forward(context, gradient)


_sum_over_processes: Callable[[Tensor], Tensor] = _Sum.apply


def _processes() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def is_first_process() -> bool:
    return _processes() == 1 or distributed.get_rank() == 0


def from_all_processes(rows: Tensor) -> Tensor:
    """The rows of every process, in their order. Gradients flow back to each."""
    if _processes() == 1:
        return rows
    before, after = distributed.get_rank(), _processes() - 1 - distributed.get_rank()
    return _sum_over_processes(functional.pad(rows.float(), (0, 0, before * len(rows), after * len(rows))))


def _batch_norm(
    values: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> Tensor:
    others = [0, *range(2, values.ndim)]
    count = values.numel() // values.shape[1] * _processes()
    own_variance, own_mean = torch.var_mean(values.float(), others, correction=0)
    means, variances = from_all_processes(torch.cat([own_mean, own_variance])[None]).chunk(2, dim=1)
    mean, variance = means.mean(0), variances.mean(0) + means.var(0, correction=0)
    if running_mean is not None and running_var is not None:
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(variance.detach() * count / (count - 1), momentum)
    scale = (variance + eps).rsqrt() * (1 if weight is None else weight)
    shift, shape = (0 if bias is None else bias) - mean * scale, (-1, *[1] * (values.ndim - 2))
    return torch.addcmul(shift.reshape(shape), values, scale.reshape(shape)).to(values.dtype)


class _SharedBatchNorms(TorchFunctionMode):
    """PyTorch's SyncBatchNorm needs GPUs, and would drop the activation that timm's norm layers hold."""

    def __torch_function__(self, function: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        shared = function is functional.batch_norm and kwargs["training"]
        return (_batch_norm if shared else function)(*args, **kwargs or {})


def batch_norms_shared() -> AbstractContextManager[object]:
    return _SharedBatchNorms() if _processes() > 1 else nullcontext()
