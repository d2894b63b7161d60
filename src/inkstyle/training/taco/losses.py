"""SimSiam's loss with the paired-view scoring module: the paper's equations 3 to 5."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def distance(first: Tensor, second: Tensor) -> Tensor:
    """Negative cosine similarity, for each row."""
    return -functional.cosine_similarity(first.float(), second.float())


def pair_scores(z_i: Tensor, h_j: Tensor, z_k: Tensor, temperature: float) -> Tensor:
    """Equation 3. Pairs of typical difficulty, as judged from the intact view `z_k`, get the most weight."""
    difficulty = (distance(z_k, z_i) + distance(z_k, h_j)) / 2
    return torch.softmax(-(difficulty - difficulty.mean()).abs() / temperature, dim=0)


def scored_cosine_loss(z_i: Tensor, z_j: Tensor, h_i: Tensor, h_j: Tensor, scores: Tensor) -> Tensor:
    """Equation 4. `h` are the predictions made from the projections `z`, which pass no gradient here."""
    return (scores * (distance(z_i.detach(), h_j) + distance(z_j.detach(), h_i))).sum() / 2


def uniformity_loss(scores: Tensor) -> Tensor:
    """The second term of equation 5, without its weight: KL(uniform || scores) / log N."""
    log_count = math.log(len(scores))
    return (-log_count - scores.log()).mean() / log_count


def spread(projections: Tensor) -> Tensor:
    """The collapse measure: near 1 when the samples spread over the sphere, 0 when they all coincide."""
    deviation: Tensor = functional.normalize(projections.detach().float()).std(0).mean()
    return deviation * math.sqrt(projections.shape[1])
