"""The parts of a Word file, and the archive that holds them."""

from io import BytesIO
from typing import cast

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part, XmlPart
from docx.oxml.parser import OxmlElement
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.package import Package
from lxml import etree

from inkstyle.document import Picture
from inkstyle.formats.docx.markup import Element

_RUNNING = {
    "header": (CONTENT_TYPE.WML_HEADER, RELATIONSHIP_TYPE.HEADER),
    "footer": (CONTENT_TYPE.WML_FOOTER, RELATIONSHIP_TYPE.FOOTER),
}


class WordPackage:
    """Each `add` method returns the id by which the document refers to the part."""

    def __init__(self) -> None:
        self._package = Package()
        root = cast(BaseOxmlElement, OxmlElement("w:document"))
        self._main = XmlPart(PackURI("/word/document.xml"), CONTENT_TYPE.WML_DOCUMENT_MAIN, root, self._package)
        self._package.relate_to(self._main, RELATIONSHIP_TYPE.OFFICE_DOCUMENT)
        self._count = 0

    def add(self, name: str, content_type: str, relationship: str, root: Element) -> str:
        xml = etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)
        return self._relate(Part(PackURI(f"/word/{name}.xml"), content_type, xml), relationship)

    def add_running(self, kind: str, root: Element) -> str:
        return self.add(f"{kind}{self._count + 1}", *_RUNNING[kind], root)

    def add_image(self, picture: Picture) -> str:
        name = f"/word/media/image{self._count + 1}.{picture.media_type.removeprefix('image/')}"
        return self._relate(Part(PackURI(name), picture.media_type, picture.data), RELATIONSHIP_TYPE.IMAGE)

    def save(self, body: Element) -> bytes:
        self._main.element.append(body)
        output = BytesIO()
        self._package.save(output)
        return output.getvalue()

    def _relate(self, part: Part, relationship: str) -> str:
        self._count += 1
        self._main.load_rel(relationship, part, f"rId{self._count}")
        return f"rId{self._count}"
