"""WordprocessingML elements and units."""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def w(tag: str, /, *children: Element | None, **attributes: str | int | None) -> Element:
    """The element `w:tag`. Children and attributes that are None are left out."""
    values = {f"{{{_NAMESPACE}}}{name}": str(value) for name, value in attributes.items() if value is not None}
    element = etree.Element(f"{{{_NAMESPACE}}}{tag}", values, nsmap={"w": _NAMESPACE})
    element.extend(child for child in children if child is not None)
    return element


def text_element(text: str) -> Element:
    element = w("t")
    element.text = text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    return element


def twips(points: float) -> int:
    return round(20 * points)
