"""The results as Markdown tables, beside the paper's."""

from statistics import mean

from inkstyle.training.experiments.plan import TABLES, Row, Table
from inkstyle.training.experiments.runner import result_of
from inkstyle.training.recipe import Recipe

_NAMES = {"f1": "F1", "found": "boxes F1", "color": "colour"}


def _percent(values: list[float]) -> str:
    """Of several seeds, the mean and half of their range."""
    return f"{100 * mean(values):.1f}" + (f" ± {50 * (max(values) - min(values)):.1f}" if len(values) > 1 else "")


def _cells(base: Recipe, table: Table, row: Row) -> list[str]:
    results = [result_of(base, run) or {} for run in row.runs]
    trained = [result_of(base, run) or {} for run in (row.runs[0], row.runs[0].after) if run and run.share]
    *others, scored = base.classify.validation
    names = [*(f"{scored}/{figure}" for figure in table.figures), *(f"{pool}/{table.main}" for pool in others)]
    return [
        row.label,
        *(_percent([result[name] for result in results]) if name in results[0] else "given" for name in names),
        " / ".join(f"{figure:.1f}" for figure in row.paper),
        f"{sum(result['samples'] for result in trained) / 1000:.0f}" if trained else "",
        f"{sum(result['minutes'] for result in trained):.1f}" if trained else "",
    ]


def table_text(base: Recipe, number: int) -> str:
    """Figures are of the last validation pool. Each other pool gets one column."""
    table = TABLES[number]
    names, main = [_NAMES.get(name, name) for name in table.figures], _NAMES.get(table.main, table.main)
    paper = " / ".join(names[-len(table.rows[0].paper) :])
    others = [f"{main}, {pool}" for pool in base.classify.validation[:-1]]
    header = ["", *names, *others, f"paper's {paper}", "1000 samples", "CPU-minutes"]
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *(_cells(base, table, row) for row in table.rows)]
    return f"### Table {number}. {table.title}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
