"""Clones of one design are one answer, under the name that people know."""

import re

# fmt: off
STAND_INS: dict[str, tuple[str, ...]] = {
    "Arial": ("Liberation Sans", "Arimo", "Arial Unicode MS", "Arial Unicode"),
    "Helvetica": ("Nimbus Sans", "Nimbus Sans L", "TeX Gyre Heros", "FreeSans", "Helvetica Neue"),
    "Arial Narrow": ("Liberation Sans Narrow", "Nimbus Sans Narrow", "TeX Gyre Heros Cn", "Helvetica Narrow"),
    "Times New Roman": ("Times", "Liberation Serif", "Tinos", "Nimbus Roman", "Nimbus Roman No9 L", "TeX Gyre Termes",
                        "TeX Gyre TermesX", "FreeSerif", "Tempora", "STIX", "STIXGeneral", "XITS", "STEP",
                        "Doulos SIL"),
    "Courier New": ("Courier", "Nimbus Mono", "Nimbus Mono PS", "Nimbus Mono L", "TeX Gyre Cursor", "FreeMono",
                    "Courier Prime", "Courier 10 Pitch"),
    "Liberation Mono": ("Cousine",),
    "Calibri": ("Carlito",),
    "Cambria": ("Caladea",),
    "Georgia": ("Gelasio",),
    "Segoe UI": ("Selawik",),
    "Computer Modern": ("Latin Modern Roman", "LM Roman", "CMU Serif", "NewComputerModern", "NewComputerModern10",
                        "NewComputerModern08"),
    "Computer Modern Sans": ("Latin Modern Sans", "LM Sans", "CMU Sans Serif", "NewComputerModernSans10",
                             "NewComputerModernSans08"),
    "Computer Modern Typewriter": ("Latin Modern Mono", "LM Mono", "CMU Typewriter Text", "NewComputerModernMono10"),
    "Palatino": ("Palatino Linotype", "Book Antiqua", "URW Palladio", "P052", "TeX Gyre Pagella", "TeX Gyre PagellaX",
                 "Domitian"),
    "Century Schoolbook": ("Century", "New Century Schoolbook", "C059", "TeX Gyre Schola", "TeX Gyre ScholaX"),
    "Bookman Old Style": ("Bookman", "URW Bookman", "TeX Gyre Bonum"),
    "Century Gothic": ("URW Gothic", "TeX Gyre Adventor"),
    "Garamond": ("EB Garamond", "Adobe Garamond", "Garamond Libre"),
    "Linux Libertine": ("Linux Libertine O", "Libertinus Serif"),
    "Linux Biolinum": ("Linux Biolinum O", "Libertinus Sans"),
    "Open Sans": ("Noto Sans", "Droid Sans"),
    "Noto Serif": ("Droid Serif",),
    "Source Sans": ("Source Sans Pro", "Source Sans 3"),
    "Source Serif": ("Source Serif Pro", "Source Serif 4"),
    "DejaVu Sans": ("Bitstream Vera Sans", "Arev Sans"),
    "DejaVu Sans Mono": ("Bitstream Vera Sans Mono", "Menlo", "Hack"),
    "Charter": ("XCharter", "Charis SIL", "Bitstream Charter"),
    "Utopia": ("Erewhon", "Heuristica", "Linguistics Pro"),
    "Microsoft YaHei": ("WenQuanYi Micro Hei",),
    "SimHei": ("WenQuanYi Zen Hei",),
    "SimSun": ("AR PL SungtiL GB", "NSimSun"),
    "KaiTi": ("AR PL KaitiM GB",),
    "Noto Sans CJK": ("Noto Sans CJK JP", "Noto Sans CJK SC", "Source Han Sans"),
    "Noto Serif CJK": ("Noto Serif CJK JP", "Noto Serif CJK SC", "Source Han Serif"),
}
# fmt: on


def name_key(name: str) -> str:
    """A name without its case, spaces and punctuation, on which font files disagree."""
    return re.sub(r"[\W_]", "", name).lower()


_KNOWN_AS = {name_key(name): known for known, clones in STAND_INS.items() for name in (known, *clones)}


def known_name(family: str) -> str:
    """The name under which `family` is reported."""
    return _KNOWN_AS.get(name_key(family), family)
