"""Which characters do not mean what their font says, and what the signs of symbol fonts mean."""

import unicodedata
from collections import defaultdict
from statistics import median

from inkstyle.pdf.characters import UNMAPPED, Character

UNREADABLE = "\ufffd"

_UNREADABLE_CATEGORIES = {"Cc", "Cn", "Co", "Cs", "Zs", "Zl", "Zp"}
_MOST_BROKEN = 0.25  # of a font's characters; past it the rest are not to be trusted either

# Signs that reach equally high and low in any Latin font, be it one of capitals or of small capitals.
_EQUALS = ("ABCDEFGHIKLMNOPRSTUVWXYZ", "acemnorsuvwx", "bdhkl", "gpqy", "!#%&?", "()[]", "'\"")
_LOW = ".,_"
_SAME_REACH = 0.12  # ems
_MOST_MISSHAPEN = 0.2
_FEWEST_SIGNS = 6

_SIGNS = {
    "Symbol": dict(
        zip(
            "ABGDEZHQIKLMNXOPRSTUFCYWabgdezhqiklmnxoprVstufcyw-£¥¬®°±³´¶·¸¹º»Ö×Þåò",
            "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩαβγδεζηθικλμνξοπρςστυφχψω−≤∞←→°±≥×∂•÷≠≡≈√⋅⇒∑∫",
            strict=True,
        )
    )
    | {sign: sign for sign in "!#%&()+,./0123456789:;<=>?[]_{|}"},
    "TeX": dict(zip("\x0f0hik", "•′⟨⟩∥", strict=True)),
    "Wingdings": dict(zip("JLlmnopqruvw\x9f\xa1§¨«Øßàèðûüýþ", "☺☹●○■□□❑❒◆❖⬥•○▪☐★➢←→➔⇨✗✓☒☑", strict=True)),
}


def check_maps(characters: list[Character]) -> None:
    """Put in doubt the characters whose text cannot be right."""
    by_font: defaultdict[int, list[Character]] = defaultdict(list)
    for character in characters:
        by_font[character.pen.font].append(character)
    for members in by_font.values():
        face = members[0].pen.face
        samples = {member.text: member for member in members}
        unreadable = {
            text for text in samples if text == UNREADABLE or unicodedata.category(text) in _UNREADABLE_CATEGORIES
        }
        if face.pictorial or face.symbols:
            _name_signs(members, unreadable)
            continue
        for member in members if unreadable else []:
            if member.text in unreadable:
                member.text, member.unknown = UNREADABLE, UNMAPPED
        broken = [member for member in members if member.unknown]
        if len(broken) > _MOST_BROKEN * len(members) or (not face.math and _is_garbled(members, samples)):
            for member in members:
                member.unknown = UNMAPPED


def _name_signs(members: list[Character], unreadable: set[str]) -> None:
    """Word processors give a sign its code in the font, either as it is or moved into the private use area."""
    face = members[0].pen.face
    signs = _SIGNS.get(face.symbols or "", {})
    for member in members:
        if member.unknown or member.text in unreadable or (face.pictorial and member.text <= "\xff"):
            code = ord(member.text)
            member.text = signs.get(chr(code - 0xF000 if code >> 8 == 0xF0 else code), UNREADABLE)
            member.unknown = UNMAPPED if member.text == UNREADABLE else frozenset()


def _is_garbled(members: list[Character], samples: dict[str, Character]) -> bool:
    """Whether the glyphs lack the shapes of the characters that they are said to be. `samples` has one of each."""
    if len(samples) < _FEWEST_SIGNS:
        return False
    accented = {text for text in samples if "\xc0" <= text <= "\xff"}
    if len(accented) > 8 and sum(member.text in accented for member in members) > 0.6 * len(members):
        return True  # another alphabet's code page, taken for Latin-1
    reach = {text: ((c.y - c.box[1]) / c.em, (c.y - c.box[3]) / c.em) for text, c in samples.items()}
    wrong = [reach[text][0] > 0.35 for text in _LOW if text in reach]
    wrong += [c.end - c.start < 0.6 * c.em for text, c in samples.items() if "一" <= text <= "鿿"]
    for equals in _EQUALS:
        if len(met := [reach[text] for text in equals if text in reach]) > 1:
            top, bottom = map(median, zip(*met, strict=True))
            wrong += [max(abs(high - top), abs(low - bottom)) > _SAME_REACH for high, low in met]
    return len(wrong) >= _FEWEST_SIGNS and sum(wrong) > _MOST_MISSHAPEN * len(wrong)
