"""Born-digital test pages in the standard PDF fonts, which PDFium draws without any font installed."""

from pathlib import Path

import numpy as np
import pypdfium2 as pdfium

FONTS = {
    "Times": "Times-Roman",
    "TimesBold": "Times-Bold",
    "TimesItalic": "Times-Italic",
    "Sans": "Helvetica",
    "SansBold": "Helvetica-Bold",
    "Mono": "Courier",
}
PROSE = (
    "The committee met on the second day of each month to hear",
    "reports from the farms along the river, and to settle what",
    "should be planted in the common fields after the harvest.",
    "Anyone who wished to speak gave a name to the clerk first.",
)


def show(text, font="Times", size=12, color="0 0 0", rise=0):
    """Operators that go on from where the last text ended."""
    return f"/{font} {size} Tf {color} rg {rise} Ts ({text}) Tj "


def text_line(y, *shown, x=30):
    return f"BT {x} {y} Td {''.join(shown)} ET\n"


def rule(x0, x1, y, color="0 0 0", thickness=0.6):
    return f"{color} rg {x0} {y} {x1 - x0} {thickness} re f\n"


def prose(font="Times", size=12, top=170):
    return "".join(text_line(top - 1.3 * size * row, show(text, font, size)) for row, text in enumerate(PROSE))


def pdf_bytes(content, width=420, height=200):
    fonts = "".join(f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{base}>>" for name, base in FONTS.items())
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {width} {height}]/Contents 4 0 R/Resources<</Font<<{fonts}>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("latin-1")


def write_pdf(path: Path, content):
    path.write_bytes(pdf_bytes(content))
    return path


def render(content, dpi=200, **size):
    page = pdfium.PdfDocument(pdf_bytes(content, **size))[0]
    return np.array(page.render(scale=dpi / 72, rev_byteorder=True).to_numpy())
