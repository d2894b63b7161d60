"""Accents that are drawn apart from their letters, as TeX draws them."""

from operator import attrgetter
from unicodedata import combining, normalize

from inkstyle.pdf.characters import Character

_COMBINING_FORM = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)


def compose_accents(characters: list[Character]) -> list[Character]:
    """Merge each accent that is drawn on its own into the letter that it stands on."""
    merged = set()
    marks = {text for text in set(map(attrgetter("text"), characters)) if text in _COMBINING_FORM or combining(text)}
    if not marks:
        return characters
    for index, accent in enumerate(characters):
        if accent.text not in marks:
            continue
        mark = _COMBINING_FORM.get(accent.text, accent.text)
        for letter in characters[max(index - 2, 0) : index + 3]:
            under_it = letter.box[0] - 0.1 * letter.em < accent.middle < letter.box[2] + 0.1 * letter.em
            if letter is accent or not under_it or abs(letter.y - accent.y) > 0.5 * letter.em:
                continue
            composed = normalize("NFC", letter.text.replace("ı", "i") + mark)
            if len(composed) == 1:
                x0, y0, x1, y1 = zip(letter.box, accent.box, strict=True)
                letter.text, letter.box = composed, (min(x0), min(y0), max(x1), max(y1))
                letter.after_space |= accent.after_space and accent.order < letter.order
                merged.add(accent)
                break
    return [character for character in characters if character not in merged]
