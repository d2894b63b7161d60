"""Grouping the words of a page into entities, for a form that comes without any."""

from inkstyle.document import Page, Word, enclose
from inkstyle.training.forms.funsd import Boxed, Entity

_WIDEST_GAP = 1.3  # between two words, in heights of their line
_LEADING = 0.7  # between two lines, likewise
_PROSE = 5  # words, from which a line may run on into the next


def _phrases(words: list[Word], height: int) -> list[list[Word]]:
    phrases = [words[:1]]
    for word in words[1:]:
        last = phrases[-1][-1]
        is_far = word.box[0] - last.box[2] > _WIDEST_GAP * height
        if is_far or last.text.endswith((":", "?")) or last.style.handwritten != word.style.handwritten:
            phrases.append([])
        phrases[-1].append(word)
    return phrases


def _runs_on(above: list[Word], below: list[Word]) -> bool:
    (left, top, right, bottom), box = (enclose([word.box for word in words]) for words in (above, below))
    is_near = -0.5 < (box[1] - bottom) / max(bottom - top, 1) < _LEADING and box[0] < right and left < box[2]
    return is_near and len(above) >= _PROSE and not any(words[-1].text.endswith(":") for words in (above, below))


def group_entities(page: Page) -> list[Entity]:
    groups: list[list[list[Word]]] = []
    for line in page.lines:
        for phrase in _phrases(line.words, line.box[3] - line.box[1]):
            if groups and _runs_on(groups[-1][-1], phrase):
                groups[-1].append(phrase)
            else:
                groups.append([phrase])
    joined = [[word for phrase in group for word in phrase] for group in groups]
    return [
        Entity(
            id=number,
            text=" ".join(word.text for word in words),
            box=enclose([word.box for word in words]),
            words=[Boxed(text=word.text, box=word.box) for word in words],
        )
        for number, words in enumerate(joined)
    ]
