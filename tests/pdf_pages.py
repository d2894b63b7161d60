"""Small PDFs written operator by operator."""

import numpy as np
import pypdfium2 as pdfium

FONTS = {
    "Sans": "/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding",
    "Serif": "/Subtype/Type1/BaseFont/Times-Roman",
    "BoldItalic": "/Subtype/Type1/BaseFont/Times-BoldItalic",
    "Mono": "/Subtype/Type1/BaseFont/Courier",
    "Missing": "/Subtype/TrueType/BaseFont/Calibri-Bold/Encoding/WinAnsiEncoding",
    "Wave": "/Subtype/Type1/BaseFont/LASY6/Encoding/WinAnsiEncoding/FirstChar 126/LastChar 126/Widths[580]",
    "Private": "/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[65/A]>>/ToUnicode 6 0 R",
    "Mapped": "/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding/ToUnicode 8 0 R",
    "Wingdings": "/Subtype/TrueType/BaseFont/Wingdings/Encoding/WinAnsiEncoding/ToUnicode 8 0 R",
    "Nameless": "/Subtype/Type1/BaseFont/F17/Encoding/WinAnsiEncoding"
    "/FontDescriptor<</FontName/F17/Flags 262178/StemV 160/ItalicAngle 0>>",
    "Drawn": "/Subtype/Type3/FontBBox[0 0 600 700]/FontMatrix[.001 0 0 .001 0 0]/FirstChar 97/LastChar 97"
    "/Widths[700]/Encoding<</Differences[97/a]>>/CharProcs<</a 7 0 R>>",
}
BLACK_PIXEL = "BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI"


def make_page(content: str, **options) -> pdfium.PdfPage:
    return pdfium.PdfDocument(make_pdf(content, **options))[0]


def make_pdf(
    content: str, *, form: str = "", entries: str = "", catalog: str = "", meaning=None, picture=None
) -> bytes:
    """A page of 300 by 200 points. `content` can draw `form` (object 5), at twice its size, with `/Form Do`.

    `meaning` maps the characters of the font Mapped to what it says they are; `/Picture Do` draws a grey array.
    """

    def stream(data: str, dictionary: str = "") -> str:
        return f"<<{dictionary}/Length {len(data)}>>\nstream\n{data}\nendstream"

    fonts = "".join(f"/{name}<</Type/Font{font}>>" for name, font in FONTS.items())
    resources = (
        f"/Resources<</Font<<{fonts}>>/XObject<</Form 5 0 R/Picture 9 0 R>>/Properties<</Off 10 0 R>>"
        "/ExtGState<</Half<</ca .5>>/Clear<</ca 0>>>>>>"
    )
    pairs = [f"<{ord(code):02x}> <{meant.encode('utf-16-be').hex()}>" for code, meant in (meaning or {}).items()]
    picture = np.zeros((1, 1), np.uint8) if picture is None else picture
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[10 0 R]/D<</OFF[10 0 R]>>>>{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R{resources}{entries}>>",
        stream(content),
        stream(form, f"/Subtype/Form/BBox[0 0 300 200]/Matrix[2 0 0 2 0 0]{resources}"),
        stream("begincmap 1 beginbfchar <41> <E000> endbfchar endcmap"),
        stream("700 0 0 0 600 700 d1 0 0 600 700 re f"),
        stream(f"begincmap {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar endcmap"),
        stream(
            picture.tobytes().decode("latin-1"),
            "/Subtype/Image/ColorSpace/DeviceGray/BitsPerComponent 8/Height {}/Width {}".format(*picture.shape),
        ),
        "<</Type/OCG/Name(Off)>>",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("latin-1")


def text(string: str, x: float = 50, y: float = 100, font: str = "Mono", size: float = 10, state: str = "") -> str:
    """Courier advances by 0.6 em, so at the default size character `i` starts at `x + 6 * i`."""
    return f"q BT /{font} {size} Tf {state} {x} {y} Td ({string}) Tj ET Q\n"
