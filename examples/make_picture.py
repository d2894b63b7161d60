"""Make docs/example.jpg: page.jpg beside the Word file that Inkstyle makes of it, as LibreOffice shows that.

Run from the checkout: python examples/make_picture.py
"""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import inkstyle
from inkstyle.pages import open_pages

HERE = Path(__file__).parent
SIZE = 760, 680


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        inkstyle.read(HERE / "page.jpg").save(result := Path(folder, "page.docx"))
        subprocess.run(["soffice", "--headless", "--convert-to", "pdf", "--outdir", folder, result], check=True)
        (page,) = open_pages(result.with_suffix(".pdf"))
    picture = Image.new("RGB", (2 * SIZE[0] + 6, SIZE[1] + 4), "#808080")
    for index, side in enumerate((Image.open(HERE / "page.jpg"), Image.fromarray(page.pixels))):
        picture.paste(
            ImageOps.fit(side, SIZE, Image.Resampling.LANCZOS, centering=(0.5, 0.25)), (2 + index * (SIZE[0] + 2), 2)
        )
    picture.save(HERE.parent / "docs" / "example.jpg", quality=85)


if __name__ == "__main__":
    main()
