"""The one training loop: seeded batches, progress, checkpoints, and resuming."""

import json
import logging
import signal
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import lightning
import numpy as np
import torch
from lightning.pytorch.utilities.exceptions import SIGTERMException
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset

from inkstyle.errors import OutputError, UsageError
from inkstyle.training.recipe import StageRecipe
from inkstyle.training.weight_files import load_checkpoint, load_state
from inkstyle.training.whole_batch import batch_norms_shared

Batch = dict[str, Tensor]
Sampler = Callable[[np.random.Generator], Batch]
_FIGURES = "figures.jsonl"


class Stage(lightning.LightningModule):
    """A stage of training: its losses for a batch, and its figures on validation data."""

    fonts: Sequence[str] = ()
    """The names of its font classes, which its checkpoint keeps."""

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """`loss` is minimised; the other entries are only shown."""
        raise NotImplementedError

    def figures(self) -> dict[str, float]:
        return {}

    def training_step(self, batch: Batch) -> dict[str, Tensor]:
        with batch_norms_shared():
            return self.losses(batch)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["fonts"] = list(self.fonts)


class _Batches(IterableDataset[Batch]):
    """A batch depends on the seed, the step and the process alone, so a resumed run sees what it would have seen."""

    def __init__(self, sample: Sampler, recipe: StageRecipe, first: int, rank: int) -> None:
        self.sample, self.recipe, self.first, self.rank = sample, recipe, first, rank

    def __iter__(self) -> Iterator[Batch]:
        worker = torch.utils.data.get_worker_info()
        offset, stride = (worker.id, worker.num_workers) if worker else (0, 1)
        for step in range(self.first + offset, self.recipe.steps, stride):
            yield self.sample(np.random.default_rng([self.recipe.seed, step, self.rank]))


class _Keeper(lightning.Callback):
    """Shows progress, and at intervals measures the model and saves it."""

    def __init__(self, checkpoint: Path, recipe: StageRecipe, first: int) -> None:
        self.checkpoint, self.recipe, self.first = checkpoint, recipe, first
        self.recent: dict[str, list[float]] = defaultdict(list)
        self.started = time.monotonic()
        self.clock = [time.process_time()]

    def on_train_batch_start(self, trainer: lightning.Trainer, *_: Any) -> None:
        step = trainer.global_step * trainer.world_size + trainer.global_rank
        torch.manual_seed(self.recipe.seed << 32 | step)  # MAEM's masks

    def on_train_batch_end(self, trainer: lightning.Trainer, stage: Any, outputs: Any, *_: Any) -> None:
        step, steps = trainer.global_step, self.recipe.steps
        for name, value in outputs.items():
            self.recent[name].append(value.item())
        self.clock.append(time.process_time())
        due = step % self.recipe.checkpoint_every == 0 or step == steps
        if not due and step % 200:
            return
        figures = {name: float(np.mean(values)) for name, values in self.recent.items()}
        figures["cpu_seconds"] = float(np.median(np.diff(self.clock)))  # of a step
        self.recent.clear()
        del self.clock[:-1]
        if due:
            self._save(trainer, stage)
        if not trainer.is_global_zero:
            return
        if due:
            with torch.no_grad():
                figures |= stage.eval().figures()
            stage.train()
        with self.checkpoint.with_name(_FIGURES).open("a", encoding="utf-8") as log:
            print(json.dumps({"step": step} | figures), file=log)
        left = (time.monotonic() - self.started) / (step - self.first) * (steps - step) / 60
        shown = "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
        print(f"step {step}/{steps}, {left:.0f} min left  {shown}", file=sys.stderr, flush=True)

    def _save(self, trainer: lightning.Trainer, stage: Stage) -> None:
        if not all(weight.isfinite().all() for weight in stage.parameters()):
            raise OutputError(f"training diverged by step {trainer.global_step}; {self.checkpoint} is left as it was")
        partial = self.checkpoint.with_suffix(".partial")
        trainer.save_checkpoint(partial)  # every process must call it, and the first one writes
        if trainer.is_global_zero:
            partial.replace(self.checkpoint)


def fastest_precision() -> str:
    """Of a recipe. bfloat16 is slow where the hardware only emulates it."""
    on_gpu = torch.cuda.is_available()
    is_native = torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()
    return "bf16-mixed" if is_native else "32-true"


def logged_figures(checkpoint: Path) -> list[dict[str, float]]:
    """What the run that made `checkpoint` has shown so far."""
    log = checkpoint.with_name(_FIGURES)
    return [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()] if log.exists() else []


def fit(stage: Stage, sample: Sampler, recipe: StageRecipe, checkpoint: Path) -> None:
    """Train to the recipe's last step, from `checkpoint` if it exists, on a GPU if there is one."""
    for part in ("pytorch", "fabric"):
        logging.getLogger(f"lightning.{part}").setLevel(logging.ERROR)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    first = 0
    if checkpoint.exists():
        saved = load_checkpoint(checkpoint)
        first = saved["global_step"]
        load_state(stage, saved["state_dict"], checkpoint)  # Lightning would report a misfit with a traceback
    if first >= recipe.steps:
        print(f"{checkpoint}: all {recipe.steps} steps are done", file=sys.stderr)
        return
    if torch.cuda.is_available() and recipe.processes > torch.cuda.device_count():
        raise UsageError(f"{recipe.processes} processes need a GPU each, and there are {torch.cuda.device_count()}")
    trainer = lightning.Trainer(
        accelerator="auto",
        devices=recipe.processes,
        num_nodes=recipe.machines,
        # No stage uses all of the encoder's layers in every step.
        strategy="ddp_find_unused_parameters_true" if recipe.processes * recipe.machines > 1 else "auto",
        precision=recipe.precision,  # type: ignore[arg-type]
        max_steps=recipe.steps,
        callbacks=_Keeper(checkpoint, recipe, first),
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    # Only a fork can hand workers the sampler, which is a closure over the pools.
    workers = min(torch.get_num_threads(), 12) if torch.cuda.is_available() and sys.platform == "linux" else 0
    batches = DataLoader(
        _Batches(sample, recipe, first, trainer.global_rank),
        batch_size=None,
        num_workers=workers,
        multiprocessing_context="fork" if workers else None,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")  # advice on workers and on resuming, both seen to
        try:
            trainer.fit(stage, batches, ckpt_path=checkpoint if first else None)
        except SIGTERMException:  # it exits with 0, and a script would go on to the next stage
            sys.exit(128 + signal.SIGTERM)
