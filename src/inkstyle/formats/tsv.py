"""Reading Tesseract's TSV."""

from itertools import groupby

from inkstyle.errors import InputError
from inkstyle.formats.pieces import GivenPage, Piece, page_size, to_numbers

HEADER = "level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight\tconf\ttext"
_PAGE, _WORD = 1, 5


def read(text: str) -> list[GivenPage]:
    """The text is never quoted, so this is not CSV: a word may start with a quotation mark."""
    rows = [_row(line.removesuffix("\r"), number) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    pages: list[GivenPage] = []
    for (level, page, *_), same in groupby(filter(None, rows), key=lambda row: row[0][:5]):
        pieces = [piece for _, piece in same]
        if level == _PAGE:
            pages += [GivenPage([], page_size(*piece.box[2:]), number=int(page)) for piece in pieces]
        elif not pages:
            raise InputError("the TSV has no row for its first page")
        elif level == _WORD and (words := [piece for piece in pieces if piece.text.strip()]):
            pages[-1].lines.append(words)
    return pages


def _row(line: str, number: int) -> tuple[list[float], Piece] | None:
    """None for a header, which is repeated where files were joined."""
    if line.startswith(HEADER):
        return None
    fields = line.split("\t", 11)
    numbers = to_numbers(" ".join(fields[:11]).replace(",", "."))
    if len(numbers) != 11 or (numbers[0] == _WORD and len(fields) < 12):
        raise InputError(f"row {number} of the TSV is damaged or truncated")
    left, top, width, height, percent = numbers[6:]
    confidence = percent / 100 if percent >= 0 else None
    return numbers, Piece("".join(fields[11:]), (left, top, left + width, top + height), confidence=confidence)
