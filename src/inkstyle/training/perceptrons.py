"""Fitting the small networks that weigh measurements: the gate, and the judge of inks."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn

from inkstyle.lines.strips import Floats
from inkstyle.perceptron import Perceptron

_STEPS, _BATCH = 8000, 512


def fit_perceptron(
    facts: Floats, targets: Floats, widths: list[int], loss: Callable[[Tensor, Tensor], Tensor]
) -> Perceptron:
    """`widths` are those of the hidden layers and the output. `loss` takes some outputs and their targets."""
    inputs, wanted = torch.from_numpy(facts), torch.from_numpy(targets)
    mean, spread = inputs.mean(0), inputs.std(0).nan_to_num() + 1e-2
    torch.manual_seed(0)
    linears = [nn.Linear(*sizes) for sizes in pairwise([facts.shape[1], *widths])]
    network = nn.Sequential(*(part for linear in linears for part in (linear, nn.ReLU())))[:-1]
    optimizer = torch.optim.AdamW(network.parameters(), 6e-3, weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, _STEPS)
    for _ in range(_STEPS):
        rows = torch.randint(len(inputs), (_BATCH,))
        optimizer.zero_grad()
        loss(network((inputs[rows] - mean) / spread), wanted[rows]).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        schedule.step()
    with torch.no_grad():  # the first layer takes over the scaling of the facts
        linears[0].weight.div_(spread)
        linears[0].bias.sub_(linears[0].weight @ mean)
    return Perceptron([(linear.weight.detach().numpy().T, linear.bias.detach().numpy()) for linear in linears])
