"""A Word file that looks like the page and reflows when edited. It starts from no template."""

from collections.abc import Iterator
from io import BytesIO

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.package import Package
from lxml import etree

from inkstyle.formats.docx.body import Body
from inkstyle.formats.docx.markup import Element, w
from inkstyle.formats.docx.numbering import Numbering
from inkstyle.formats.docx.styles import Styles
from inkstyle.formats.flow import Flow
from inkstyle.formats.sheet import set_page
from inkstyle.formats.writing import Options, Result


def write(result: Result, options: Options) -> Iterator[bytes]:
    flow = Flow(result, options.struck)
    sheets = [set_page(page, flow) for page in result.pages]
    styles = Styles([passage for sheet in sheets for passage in sheet.passages])
    numbering = Numbering()
    main = _part("document", CONTENT_TYPE.WML_DOCUMENT_MAIN, Body(flow, styles, numbering).part(sheets))
    for name, content_type, relationship, root in (
        ("styles", CONTENT_TYPE.WML_STYLES, RELATIONSHIP_TYPE.STYLES, styles.styles_part()),
        ("fontTable", CONTENT_TYPE.WML_FONT_TABLE, RELATIONSHIP_TYPE.FONT_TABLE, styles.font_table_part()),
        ("numbering", CONTENT_TYPE.WML_NUMBERING, RELATIONSHIP_TYPE.NUMBERING, numbering.part()),
        ("settings", CONTENT_TYPE.WML_SETTINGS, RELATIONSHIP_TYPE.SETTINGS, _settings()),
    ):
        main.relate_to(_part(name, content_type, root), relationship)
    package = Package()
    package.relate_to(main, RELATIONSHIP_TYPE.OFFICE_DOCUMENT)
    output = BytesIO()
    package.save(output)
    yield output.getvalue()


def _part(name: str, content_type: str, root: Element) -> Part:
    xml = etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)
    return Part(PackURI(f"/word/{name}.xml"), content_type, xml)


def _settings() -> Element:
    """Without this setting, Word opens the file in compatibility mode."""
    mode = w("compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val=15)
    return w("settings", w("compat", mode))
