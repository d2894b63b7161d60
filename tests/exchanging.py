"""A printed page whose words are known, and that page as each OCR engine would report it."""

import json
from functools import cache
from html import escape

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkstyle.document import Block, Document, Line, Page, Word, enclose
from inkstyle.given import fit_words, load_words
from inkstyle.origin import Origin
from inkstyle.pages import PageImage

WIDTH, HEIGHT = 900, 300
TEXT = (
    "The committee met on the second day of each month",
    'to hear "reports" from the farms & mills along the river,',
    "and to settle what should be planted in common fields",
    "after the harvest. Anyone could speak to the clerk.",
)
OTHER_TEXT = (
    "Nobody who wished for quiet would have chosen this",
    "inn, with its yard full of carts and its kitchen of smoke;",
    "yet travellers kept coming back, year upon year, by",
    "coach or on foot, for a bowl of broth by a warm fire.",
)


@cache
def printed(text=TEXT):
    """The image, and its lines with tight boxes."""
    image, font = Image.new("L", (WIDTH, HEIGHT), 255), ImageFont.load_default(30)
    lines = []
    for row, words in enumerate(text):
        x, line = 40, []
        for word in words.split():
            alone = Image.new("L", image.size)
            ImageDraw.Draw(alone).text((x, 40 + 55 * row), word, 255, font)
            image.paste(0, mask=alone)
            line.append(Word(text=word, box=alone.getbbox(), confidence={"text": 0.95}))
            x = line[-1].box[2] + 12
        lines.append(Line(words=line))
    return PageImage(1, np.array(image.convert("RGB")), 200), lines


IMAGE, LINES = printed()
WORDS = [word for line in LINES for word in line.words]


def never():
    raise AssertionError("our own OCR was not needed")


def fitted(data, image=IMAGE, find=never):
    (page,) = load_words(data.encode() if isinstance(data, str) else data, "words")
    return fit_words(page, image, find)


def read_with(data, restyle=lambda word: word, image=IMAGE):
    """What reading the image with these words would give, had the engine found the styles that `restyle` gives."""
    lines = [Line(words=list(map(restyle, line.words))) for line in fitted(data, image, lambda: LINES)]
    page = Page(number=1, width=image.width, height=image.height, dpi=200, blocks=[Block(lines=lines)])
    document = Document(pages=[page])
    document._origin = Origin(words=data.encode())
    return document


def _joined(items, make):
    return "\n".join(make(number, item) for number, item in enumerate(items))


def hocr(words=True, pages=1):
    def bbox(box):
        return "bbox {} {} {} {}".format(*box)

    def line(n, each):
        word = lambda m, w: f"<span class='ocrx_word' id='w{n}_{m}' title='{bbox(w.box)}'>{escape(w.text)}</span>"  # noqa: E731
        inside = _joined(each.words, word) if words else escape(each.text)
        return f"<span class='ocr_line' id='l{n}' lang='en' title='{bbox(each.box)}'>{inside}</span>"

    page = f"<div class='ocr_page' title='bbox 0 0 {WIDTH} {HEIGHT}'>{_joined(LINES, line)}</div>"
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head>'
    return f"{head}<body><!-- checked -->{page * pages}</body></html>"


def alto(words=True, version=4, unit="pixel", scale=1, sized=True):
    def at(box):
        x0, y0, x1, y1 = (number * scale for number in box)
        return f'HPOS="{x0}" VPOS="{y0}" WIDTH="{x1 - x0}" HEIGHT="{y1 - y0}"'

    def line(n, each):
        strings = [
            f'<String ID="w{n}_{m}" {at(w.box)} CONTENT="{escape(w.text)}"/>'
            for m, w in enumerate(each.words if words else [each])
        ]
        return f'<TextLine ID="l{n}" {at(each.box)}>{"<SP/>".join(strings)}</TextLine>'

    namespace = f' xmlns="http://www.loc.gov/standards/alto/ns-v{version}#"' if version > 1 else ""
    size = f'WIDTH="{WIDTH * scale}" HEIGHT="{HEIGHT * scale}"' if sized else ""
    return (
        f"<alto{namespace}><Description><MeasurementUnit>{unit}</MeasurementUnit></Description><!-- checked --><Layout>"
        f'<Page ID="p" PHYSICAL_IMG_NR="1" {size}><PrintSpace><TextBlock ID="b">{_joined(LINES, line)}</TextBlock>'
        "</PrintSpace></Page></Layout></alto>"
    )


def _corners(box, scale=1):
    x0, y0, x1, y1 = (number * scale for number in box)
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def page(words=True, lines=True, release="2019-07-15"):
    def element(name, id, box, inside, text):
        coords = f'<Coords points="{" ".join(f"{x},{y}" for x, y in _corners(box))}"/>'
        if release < "2013":
            coords = "<Coords>" + "".join(f'<Point x="{x}" y="{y}"/>' for x, y in _corners(box)) + "</Coords>"
        return f'<{name} id="{id}">{coords}{inside}<TextEquiv><Unicode>{escape(text)}</Unicode></TextEquiv></{name}>'

    def line(n, each):
        inside = _joined(each.words, lambda m, w: element("Word", f"w{n}_{m}", w.box, "", w.text))
        return element("TextLine", f"l{n}", each.box, inside * words, each.text)

    box = enclose([each.box for each in LINES])
    return (
        f'<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/{release}"><Metadata><Creator/>'
        "<Created>2020-01-01T00:00:00</Created><LastChange>2020-01-01T00:00:00</LastChange></Metadata><!-- checked -->"
        f'<Page imageFilename="a.png" imageWidth="{WIDTH}" imageHeight="{HEIGHT}">'
        + element("TextRegion", "r", box, _joined(LINES, line) * lines, "\n".join(TEXT))
        + "</Page></PcGts>"
    )


