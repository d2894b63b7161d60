"""Training the runs of a plan, each on one core for its share of the budget."""

import json
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import torch

from inkstyle.files import write_atomically
from inkstyle.training.characters.stage import train_characters
from inkstyle.training.experiments.columns import column_figures, shipped_model
from inkstyle.training.experiments.plan import Run
from inkstyle.training.loop import logged_figures
from inkstyle.training.pool import require_pools
from inkstyle.training.recipe import Recipe
from inkstyle.training.taco.classify import classify
from inkstyle.training.taco.finetune import finetune, load_finetuned
from inkstyle.training.taco.pretrain import pretrain

_STAGES: dict[str, Callable[[Recipe], None]] = {
    "pretrain": pretrain,
    "classify": classify,
    "characters": train_characters,
    "finetune": finetune,
}
_TRIAL_STEPS = 8, 25  # for a large backbone or a short run, and otherwise
# glibc would give each step's tensors back to the system, and fault them in again for the next.
_KEEP_MEMORY = dict.fromkeys(("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"), str(2**30))


def recipe_of(base: Recipe, run: Run, **more: object) -> Recipe:
    """The recipe that trains `run`, in a folder of its own."""
    changes: dict[str, Any] = {"processes": 1, "machines": 1, **run.settings, **more}
    if run.stage != "pretrain":
        changes["start_from"] = str(base.folder / run.after.name / "pretrain" / "last.ckpt") if run.after else ""
    parts: dict[str, Any] = {run.stage: replace(getattr(base, run.stage), **changes)}
    encoder: dict[str, Any] = dict(run.encoder)
    return replace(base, folder=base.folder / run.name, encoder=replace(base.encoder, **encoder), **parts)


def _steps_in(seconds: float, base: Recipe, run: Run) -> int:
    """From a short trial. A resumed run keeps the number, or its schedule would change."""
    record = base.folder / run.name / "steps"
    if not record.exists():
        with tempfile.TemporaryDirectory() as folder:
            steps = _TRIAL_STEPS["backbone" not in run.encoder and seconds >= 60]
            trial = replace(recipe_of(base, run, steps=steps, validation=()), folder=Path(folder))
            _STAGES[run.stage](trial)
            each = logged_figures(trial.checkpoint(run.stage))[-1]["cpu_seconds"]
        write_atomically(record, str(max(round(seconds / each), 1)).encode())
    return int(record.read_bytes())


def result_of(base: Recipe, run: Run) -> dict[str, float] | None:
    """None until the run has finished."""
    path = base.folder / run.name / "result.json"
    return json.loads(path.read_bytes()) if path.exists() else None


def _trained(base: Recipe, run: Run, unit: float) -> dict[str, float]:
    if run.stage == "finetune" and not run.share:
        return column_figures(recipe_of(base, run), *shipped_model(base))
    steps = _steps_in(run.share * unit, base, run) if run.share else base.classify.steps
    recipe = recipe_of(base, run, steps=steps)
    _STAGES[run.stage](recipe)
    logged = logged_figures(recipe.checkpoint(run.stage))
    starts = [0, *(entry["step"] for entry in logged)]
    seconds = sum(entry["cpu_seconds"] * (entry["step"] - start) for entry, start in zip(logged, starts, strict=False))
    result = logged[-1] | {"samples": steps * getattr(recipe, run.stage).batch, "minutes": seconds / 60}
    return result | (column_figures(recipe, *load_finetuned(recipe)) if run.stage == "finetune" else {})


def _train(base: Recipe, run: Run, unit: float) -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    folder = base.folder / run.name
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "log.txt").open("a", encoding="utf-8") as log, redirect_stderr(log):
        result = _trained(base, run, unit)
    write_atomically(folder / "result.json", json.dumps(result).encode())


def train_runs(base: Recipe, runs: list[Run], unit: float, jobs: int) -> None:
    """Train those that have not finished. A run with a share of 1 gets `unit` seconds."""
    for stage in {run.stage for run in runs}:
        require_pools(base, getattr(base, stage))
    os.environ.update(_KEEP_MEMORY)
    waiting = [run for run in runs if result_of(base, run) is None]
    workers = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        started: dict[str, Future[None]] = {}
        for run in sorted(waiting, key=lambda run: (run.stage != "pretrain", -run.share)):  # no long one comes last
            if run.after and run.after.name in started:
                started[run.after.name].result()
            started[run.name] = workers.submit(_train, base, run, unit)
        for count, (name, future) in enumerate(started.items(), 1):
            future.result()
            print(f"{name}: done, {count} of {len(started)}", file=sys.stderr, flush=True)
    finally:
        workers.shutdown(cancel_futures=True)
