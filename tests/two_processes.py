"""One step of pre-training, saving its loss and gradients: `two_processes.py PROCESSES`, beside toy.toml.

A single process takes the batches of both.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from inkstyle.training.batches import join
from inkstyle.training.loop import fit
from inkstyle.training.pool import Pool
from inkstyle.training.recipe import load_recipe
from inkstyle.training.taco.pretrain import Pretraining
from inkstyle.training.taco.segments import draw_views


class Watched(Pretraining):
    def losses(self, batch):
        self.seen = super().losses(batch)
        return self.seen

    def on_before_optimizer_step(self, optimizer):
        found = {name: weight.grad for name, weight in self.named_parameters() if weight.grad is not None}
        found |= {name: self.seen[name].detach() for name in ("loss", "kl")} | dict(self.named_buffers())
        torch.save(found, f"{self.trainer.world_size}-{self.global_rank}.pt")


torch.Tensor.float = torch.Tensor.double  # in single precision, a rounding that tips one ReLU shows in the gradients
processes, recipe = int(sys.argv[1]), load_recipe(Path("toy.toml"))
settings = replace(recipe.pretrain, steps=1, processes=processes, temperature=0.05, precision="64-true")
recipe = replace(recipe, pretrain=settings, encoder=replace(recipe.encoder, delta=0))  # masks are random
pool = Pool(recipe.pool("toy"))


def sample(rng):
    generators = [rng] if processes == 2 else [np.random.default_rng([0, 0, rank]) for rank in (0, 1)]
    return join([draw_views(pool, 4, each, color=True) for each in generators])


torch.manual_seed(0)
fit(Watched(recipe), sample, settings, Path(f"run-{processes}/last.ckpt"))
