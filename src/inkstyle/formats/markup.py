"""Parsing the user's files safely, and naming and making elements."""

import re
from collections.abc import Mapping

from lxml import etree
from w3lib.encoding import html_to_unicode

from inkstyle.errors import InputError
from inkstyle.formats.pieces import to_numbers

type Element = etree._Element


def decode(data: bytes) -> str:
    encoding, text = html_to_unicode(None, data)
    if text.count("\ufffd") > data.count("\ufffd".encode("utf-8" if "16" not in encoding else encoding)):
        raise InputError(f"the file is not text in {encoding}; an OCR result should be saved as UTF-8")
    return text


def parse_markup(text: str) -> Element:
    """The root of an XML or HTML file. No DTD is loaded and no declared entity is expanded."""
    if "<!ENTITY" in text:
        raise InputError("the file declares XML entities, which are not expanded")
    data = text.lstrip().encode()
    is_html = bool(re.search(r"<(?:html|body)\b|<div[^<>]{0,999}ocr_page", text[:100_000], re.IGNORECASE))
    try:
        root = etree.fromstring(data, etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True))
        if next(root.iter(etree.Entity), None) is None:
            return root
        cause = "it uses an entity that it does not declare"
    except etree.XMLSyntaxError as error:
        cause = error.msg
    if not is_html:
        raise InputError(f"the XML is damaged or truncated: {cause}")
    if not re.search(r"</(?:body|html)|</div>\s*$" if "<body" not in text else "</body", text, re.IGNORECASE):
        raise InputError("the hOCR is truncated")
    parser = etree.HTMLParser(encoding="utf-8", no_network=True)
    html: Element | None = etree.fromstring(re.sub(rb"^<\?xml[^>]*>", b"", data), parser)
    if html is None or any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise InputError("the hOCR is damaged")
    return html


def name_of(element: Element) -> str:
    """The tag without its namespace. Comments have none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def children(element: Element, name: str) -> list[Element]:
    return element.findall(f"{{*}}{name}")


def number_in(element: Element, name: str) -> float | None:
    """The value of a numeric attribute. Some programs write a decimal comma."""
    numbers = to_numbers(element.get(name, "").replace(",", "."))
    return numbers[0] if numbers else None


class Keys:
    """Gives the pieces of one page ids that lead back to their elements, whether or not those have ids."""

    def __init__(self, attribute: str) -> None:
        self._attribute = attribute
        self.elements: dict[str, list[Element]] = {}
        """Several make one word where a format splits it at a change of style."""

    def add(self, *elements: Element) -> str:
        key = elements[0].get(self._attribute)
        if not key or key in self.elements or key[0] == "#" or "/" in key:
            key = f"#{len(self.elements) + 1}"
        self.elements[key] = list(elements)
        return key


def add(parent: Element, name: str, attributes: Mapping[str, object] | None = None, text: str | None = None) -> Element:
    """A new last child, in the namespace of `parent`."""
    child = etree.SubElement(parent, str(parent.tag).removesuffix(name_of(parent)) + name, as_attributes(attributes))
    child.text = text
    return child


def as_attributes(values: Mapping[str, object] | None) -> dict[str, str]:
    """Those that are None are left out."""
    return {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in (values or {}).items()
        if value is not None
    }


def serialised(element: Element) -> bytes:
    return etree.tostring(element, encoding="utf-8", pretty_print=True, xml_declaration=False)
