"""A picture as a paragraph of a Word file."""

from docx.oxml.ns import nsmap
from docx.oxml.shape import CT_Inline
from docx.shared import Pt
from lxml.builder import ElementMaker

from inkstyle.formats.docx.markup import Element, spacer, twips, w
from inkstyle.formats.placing import SetPicture
from inkstyle.formats.spans import marked_text

_WP = ElementMaker(namespace=nsmap["wp"], nsmap={"wp": nsmap["wp"]})


def picture(item: SetPicture, number: int, image_id: str) -> Element:
    """The words that the picture shows are its alternative text."""
    inline: Element = CT_Inline.new_pic_inline(number, image_id, f"Picture {number}", Pt(item.width), Pt(item.height))
    extent, names, *graphic = inline
    if words := marked_text(item.passage.spans):
        names.set("descr", words)
    if not item.floats:
        properties = w("pPr", w("spacing", before=twips(item.space_before)), w("ind", left=twips(item.left)))
        return w("p", properties, w("r", w("drawing", inline)))
    anchor = _WP.anchor(
        _WP.simplePos(x="0", y="0"),
        _WP.positionH(_WP.posOffset(str(int(Pt(item.left)))), relativeFrom="column"),
        _WP.positionV(_WP.posOffset(str(int(Pt(item.space_before)))), relativeFrom="paragraph"),
        extent,
        _WP.wrapSquare(wrapText="largest"),
        names,
        *graphic,
        simplePos="0",
        relativeHeight=str(number),
        behindDoc="0",
        locked="0",
        layoutInCell="1",
        allowOverlap="1",
    )
    return spacer(w("r", w("drawing", anchor)))
