"""A Word file that looks like the page and reflows when edited. It starts from no template."""

from collections.abc import Iterator

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE

from inkstyle.formats.docx.changes import Changes
from inkstyle.formats.docx.markup import Element, w
from inkstyle.formats.docx.numbering import Numbering
from inkstyle.formats.docx.package import WordPackage
from inkstyle.formats.docx.paragraphs import Paragraphs
from inkstyle.formats.docx.runs import Runs
from inkstyle.formats.docx.sections import Sections
from inkstyle.formats.docx.styles import Styles
from inkstyle.formats.flow import Flow
from inkstyle.formats.sheet import set_page
from inkstyle.formats.writing import Options, Result


def write(result: Result, options: Options) -> Iterator[bytes]:
    flow = Flow(result, options.struck)
    sheets = [set_page(page) for page in flow.pages()]
    passages = [passage for sheet in sheets for passage in sheet.passages]
    changes = Changes(passages) if options.track_changes else None
    package, styles, numbering = WordPackage(), Styles(passages, changes), Numbering()
    paragraphs = Paragraphs(flow, styles, numbering, Runs(changes))
    body = Sections(paragraphs, package).body(sheets)
    package.add("styles", CONTENT_TYPE.WML_STYLES, RELATIONSHIP_TYPE.STYLES, styles.styles_part())
    package.add("fontTable", CONTENT_TYPE.WML_FONT_TABLE, RELATIONSHIP_TYPE.FONT_TABLE, styles.font_table_part())
    package.add("numbering", CONTENT_TYPE.WML_NUMBERING, RELATIONSHIP_TYPE.NUMBERING, numbering.part())
    package.add("settings", CONTENT_TYPE.WML_SETTINGS, RELATIONSHIP_TYPE.SETTINGS, _settings())
    yield package.save(body)


def _settings() -> Element:
    """Without this setting, Word opens the file in compatibility mode."""
    mode = w("compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val=15)
    return w("settings", w("compat", mode))
