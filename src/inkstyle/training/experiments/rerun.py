"""The whole of `inkstyle train experiments`."""

from dataclasses import replace

from inkstyle.errors import UsageError
from inkstyle.files import write_atomically
from inkstyle.training.build_pools import build_missing_pools
from inkstyle.training.experiments import pictures
from inkstyle.training.experiments.plan import GRAD_CAM, T_SNE, TABLES, runs_of
from inkstyle.training.experiments.report import table_text
from inkstyle.training.experiments.runner import result_of, train_runs
from inkstyle.training.recipe import Recipe


def rerun(recipe: Recipe, tables: list[int], minutes: float, jobs: int) -> str:
    """Train what is missing, write the tables and the figures whose runs exist, and return the tables."""
    if unknown := set(tables) - TABLES.keys():
        raise UsageError(f"there is no table {min(unknown)}; the paper has 1 to {len(TABLES)}")
    if recipe.encoder.backbone != "compact":
        raise UsageError("the experiments vary the compact encoder; leave out `backbone`")
    pools = recipe.classify.validation
    if not pools or (5 in tables and tuple(recipe.characters.validation) != tuple(pools)):
        raise UsageError("`classify` and `characters` need the same `validation` pools, with the test pool last")
    build_missing_pools(recipe, jobs)
    base = replace(recipe, folder=recipe.folder / f"{minutes:g}-minutes")
    train_runs(base, runs_of(tables), 60 * minutes, jobs)
    for name, draw, runs in (("t-sne", pictures.draw_tsne, T_SNE), ("grad-cam", pictures.draw_grad_cam, GRAD_CAM)):
        if all(result_of(base, run) for run in runs.values()):
            write_atomically(base.folder / f"{name}.png", draw(base, runs))
    finished = [number for number in TABLES if all(result_of(base, run) for run in runs_of([number]))]
    write_atomically(base.folder / "tables.md", "\n".join(table_text(base, number) for number in finished).encode())
    return "\n".join(table_text(base, number) for number in tables)
