"""Font families as people know them, by the names that PDFs give them."""

import re

from inkstyle.clones import name_key
from inkstyle.document import FontClass

_FAMILIES: dict[FontClass, str] = {
    "serif": """
        Times New Roman, Times, Liberation Serif, Tinos, Nimbus Roman, FreeSerif, TeX Gyre Termes, TeX Gyre Pagella,
        TeX Gyre Schola, TeX Gyre Bonum, Cambria, Caladea, Georgia, Gelasio, Computer Modern, Palatino, Book Antiqua,
        Palatino Linotype, URW Palladio, P052, C059, Century, Century Schoolbook, New Century Schoolbook, Bookman,
        Bookman Old Style, URW Bookman, Garamond, Adobe Garamond, EB Garamond, Linux Libertine, DejaVu Serif, Charter,
        XCharter, Minion, Baskerville, Libre Baskerville, Caslon, Adobe Caslon, Bodoni, Didot, Constantia, Utopia,
        Sabon, Bembo, Melior, Merriweather, Lora, Playfair Display, STIX, STIX Two Text, PT Serif, IBM Plex Serif,
        Rockwell, American Typewriter, Lucida Bright, Sylfaen, SimSun, NSimSun, FangSong, MingLiU, PMingLiU,
        KoPub Batang, Noto Serif CJK""",
    "sans": """
        Arial, Arial Narrow, Arial Black, Arial Rounded, Arial Unicode MS, Helvetica, Helvetica Neue, Arimo, FreeSans,
        TeX Gyre Heros, TeX Gyre Adventor, Calibri, Carlito, Candara, Corbel, Aptos, Segoe UI, Verdana, Tahoma,
        Trebuchet MS, Roboto, Lato, Montserrat, Raleway, Inter, Poppins, Barlow, Nunito, Ubuntu, Oswald, Myriad,
        Frutiger, Univers, Futura, Avenir, Avenir Next, Gotham, Optima, Proxima Nova, Lucida Grande, Linux Biolinum,
        DejaVu Sans, PT Sans, IBM Plex Sans, Meta Plus, TT Hoves, Tajawal, Zapf Humanist 601, SimHei, Microsoft YaHei,
        Meiryo, DengXian, Shin Go, KoPub Dotum, Noto Sans CJK""",
    "mono": """
        Courier, Courier New, Courier Prime, Cousine, Consolas, Menlo, Monaco, Inconsolata, Lucida Console, FreeMono,
        TeX Gyre Cursor, DejaVu Sans Mono, IBM Plex Mono, JetBrains Mono, Source Code, Fira Code, Letter Gothic""",
    "script": "Comic Sans MS, URW Chancery, Zapf Chancery, Monotype Corsiva, Lucida Handwriting, Zapfino",
    "display": "Impact, Algerian, Cooper, Stencil, Bebas Neue",
}

_ALIASES = {
    "nimbusromno9l": "Nimbus Roman",
    "nimbusromanno9l": "Nimbus Roman",
    "nimbussanl": "Nimbus Sans",
    "nimbussansl": "Nimbus Sans",
    "nimbusmonl": "Nimbus Mono",
    "nimbusmonol": "Nimbus Mono",
    "texgyretermesx": "TeX Gyre Termes",
    "texgyrepagellax": "TeX Gyre Pagella",
    "urwpalladiol": "URW Palladio",
    "urwchanceryl": "URW Chancery",
    "urwbookmanl": "URW Bookman",
    "urwgothicl": "URW Gothic",
    "centuryschl": "Century Schoolbook",
    "newcenturyschlbk": "New Century Schoolbook",
    "agaramond": "Adobe Garamond",
    "acaslon": "Adobe Caslon",
    "bitstreamcharter": "Charter",
    "adobecorpidmyriad": "Myriad",
    "stixgeneral": "STIX",
    "cmuserif": "Computer Modern",
    "cmusansserif": "Computer Modern Sans",
    "cmutypewriter": "Computer Modern Typewriter",
    "mspgothic": "MS PGothic",
    "mspmincho": "MS PMincho",
}

_CLASS_WORDS: list[tuple[FontClass, str]] = [
    ("mono", r"Mono\b|Typewriter"),
    ("sans", r"Sans|Gothic|gothic|Grotes|Dotum|Gulim|Helvetica|Arial|Aptos|Frutiger|Myriad|Univers|Roboto|Hei\b"),
    ("serif", r"Serif|Slab|Roman|Antiqua|Garamond|Mincho|Batang|Myungjo|Song\b"),
    ("script", r"Script|Hand"),
]


_CLASS_OF = {name.strip(): font_class for font_class, names in _FAMILIES.items() for name in names.split(",")}
_SPELLING_OF = {name_key(name): name for name in _CLASS_OF} | _ALIASES


def usual_spelling(family: str) -> str | None:
    """The name of a well-known family, however `family` spaces or abbreviates it."""
    return _SPELLING_OF.get(name_key(family))


def class_of(family: str) -> FontClass | None:
    """The class of a family that is well known, or whose name tells."""
    by_word = (font_class for font_class, words in _CLASS_WORDS if re.search(words, family))
    return _CLASS_OF.get(family) or next(by_word, None)
