"""What the name of a font says about its family, weight and slant."""

import re
from dataclasses import dataclass
from functools import lru_cache

from inkstyle.pdf.families import usual_spelling


@dataclass(frozen=True, slots=True)
class Face:
    """One member of a font family."""

    family: str | None = None
    bold: bool = False
    italic: bool = False
    small_caps: bool = False
    unknown: frozenset[str] = frozenset()
    pictorial: bool = False
    """The font draws symbols where its codes say letters."""
    math: bool = False
    wave: bool = False
    """The font is the one from which TeX takes its wavy underline."""
    symbols: str | None = None
    """`Symbol`, `TeX` or `Wingdings`, for the fonts whose codes have a known meaning."""


ANONYMOUS = Face(unknown=frozenset({"font", "font_class", "bold", "italic", "small_caps"}))

_SUBSET_PREFIX = re.compile(r"^(?:[A-Z]{6}\+)+")
_MADE_UP_NAME = re.compile(
    r"^(?:$|Adv[A-Z0-9]|CairoFont|CIDFont|MSTT|TT[0-9A-F]{1,8}(?:[ot]\d\d)?$|T3Font|Type ?3|Untitled|Unnamed|Unknown"
    r"|Generic|GlyphLess|[Ff]ont[\W_]?[0-9A-Fa-f]*$|[A-Za-z]{1,3}[-_]?\d+(?:[-_+]\d+)*$|[0-9A-Fa-f-]{8,}$|[\W\d_])"
)
_PICTORIAL = re.compile(r"dings|dingbat|awesome|icons|marvosym|MT-?Extra", re.IGNORECASE)
_MATH_ITALIC = re.compile(r"^(?:CMMI|CMB?SY|EU[FSR][MB]|RSFS|r?(?:n?tx|n?px)b?mi|MTMI|RMTMI)|Math-?Italic|MI\d*$", re.I)
_SYMBOLS = re.compile(
    r"Symbol|StandardSym|Math|Emoji|^(?:CMEX|MS[AB]M|LASY|LINE\d|LCIRCLE|wasy|stmary|n?[tp]x(?:b?sy|ex)|MT(?:SY|EX))",
    re.IGNORECASE,
)

_TEX_SHAPE = re.compile(r"^(?:CM|SF|EC|TC)([A-Z]{1,6})\d{1,4}$", re.IGNORECASE)
_TEX_SANS = {"SS", "SSI", "SSBX", "SSDC", "SSQ", "SSQI", "SI", "SX", "SO"}
_TEX_TYPEWRITER = {"TT", "ITT", "SLTT", "TCSC", "TEX", "VTT", "IT", "ST", "TC", "VT"}
_TEX_ROMAN = {"R", "RM", "B", "BX", "RB", "TI", "SL", "BXTI", "BXSL", "BI", "BL", "CSC", "CC", "XC", "SC", "OC", "U"}
_TEX_BOLD = {"B", "BX", "RB", "BXTI", "BXSL", "BI", "BL", "XC", "OC", "SSBX", "SSDC", "SX", "SO"}
_TEX_ITALIC = {"TI", "SL", "BXTI", "BXSL", "BI", "BL", "SC", "OC", "SSI", "SSQI", "SI", "SO", "ITT", "SLTT", "IT", "ST"}
_TEX_SMALL_CAPS = {"CSC", "CC", "XC", "SC", "OC", "TCSC", "TC"}
_LATIN_MODERN = re.compile(r"^(?:LM|NewCM)(Roman|Sans|Mono|(?=\d))")
_LIBERTINE = re.compile(r"^Lin(Libertine|Biolinum)(?:Display)?[TO]?_?([RBZ]?)([IO]?)")

