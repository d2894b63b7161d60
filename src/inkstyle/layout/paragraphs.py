"""Which lines of a column belong together."""

from bisect import bisect_right
from itertools import groupby, pairwise

from inkstyle.layout.geometry import Frame, Piece, even, extent
from inkstyle.layout.headings import LARGER, BodyText, share
from inkstyle.layout.lists import BULLETS, RINGS, marker_of
from inkstyle.layout.rows import LEADER, Row, column_rows, overlap, reads_on

Group = list[list[Piece]]
"""The cells of a block, each with its lines. Only a row has more than one cell."""

SENTENCE_ENDS = tuple(".!?:;。！？：")
_CHOICES = tuple(BULLETS + "☐☑☒❏❑")


def group_paragraphs(pieces: list[Piece], frame: Frame, body: BodyText) -> list[Group]:
    """The paragraphs and table rows of one column, from top to bottom."""
    groups: list[Group] = []
    for row in column_rows(pieces):
        if not (groups and len(groups[-1]) > 1 and _extend_cells(groups[-1], row, body)):
            groups.append([[piece] for piece in row])
    result: list[Group] = []
    for tabular, stretch in groupby(groups, key=lambda group: len(group) > 1):
        if tabular:
            result += stretch
        else:
            result += [[paragraph] for paragraph in split_paragraphs([group[0][0] for group in stretch], frame, body)]
    return result


def split_paragraphs(lines: list[Piece], frame: Frame, body: BodyText) -> list[list[Piece]]:
    """The paragraphs of lines that stand one below another."""
    return [paragraph for chunk in _chunks(lines, body) for paragraph in _paragraphs(chunk, frame, body)]


def _extend_cells(cells: Group, row: Row, body: BodyText) -> bool:
    """Add `row` to the cells above it if it is only their wrapped text, and say whether it was."""
    lefts = [cell[0].left for cell in cells]
    places = [max(bisect_right(lefts, piece.center) - 1, 0) for piece in row]
    if len(set(places)) < len(places):
        return False
    pairs = [(cells[place][-1], piece) for place, piece in zip(places, row, strict=True)]
    for place, (above, piece) in zip(places, pairs, strict=True):
        intrudes = place + 1 < len(cells) and piece.right > lefts[place + 1]
        if intrudes or not overlap(above, piece) or not _close(above, piece, body) or LEADER.search(above.text[-12:]):
            return False
    if places[0] == 0:  # a new row has something in its first cell too, so only the wording can tell
        others_go_on = all(reads_on(above, piece) or piece.text.startswith(_CHOICES) for above, piece in pairs[1:])
        wrapped = reads_on(*pairs[0]) and (len(row) < len(cells) or others_go_on)
    else:
        wrapped = any(reads_on(above, piece) or len(above.line.words) >= 4 for above, piece in pairs)
    if wrapped:
        for place, piece in zip(places, row, strict=True):
            cells[place].append(piece)
    return wrapped


def _close(above: Piece, below: Piece, body: BodyText) -> bool:
    """Whether two lines are alike in size and no further apart than the lines of a paragraph."""
    small, large = sorted((above.em, below.em))
    alike = large / small < (1.25 if below.above is above else LARGER)
    return alike and below.baseline - above.baseline < max(body.leading + 0.25, 1.4) * large


def _chunks(lines: list[Piece], body: BodyText) -> list[list[Piece]]:
    """Cut at white space and at changes of size."""
    chunks = [[lines[0]]]
    for above, below in pairwise(lines):
        widely_spaced = below.above is above and reads_on(above, below) and not above.text.endswith(SENTENCE_ENDS)
        widely_spaced = widely_spaced and abs(above.em - below.em) < 0.1 * below.em and above.width > 20 * above.em
        if overlap(above, below) and (_close(above, below, body) or widely_spaced):
            chunks[-1].append(below)
        else:
            chunks.append([below])
    return chunks


def _paragraphs(chunk: list[Piece], frame: Frame, body: BodyText) -> list[list[Piece]]:
    """Cut evenly spaced lines at short lines, indents, list markers and changes of weight or pitch."""
    measure = extent(chunk)
    paragraphs = [[chunk[0]]]
    for line, following in zip(chunk[1:], [*chunk[2:], None], strict=False):
        current = paragraphs[-1]
        if (
            _starts_item(current, line)
            or _changes_weight(current[-1], line)
            or _changes_pitch(current[-1], line)
            or _ends_short(current[-1], line, measure, frame, body)
            or _changes_indent(current, line, following)
        ):
            paragraphs.append([line])
        else:
            current.append(line)
    return paragraphs


def _starts_item(current: list[Piece], line: Piece) -> bool:
    """A number or a dash can also fall at the start of a line in the middle of a sentence."""
    marker = marker_of(line)
    if marker is None:
        return False
    in_list = marker_of(current[0]) is not None and line.left < current[0].left + line.em
    return marker in BULLETS + RINGS or in_list or current[-1].text.endswith(SENTENCE_ENDS)


def _changes_weight(above: Piece, below: Piece) -> bool:
    return not reads_on(above, below) and abs(share([above], "bold") - share([below], "bold")) > 0.85


def _changes_pitch(above: Piece, below: Piece) -> bool:
    """From prose to a listing, or back. A word or two of code may end a sentence."""
    monospaced = [{word.style.font_class == "mono" for word in piece.line.words} for piece in (above, below)]
    return monospaced[0].isdisjoint(monospaced[1]) and below.baseline - above.baseline > 1.5 * below.em


def _ends_short(above: Piece, below: Piece, measure: Frame, frame: Frame, body: BodyText) -> bool:
    """Whether the next word would have fitted on the line, so that the break was the author's."""
    aligned = abs(above.left - below.left) < 0.5 * above.em
    centered = abs(above.center - below.center) < 0.5 * above.em and not aligned
    if above.em > LARGER * body.em and centered:  # titles are broken by eye
        return False
    flush_right = abs(above.right - below.right) < 0.5 * above.em
    ragged_left = (centered or (flush_right and not aligned)) and above.left - measure.left > 3 * above.em
    room = measure.width - above.width if ragged_left else measure.right - above.right
    x0, _, x1, _ = below.line.words[0].box
    next_word = x1 - x0 if len(below.line.words) > 1 or below.text.isascii() else below.em  # CJK breaks anywhere
    if reads_on(above, below) and not above.text.endswith(SENTENCE_ENDS):
        return room > next_word + max(1.5 * above.em, 0.2 * measure.width)
    if measure.width < 0.6 * frame.width and above.above is None and below.above is None:
        room = frame.right - above.right  # the longest line of an address is not a full line
    return room > next_word + above.em


def _changes_indent(current: list[Piece], line: Piece, following: Piece | None) -> bool:
    above = current[-1]
    tolerance = 0.6 * line.em
    shift = line.left - above.left
    if abs(shift) < tolerance:
        return False
    ended = above.text.endswith(SENTENCE_ENDS)
    returns = following is not None and abs(following.left - above.left) < tolerance
    if shift > 0 and returns and ended and not marker_of(above):
        return True
    if len(current) == 1:  # the second line may hang, or stand left of an indented first line
        return False
    if len(current) == 2 or abs(current[-2].left - above.left) > tolerance:  # the left edge may be the ragged one
        recent = (*current[-2:], line)
        if even([piece.center for piece in recent], line.em) or even([piece.right for piece in recent], line.em):
            return False
    return ended or shift > 0 or not reads_on(above, line)
