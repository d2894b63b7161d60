"""Words as the formats that keep their boxes show them."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from inkstyle.document import Line, Page, Run, Struck, Word, enclose
from inkstyle.formats.spans import printable, unstruck
from inkstyle.formats.writing import Result


def shown(word: Word, struck: Struck) -> Word | None:
    """The word with printable text, and with `struck` applied. None if nothing is left of it."""
    if word.runs is None and not word.style.strike and word.text.isprintable() and word.text.strip():
        return word
    runs = [
        Run(text=text, box=run.box, style=run.style if struck == "mark" else unstruck(run.style))
        for run in word.parts
        if (text := printable(run.text)) and not (struck == "drop" and run.style.strike)
    ]
    return with_runs(word, runs)


def shown_lines(lines: Iterable[Line], struck: Struck) -> list[Line]:
    kept = ((line, [each for word in line.words if (each := shown(word, struck))]) for line in lines)
    return [line.model_copy(update={"words": words}) for line, words in kept if words]


def with_runs(word: Word, runs: list[Run]) -> Word | None:
    """What is left of `word` if it has only these runs."""
    alike = [list(same) for _, same in groupby(runs, key=lambda run: run.style)]
    runs = [
        Run(text="".join(run.text for run in same), box=enclose([run.box for run in same]), style=same[0].style)
        for same in alike
    ]
    if not runs:
        return None
    text, styles = "".join(run.text for run in runs), [run.style for run in runs]
    return word.model_copy(
        update={
            "text": text,
            "box": word.box if text == word.text else enclose([run.box for run in runs]),
            "style": word.style if word.style in styles else max(runs, key=lambda run: len(run.text)).style,
            "runs": runs if len(runs) > 1 else None,
        }
    )


def letters_of(word: Word) -> list[Run]:
    """Each character, with an equal share of its run's box."""
    letters = []
    for run in word.parts:
        x0, y0, x1, y1 = run.box
        count, is_vertical = len(run.text), len(run.text) > 2 and y1 - y0 > 2 * (x1 - x0)
        start, stop = (y0, y1) if is_vertical else (x0, x1)
        for index, letter in enumerate(run.text):
            first, last = (start + (stop - start) * each // count for each in (index, index + 1))
            box = (x0, first, x1, last) if is_vertical else (first, y0, last, y1)
            letters.append(Run(text=letter, box=box, style=run.style))
    return letters


def is_partly_struck(word: Word) -> bool:
    return len({run.style.strike for run in word.runs or ()}) > 1


def at_least_one_page(result: Result) -> Sequence[Page]:
    """For the formats that cannot do without."""
    return result.pages or [Page(number=1, width=1, height=1, dpi=72)]