_WORD = re.compile(r"W1G|No9|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_BOLD = {"bold", "bd", "bld", "bol", "semibold", "demibold", "extrabold", "ultrabold", "demi", "sb", "smbd"}
_BOLD |= {"black", "blk", "heavy", "hv", "bolditalic", "boldoblique", "boldital"}
_MEDIUM = {"medium", "medi", "med", "md"}
_ITALIC = {"italic", "ital", "ita", "it", "oblique", "obli", "obl", "slanted", "slant", "kursiv"}
_ITALIC |= {"bolditalic", "boldoblique", "boldital"}
_CONDENSED = {"condensed", "cond", "cn"}
_SMALL_CAPS = {"sc", "caps", "smallcaps"}
_PLAIN = {"regular", "regu", "reg", "rg", "normal", "roman", "book", "light", "thin", "extralight", "ultralight"}
_PLAIN |= {"semilight", "semi", "extra", "ultra", "small"}
_STYLE_WORDS = _BOLD | _MEDIUM | _ITALIC | _CONDENSED | _SMALL_CAPS | _PLAIN
_VENDOR_WORDS = {"mt", "ps", "psmt", "std", "pro", "lt", "bt", "itc", "w1g", "com", "ot", "identity"}
_ROMAN_FAMILY = re.compile(r"^(?:Times[-_ ]?New|Nimbus)[-_ ]?Roman|^Bookman[-_ ]?Old[-_ ]?Style|^AdobeCorpID-Myriad")


@lru_cache(1024)
def parse_font_name(name: str) -> Face | None:
    """The face that a PostScript or Windows font name stands for; None for a name that a program made up."""
    name = _SUBSET_PREFIX.sub("", name).lstrip("*@")
    if name.upper() == "LASY6":
        return Face(unknown=ANONYMOUS.unknown, wave=True)
    if _PICTORIAL.search(name):
        return Face(unknown=ANONYMOUS.unknown, pictorial=True, symbols=_symbols_of(name))
    if _MATH_ITALIC.search(name) and not usual_spelling(name) and not name.lower().endswith("demi"):
        return Face(italic=True, unknown=ANONYMOUS.unknown, math=True, symbols=_symbols_of(name))
    if _SYMBOLS.search(name):
        return Face(unknown=ANONYMOUS.unknown, math=True, symbols=_symbols_of(name))
    if face := _tex_face(name):
        return face
    if _MADE_UP_NAME.match(name) and not usual_spelling(name):
        return None
    return _named_face(name)


def _symbols_of(name: str) -> str | None:
    if re.match(r"CMB?SY|LMMathSymbols|n?[tp]xb?sy$", name):
        return "TeX"
    match = re.match(r"(Symbol|Wingdings)(?![- ]?\d)", name)
    return match[1] if match else None


def _tex_face(name: str) -> Face | None:
    if (match := _TEX_SHAPE.match(name)) and (shape := match[1].upper()) in _TEX_ROMAN | _TEX_SANS | _TEX_TYPEWRITER:
        suffix = " Sans" if shape in _TEX_SANS else " Typewriter" if shape in _TEX_TYPEWRITER else ""
        return Face("Computer Modern" + suffix, shape in _TEX_BOLD, shape in _TEX_ITALIC, shape in _TEX_SMALL_CAPS)
    if match := _LATIN_MODERN.match(name):
        words = {word.lower() for word in _WORD.findall(name)}
        family = "Computer Modern" + {"Sans": " Sans", "Mono": " Typewriter"}.get(match[1], "")
        return Face(family, bool(words & _BOLD), bool(words & _ITALIC), "caps" in words)
    if match := _LIBERTINE.match(name):
        return Face(f"Linux {match[1]}", match[2] in ("B", "Z"), bool(match[3]))
    return None


def _named_face(name: str) -> Face | None:
    family_words, style_words = _split(name)
    if not family_words:
        return None
    style = {word.lower() for word in style_words}
    spaced = " ".join(family_words)
    family = usual_spelling(spaced) or spaced
    bold, medium = bool(style & _BOLD), bool(style & _MEDIUM)
    if family == "Nimbus Roman" and medium:  # URW's name for the bold of its Times
        bold = True
    elif family == "Arial" and "black" in style:
        family = "Arial Black"
    elif "narrow" in style and "Narrow" not in family:
        family += " Narrow"
    elif style & _CONDENSED:
        family += " Condensed"
    # Japanese and Korean foundries give weights as numbers or letters, each on its own scale.
    coded_weight = re.search(r"(?:W\d|Pro\d{3}|[a-z](?:[EUDP]?B|[EU]))$", name)
    unsure = not bold and (medium or coded_weight or family == "Impact")
    small_caps = bool(style & _SMALL_CAPS) and "CJK" not in name and not family.startswith(("Noto", "Source Han"))
    return Face(family, bold, bool(style & _ITALIC), small_caps, frozenset({"bold"} if unsure else ()))


def _split(name: str) -> tuple[list[str], list[str]]:
    """The words of the family, and those that follow it."""
    if match := _ROMAN_FAMILY.match(name):
        return _WORD.findall(match[0]), _WORD.findall(name[match.end() :])
    name = re.sub(r"(?<=CJK)[a-z]{2}", "", name)  # the region
    words: list[str] = _WORD.findall(name)
    # One hyphen or comma ends the family, unless it stands for a space, as in MS-Mincho.
    head = _WORD.findall(re.split(r"[-,+]", name)[0])
    spaced_by_hyphens = head in (["MS"], ["ITC"]) or (name.count("-") > 1 and len(head) == 1)
    end = len(words) if spaced_by_hyphens else len(head)
    end = next((i for i in range(1, end) if words[i].lower() in _STYLE_WORDS), end)
    return [word for word in words[:end] if word.lower() not in _VENDOR_WORDS], words[end:]
