"""WordprocessingML elements and units."""

from lxml import etree

type Element = etree._Element

_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006"
_WORD_2013 = "http://schemas.microsoft.com/office/word/2012/wordml"


def w(tag: str, /, *children: Element | None, **attributes: str | int | None) -> Element:
    """The element `w:tag`. Children and attributes that are None are left out."""
    values = {f"{{{_NAMESPACE}}}{name}": str(value) for name, value in attributes.items() if value is not None}
    element = etree.Element(f"{{{_NAMESPACE}}}{tag}", values, nsmap={"w": _NAMESPACE})
    element.extend(child for child in children if child is not None)
    return element


def text_element(text: str, tag: str) -> Element:
    element = w(tag)
    element.text = text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    return element


def spacer(*runs: Element, height: float = 0) -> Element:
    """A paragraph that takes `height`, or next to no room."""
    return w("p", w("pPr", w("spacing", line=twips(max(height, 1)), lineRule="exact")), *runs)


def shading(color: str) -> Element:
    return w("shd", val="clear", color="auto", fill=hex_color(color))


def hex_color(color: str) -> str:
    return color.removeprefix("#").upper()


def outside_word(element: Element) -> Element:
    """Markup that Word passes over, since it knows the namespace `w15`, and that LibreOffice reads."""
    choices = etree.Element(f"{{{_COMPATIBILITY}}}AlternateContent", nsmap={"mc": _COMPATIBILITY, "w15": _WORD_2013})
    etree.SubElement(choices, f"{{{_COMPATIBILITY}}}Choice", Requires="w15")
    etree.SubElement(choices, f"{{{_COMPATIBILITY}}}Fallback").append(element)
    return choices


def twips(points: float) -> int:
    return round(20 * points)
