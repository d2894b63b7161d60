"""The held-out pages, read from their pixels before and after."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from inkstyle.engine import Engine
from inkstyle.evaluation.scores import FLAGS, Scores
from inkstyle.evaluation.specimens import Specimen
from inkstyle.settings import Settings
from inkstyle.threads import map_in_order

COUNTED = (*FLAGS, "font", "size", "text")
_SURE = 0.9


def count_errors(model: Path | None, specimens: Iterable[Specimen], attributes: Iterable[str] = ()) -> Counter[str]:
    """`words`, and how many of them are wrong in each attribute. Without a truth, how many are `doubtful`."""
    engine, counts = Engine(Settings(model=model, added_fonts=None)), Counter[str]()
    for specimen, page in map_in_order(lambda one: (one, engine.read_page(one.image, None)), specimens):
        if specimen.truth:
            scores = Scores(attributes)
            mistakes = scores.add([word for line in specimen.truth for word in line.words], page.words)
            counts.update(mistake.attribute for mistake in mistakes)
            counts["words"] += scores.words
        else:
            least = (min(word.confidence[name] for name in (*FLAGS, "text")) for word in page.words)
            counts.update(words=len(page.words), doubtful=sum(confidence < _SURE for confidence in least))
    return counts


def report(kind: str, pages: int, before: Counter[str], after: Counter[str], attributes: Iterable[str]) -> str:
    rows = {name: (before[name], after[name]) for name in (["doubtful"] if kind == "scans" else COUNTED)}
    if kind != "scans":
        rows["all"] = sum(before[name] for name in COUNTED), sum(after[name] for name in COUNTED)
    rows |= {name: (before[name], after[name]) for name in attributes}
    title = f"{kind}: {'' if kind == 'scans' else 'errors in '}{after['words']} words of {pages} held-out pages"
    lines = [
        f"  {name:18}{first:>8}{second:>8}" for name, (first, second) in ({"": ("before", "after")} | rows).items()
    ]
    return "\n".join([title, *lines])
