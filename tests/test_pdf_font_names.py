"""Families, weights and slants from the names that PDFs give their fonts."""

import pytest

from inkstyle.pdf.families import class_of
from inkstyle.pdf.font_names import Face, parse_font_name


@pytest.mark.parametrize(
    ("name", "face"),
    [
        ("ABCDEF+TimesNewRomanPS-BoldItalicMT", Face("Times New Roman", bold=True, italic=True)),
        ("Times-New-Roman-Italic", Face("Times New Roman", italic=True)),
        ("TimesLTStd-Roman", Face("Times")),
        ("Arial,Bold", Face("Arial", bold=True)),
        ("ArialNarrow", Face("Arial Narrow")),
        ("Arial-Black", Face("Arial Black", bold=True)),
        ("CourierNewPSMT", Face("Courier New")),
        ("SegoeUI-Semibold", Face("Segoe UI", bold=True)),
        ("HelveticaNeueLTStd-Md", Face("Helvetica Neue", unknown=frozenset({"bold"}))),
        ("FrutigerLTPro-LightCnIta", Face("Frutiger Condensed", italic=True)),
        ("DejaVuSansMono-Oblique", Face("DejaVu Sans Mono", italic=True)),
        ("BookAntiqua", Face("Book Antiqua")),
        ("MS-Mincho", Face("MS Mincho")),
        ("NimbusRomNo9L-MediItal", Face("Nimbus Roman", bold=True, italic=True)),
        ("CMBX12", Face("Computer Modern", bold=True)),
        ("CMCSC10", Face("Computer Modern", small_caps=True)),
        ("SFTI1000", Face("Computer Modern", italic=True)),
        ("CMSS10", Face("Computer Modern Sans")),
        ("LMMonoLt10-Bold", Face("Computer Modern Typewriter", bold=True)),
        ("LinLibertineTBI", Face("Linux Libertine", bold=True, italic=True)),
    ],
)
def test_a_name_gives_its_face(name: str, face: Face) -> None:
    assert parse_font_name(name) == face


@pytest.mark.parametrize("name", ["", "F1", "CIDFont+F2", "TT2A4t00", "CairoFont-0-0", "AdvOT863180fb"])
def test_a_made_up_name_says_nothing(name: str) -> None:
    assert parse_font_name(name) is None


@pytest.mark.parametrize("name", ["CMMI10", "CMSY7", "CambriaMath", "SymbolMT", "Wingdings-Regular"])
def test_symbol_fonts_have_no_known_family_or_slant(name: str) -> None:
    face = parse_font_name(name)
    assert face is not None
    assert face.unknown >= {"font", "italic"}


def test_the_class_comes_from_the_list_or_from_the_name() -> None:
    families = ["Calibri", "Noto Sans Mono", "Noto Serif", "Unheard Of"]
    assert [class_of(family) for family in families] == ["sans", "mono", "serif", None]