def tsv():
    rows = ["level page_num block_num par_num line_num word_num left top width height conf text".split()]  # noqa: SIM905
    rows.append([1, 1, 0, 0, 0, 0, 0, 0, WIDTH, HEIGHT, -1, ""])
    for n, line in enumerate(LINES, 1):
        for m, word in enumerate(line.words, 1):
            x0, y0, x1, y1 = word.box
            rows.append([5, 1, 1, 1, n, m, x0, y0, x1 - x0, y1 - y0, 95.0, word.text])
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def textract(in_parts=False):
    def block(kind, id, each):
        x0, y0, x1, y1 = each.box
        box = {"Left": x0 / WIDTH, "Top": y0 / HEIGHT, "Width": (x1 - x0) / WIDTH, "Height": (y1 - y0) / HEIGHT}
        return {"BlockType": kind, "Id": id, "Text": each.text, "Geometry": {"BoundingBox": box}}

    lines, words = [{"BlockType": "PAGE", "Id": "p"}], []
    for n, line in enumerate(LINES):
        own = [block("WORD", f"w{n}_{m}", word) for m, word in enumerate(line.words)]
        lines.append(
            block("LINE", f"l{n}", line) | {"Relationships": [{"Type": "CHILD", "Ids": [w["Id"] for w in own]}]}
        )
        words += own
    return json.dumps(
        [{"Blocks": lines, "NextToken": "x"}, {"Blocks": words}] if in_parts else {"Blocks": lines + words}
    )


def _vertices(box, across=1, down=1):
    return [{"x": x / across, "y": y / down} for x, y in _corners(box)]


def vision(form="full"):
    """`client` is how the Python client saves the result for a PDF."""
    if form == "simple":
        words = [{"description": word.text, "boundingPoly": {"vertices": _vertices(word.box)}} for word in WORDS]
        return json.dumps({"textAnnotations": [{"description": "\n".join(TEXT), "boundingPoly": {}}, *words]})
    words = []
    for line in LINES:
        for word in line.words:
            is_last = word is line.words[-1]
            if form == "client":
                box = {"bounding_box": {"normalized_vertices": _vertices(word.box, WIDTH, HEIGHT)}}
                after = {"detected_break": {"type_": 3 if is_last else 1}}
            else:
                box = {"boundingBox": {"vertices": _vertices(word.box)}}
                after = {"detectedBreak": {"type": "EOL_SURE_SPACE" if is_last else "SPACE"}}
            words.append(box | {"symbols": [{"text": word.text[:-1]}, {"text": word.text[-1], "property": after}]})
    pages = [{"width": WIDTH, "height": HEIGHT, "blocks": [{"paragraphs": [{"words": words}]}]}]
    return json.dumps(
        {"responses": [{"full_text_annotation" if form == "client" else "fullTextAnnotation": {"pages": pages}}]}
    )


def azure(form="intelligence"):
    def flat(box, scale=1):
        return [number for corner in _corners(box, scale) for number in corner]

    def nested(place):
        return [
            {"text": n.text, **place(n.box), "words": [{"text": w.text, **place(w.box)} for w in n.words]}
            for n in LINES
        ]

    size = {"width": WIDTH, "height": HEIGHT}
    if form == "analysis":
        lines = nested(lambda box: {"boundingPolygon": _vertices(box)})
        return json.dumps({"metadata": size, "readResult": {"blocks": [{"lines": lines}]}})
    if form == "read":
        pages = [{"page": 1, "unit": "pixel", **size, "lines": nested(lambda box: {"boundingBox": flat(box)})}]
        return json.dumps({"status": "succeeded", "analyzeResult": {"readResults": pages}})
    lines, words, at = [], [], 0
    for line in LINES:
        lines.append(
            {
                "content": line.text,
                "polygon": flat(line.box, 0.005),
                "spans": [{"offset": at, "length": len(line.text)}],
            }
        )
        for word in line.words:
            words.append(
                {
                    "content": word.text,
                    "polygon": flat(word.box, 0.005),
                    "span": {"offset": at, "length": len(word.text)},
                }
            )
            at += len(word.text) + 1
    pages = [
        {"pageNumber": 1, "unit": "inch", "width": WIDTH / 200, "height": HEIGHT / 200, "lines": lines, "words": words}
    ]
    return json.dumps({"modelId": "prebuilt-read", "pages": pages})


def ours():
    return Document(
        pages=[Page(number=1, width=WIDTH, height=HEIGHT, dpi=200, blocks=[Block(lines=LINES)])]
    ).model_dump_json()


RESULTS = {
    "hocr": hocr(),
    "hocr as html": hocr()
    .replace("<title/>", "<meta charset=utf-8><title></title>")
    .replace("<body>", "<body>&nbsp;<br>"),
    "alto 4": alto(),
    "alto 1 in inch1200": alto(version=1, unit="inch1200", scale=6),
    "alto 2 at another resolution": alto(version=2, scale=4),
    "alto 3 in mm10 with no page size": alto(version=3, unit="mm10", scale=254 / 200, sized=False),
    "page 2019": page(),
    "page 2010": page(release="2010-03-19"),
    "tsv": tsv(),
    "textract": textract(),
    "textract in parts": textract(in_parts=True),
    **{f"vision {form}": vision(form) for form in ("full", "simple", "client")},
    **{f"azure {form}": azure(form) for form in ("intelligence", "read", "analysis")},
    "ours": ours(),
}
