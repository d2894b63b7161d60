"""Make page.jpg: typeset a made-up notice with LibreOffice, and put it through the simulated scanner.

Run from the checkout: python examples/make_page.py
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from inkstyle.pages import open_pages
from inkstyle.scanner import Device, capture

HTML = """<!DOCTYPE html><meta charset="utf-8">
<style>
  @page { size: 148mm 160mm; margin: 14mm }
  body, p, li { font-family: "Liberation Serif"; font-size: 12pt; line-height: 110% }
  h1, h2 { font-family: "Liberation Sans"; color: #1f497d }
  h1 { font-size: 20pt } h2 { font-size: 14pt }
</style>
<h1>Rules of the Reading Room</h1>
<p>These rules apply to <b>every visitor</b>, and replace those printed in the <i>Handbook for Readers</i>.
Wording that was removed is struck through, and new wording is underlined.</p>
<h2>1. Borrowing</h2>
<p>A reader may keep a book for <font color="#c00000"><s>fourteen days</s></font>
<font color="#0000ee"><u>three weeks</u></font>, and may renew the loan once.
<s>Maps and atlases never leave the building.</s> Rare books are read at the desk,
<span style="background: #ffff00">with clean and dry hands</span>.</p>
<h2>2. At the desk</h2>
<ul>
<li>Write with a <b>pencil</b>, never with ink.</li>
<li>Keep <i>all</i> drinks outside, even plain H<sub>2</sub>O.</li>
<li>Quote the shelf mark, such as <font face="Courier New">QA76.9</font>, on each slip.</li>
</ul>
<p>The room closes at <b><u>six o'clock</u></b> on weekdays and at noon on Saturdays. Books that are left on
the tables go back to the shelves the next morning.</p>
"""
SCANNER = Device(200, rotation=0.6, blur=0.7, noise=4, black=25, paper=(246, 243, 235), shadow=0.08)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "page.html")
        source.write_text(HTML, encoding="utf-8")
        convert = "soffice", "--headless", "--infilter=HTML (StarWriter)", "--convert-to", "pdf", "--outdir", folder
        subprocess.run([*convert, source], check=True)
        (page,) = open_pages(source.with_suffix(".pdf"), 400)
    pixels, _ = capture(page.pixels, 400, SCANNER, np.random.default_rng(0))
    Image.fromarray(pixels[14:-14, 14:-14]).save(Path(__file__).with_name("page.jpg"), quality=80, dpi=(200, 200))


if __name__ == "__main__":
    main()
