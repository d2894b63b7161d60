"""Character formatting, the named styles that it is inherited from, and the font table."""

from collections import defaultdict

from inkstyle.document import MAX_LEVEL, Block, Style, heading_level
from inkstyle.formats.docx.changes import Changes
from inkstyle.formats.docx.markup import Element, hex_color, outside_word, shading, w
from inkstyle.formats.fallback_fonts import fallback_for, font_name, safe_font_name
from inkstyle.formats.flow import Passage
from inkstyle.formats.palette import WHITE
from inkstyle.formats.spans import Span, base_style

NORMAL, LIST_PARAGRAPH, HEADER, FOOTER = "Normal", "ListParagraph", "Header", "Footer"
_DEFAULT_SIZE = 11.0


class Styles:
    """Named styles that take their look from the text that uses them, so that editing one restyles that text."""

    def __init__(self, passages: list[Passage], changes: Changes | None) -> None:
        spans: defaultdict[str, list[Span]] = defaultdict(list)
        for passage in passages:
            stretches = changes.stretches(passage.spans, passage.block.kind == "heading") if changes else None
            own = [span for _, same in stretches for span in same] if stretches else passage.spans
            spans[style_id(passage.block)] += own
        body = base_style(spans[NORMAL] + spans[LIST_PARAGRAPH])
        self._looks = dict.fromkeys((NORMAL, LIST_PARAGRAPH, HEADER, FOOTER), body)
        for level in range(1, MAX_LEVEL + 1):
            own = spans[f"Heading{level}"]
            bold = all(span.style.bold for span in own if span.text.strip())
            self._looks[f"Heading{level}"] = (base_style(own) if own else body).model_copy(update={"bold": bold})
        self._fonts = {font_name(span.style): fallback_for(span.style) for own in spans.values() for span in own}

    def inherited_by(self, block: Block) -> Style:
        return self._looks[style_id(block)]

    def styles_part(self) -> Element:
        body = self._looks[NORMAL]
        headings = (
            _style(
                f"Heading{level}",
                f"heading {level}",
                w("pPr", w("keepNext"), w("outlineLvl", val=level - 1)),
                run_properties(self._looks[f"Heading{level}"]),
            )
            for level in range(1, MAX_LEVEL + 1)
        )
        return w(
            "styles",
            w("docDefaults", w("rPrDefault", run_properties(body)), w("pPrDefault")),
            w(
                "style",
                w("name", val=NORMAL),
                w("qFormat"),
                run_properties(body),
                type="paragraph",
                default=1,
                styleId=NORMAL,
            ),
            _style(LIST_PARAGRAPH, "List Paragraph"),
            _style(HEADER, "header"),
            _style(FOOTER, "footer"),
            *headings,
        )

    def font_table_part(self) -> Element:
        """What a word processor goes by when it has to substitute a font."""
        fonts = (
            w(
                "font",
                w("altName", val=fallback.font) if fallback.font != name else None,
                w("family", val=fallback.docx_family),
                w("pitch", val="fixed" if fallback.docx_family == "modern" else "variable"),
                name=name,
            )
            for name, fallback in self._fonts.items()
        )
        return w("fonts", *fonts)


def style_id(block: Block) -> str:
    if block.kind == "heading":
        return f"Heading{heading_level(block)}"
    return {"list_item": LIST_PARAGRAPH, "header": HEADER, "footer": FOOTER}.get(block.kind, NORMAL)


def run_properties(style: Style, inherited: Style | None = None) -> Element:
    """`style` in the schema's order, without the font, size and colours that it shares with `inherited`."""
    font = font_name(style)
    properties = []
    if not inherited or font != font_name(inherited):
        properties.append(w("rFonts", ascii=font, hAnsi=font, cs=font))
        if (safe := safe_font_name(style)) != font:  # LibreOffice ignores the font table, and would take a wide sans
            properties.append(outside_word(w("rFonts", ascii=safe, hAnsi=safe, cs=font)))
    if style.bold:
        properties += [w("b"), w("bCs")]
    if style.italic:
        properties += [w("i"), w("iCs")]
    if style.small_caps:
        properties.append(w("smallCaps"))
    if style.strike:
        properties.append(w("dstrike" if style.double_strike else "strike"))
    if not inherited or style.color != inherited.color:
        properties.append(w("color", val=hex_color(style.color)))
    if not inherited or (style.size and style.size != inherited.size):
        half_points = round(2 * (style.size or _DEFAULT_SIZE))
        properties += [w("sz", val=half_points), w("szCs", val=half_points)]
    if style.underline:
        properties.append(w("u", val="double" if style.double_underline else "single"))
    if style.background != (inherited.background if inherited else WHITE):
        properties.append(shading(style.background))
    if style.script != "normal":
        properties.append(w("vertAlign", val=f"{style.script}script"))
    return w("rPr", *properties)


def _style(identifier: str, name: str, *properties: Element) -> Element:
    following = w("next", val=identifier if identifier == LIST_PARAGRAPH else NORMAL)
    header = (w("name", val=name), w("basedOn", val=NORMAL), following, w("qFormat"))
    return w("style", *header, *properties, type="paragraph", styleId=identifier)
