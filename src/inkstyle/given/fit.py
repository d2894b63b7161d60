"""Laying a given page over our image, or refusing it."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import groupby

import numpy as np

from inkstyle.document import Line, Word
from inkstyle.errors import InputError
from inkstyle.formats.frame import TURNS, Frame
from inkstyle.formats.pieces import GivenPage, Label, Piece, Rect, hull, part_id
from inkstyle.given.evidence import Evidence, weigh
from inkstyle.given.rows import unwrapped
from inkstyle.lines.strips import Pixels
from inkstyle.pages import PageImage

SHAPE_TOLERANCE = 0.02
MAX_SHARE_OUTSIDE = 0.25
MAX_SHARE_BLANK = 0.4
LEAST_AGREEMENT = 0.3
_SHARE_WORTH_READING = 0.05  # where fewer words than this lack a box, the gaps in the ink will do
_MISFIT = "the given words do not lie on this page's {}; are they another page's?"


class _View:
    """The given page on the image, supposing that its engine saw the image with one particular turn."""

    def __init__(self, given: GivenPage, frame: Frame, image: PageImage, find: Callable[[], list[Line]]) -> None:
        self.frame, self._find = frame, find
        self.pixels = np.rot90(image.pixels, -frame.turn // 90)
        scaled = [[frame.to_view(piece) for piece in line] for line in given.lines]
        clipped = [[piece._replace(box=box) for piece in line if (box := frame.clip(piece.box))] for line in scaled]
        self.lines = [part for line in clipped if line for part in unwrapped(line)]
        self.total = sum(map(len, scaled))
        self.outside = self.total - sum(map(len, clipped))

    @cached_property
    def evidence(self) -> Evidence:
        return weigh(self.lines, self.pixels)

    @cached_property
    def found(self) -> list[list[Word]]:
        return [
            [word.model_copy(update={"box": self.frame.page_to_view(word.box)}) for word in line.words]
            for line in self._find()
        ]

    @cached_property
    def agreement(self) -> float | None:
        from inkstyle.given.sighting import agreement, share_out  # most results never need it

        wholes = [
            line[0] if len(line) == 1 else Piece(" ".join(p.text for p in line), hull(p.box for p in line), "line")
            for line in self.lines
            if line[0].text.strip()
        ]
        return agreement([whole.text for whole in wholes], share_out(self.found, wholes))


def fit_words(given: GivenPage, image: PageImage, find: Callable[[], list[Line]]) -> list[Line]:
    """The lines of `given` in the pixels of `image`, each word with a box that is inside it and not empty.

    `find` runs our own OCR on the page. It is called, once, if words lack boxes or if the boxes seem not to fit.
    """
    view = _choose(_views(given, image, cache(find)))
    lines = [[_word(label, box, view.frame) for label, box in words] for words in _worded(view)]
    return [Line(words=words) for words in lines if words]


def lay_over(given: GivenPage, image: PageImage) -> tuple[Pixels, list[list[Piece]]]:
    """The image turned as `given` has it, and the given lines in its pixels. Only the ink is asked, not the text."""
    view = min(_views(given, image, list), key=lambda view: round(view.evidence.blank or 0, 1))
    if (view.evidence.blank or 0) > MAX_SHARE_BLANK:
        raise InputError(_MISFIT.format("ink"))
    return view.pixels, view.lines


def _views(given: GivenPage, image: PageImage, find: Callable[[], list[Line]]) -> Iterator[_View]:
    """Those in which the given page has the image's shape and lies inside it. There is at least one."""
    refusal, fits = None, False
    for turn in TURNS:
        frame = Frame.of(given, image.width, image.height, image.dpi, turn)
        # The OCR may have seen a fax with its pixels made square, or as they are stored.
        aspects = (1, 1 / image.pixel_aspect if turn % 180 else image.pixel_aspect)
        if not given.relative and all(abs(frame.down / frame.across / each - 1) > SHAPE_TOLERANCE for each in aspects):
            continue
        view = _View(given, frame, image, find)
        if view.outside > MAX_SHARE_OUTSIDE * view.total:
            size = f"{image.width} x {image.height}"
            refusal = refusal or f"{view.outside} of the {view.total} given words lie outside the {size} page"
        elif not turn or view.evidence.blank is not None:  # a turn needs evidence
            fits = True
            yield view
    if not fits:
        width, height = given.size or (0, 0)
        raise InputError(
            refusal
            or f"the given words are for a page of {width:g} x {height:g}, "
            f"which is not the shape of this one, {image.width} x {image.height}"
        )


def _choose(views: Iterator[_View]) -> _View:
    """The ink decides where it can, which is quick. Boxes that were only estimated need the text to be compared."""
    inked = []
    for view in views:
        if view.evidence.is_good:
            return view
        if (view.evidence.blank or 0) <= MAX_SHARE_BLANK:
            inked.append(view)
    if not inked:
        raise InputError(_MISFIT.format("ink"))
    best = max(inked, key=lambda view: view.agreement or 0)
    if (best.agreement or 0) >= LEAST_AGREEMENT:
        return best
    if best.agreement is not None:
        raise InputError(_MISFIT.format("text"))
    best = min(inked, key=lambda view: round(view.evidence.blank or 0, 1))
    are_tight = any(len({piece.box[1] for piece in line}) > 1 for line in best.lines)
    if are_tight and best.evidence.clean is not None and best.evidence.clean < 0.35:
        raise InputError(_MISFIT.format("ink"))
    return best


def _worded(view: _View) -> Iterator[list[tuple[Label, Rect]]]:
    lines = view.lines
    if any(len(line) > 1 for line in lines):  # an engine that finds words found none there: it is a picture or a rule
        lines = [line for line in lines if line[0].level != "region" or line[0].labels]
    pieces = [piece for line in lines for piece in line]
    loose = [piece for piece in pieces if piece.level != "word" or len(piece.labels) > 1]
    if not loose:
        yield from ([(label, piece.box) for piece in line for label in piece.labels] for line in lines)
        return
    from inkstyle.given.locate import locate
    from inkstyle.given.sighting import share_out

    is_worth_reading = any(piece.level == "region" or not piece.labels for piece in loose) or sum(
        len(piece.labels) for piece in loose
    ) > _SHARE_WORTH_READING * len(pieces)
    sightings = iter(share_out(view.found if is_worth_reading else [], pieces))
    for line in lines:
        placed: list[tuple[int, Label, Rect]] = []
        for piece in line:
            seen, labels = next(sightings), piece.labels
            if piece.level == "word" and len(labels) <= 1:
                placed += [(0, label, piece.box) for label in labels]
            elif labels:
                places = locate(piece, seen, view.pixels)
                placed += [(row, label, box) for label, (row, box) in zip(labels, places, strict=True)]
            else:
                ours = [(row, word) for row, words in enumerate(seen) for word in words]
                placed += [
                    (row, Label(word.text, part_id(piece.id, number), word.confidence.get("text")), word.box)
                    for number, (row, word) in enumerate(ours, 1)
                ]
        for _, row in groupby(placed, key=lambda each: each[0]):
            yield [(label, box) for _, label, box in row]


def _word(label: Label, box: Rect, frame: Frame) -> Word:
    x0, y0 = min(round(box[0]), frame.width - 1), min(round(box[1]), frame.height - 1)
    inside = x0, y0, min(max(round(box[2]), x0 + 1), frame.width), min(max(round(box[3]), y0 + 1), frame.height)
    confidence = {} if label.confidence is None else {"text": round(min(max(label.confidence, 0), 1), 4)}
    return Word(text=label.text, box=frame.view_to_page(inside), confidence=confidence, id=label.id)
