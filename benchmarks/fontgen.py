"""Drawn letters against the true ones, on the families that `inkstyle train fontgen fit FONTS` holds out.

    python benchmarks/fontgen.py FONTS SHEET.png MODEL...

Besides L1 and SSIM: the CER of RapidOCR's recogniser on a sentence, and how the stems' width and the slant correlate
with the true ones over the faces. The sheet has, for some faces, the sample, each model's drawing and the true text.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from handwriting import rapidocr
from PIL import Image, ImageDraw, ImageFont

from inkstyle.evaluation.text import error_rates
from inkstyle.training.fontgen.fit import SAMPLE_TEXT, content_face, imitations, likeness, split_families
from inkstyle.training.fontgen.generator import load_generator
from inkstyle.training.fontgen.glyphs import SIDE, glyph_sets, set_text

SENTENCE, SHOWN = "Quick brown fox jumps by 48 wizards", "Quirky mix 37"
SHEARS = np.linspace(-0.1, 0.4, 26)
EVERY = 8  # of the held-out faces
ROWS, COLUMN = 12, 400


def stem_and_slant(glyphs):
    """The slant is the shear that makes the stems sharpest."""
    ink = set_text(glyphs, "hkmpbruBDEFKLNPT") / np.float32(255)
    upright = (cv2.warpAffine(ink, np.array([[1, shear, 0], [0, 1, 0]]), ink.shape[::-1]) for shear in SHEARS)
    sharpness = [np.square(each.sum(0)).sum() for each in upright]
    return 2 * ink.sum() / np.hypot(*np.gradient(ink)).sum(), SHEARS[np.argmax(sharpness)]


def write_sheet(columns, path):
    sheet = Image.new("L", (COLUMN * len(columns), SIDE * ROWS + 40), 255)
    for place, (title, sets) in enumerate(columns.items()):
        ImageDraw.Draw(sheet).text((COLUMN * place + SIDE / 2, 8), title, 110, ImageFont.load_default(22))
        for row, index in enumerate(np.linspace(0, len(sets) - 1, ROWS).astype(int)):
            line = 255 - set_text(sets[index], SHOWN if place else SAMPLE_TEXT)
            sheet.paste(Image.fromarray(line), (COLUMN * place, 40 + SIDE * row))
    sheet.save(path, optimize=True)


if __name__ == "__main__":
    fonts, sheet, *models = map(Path, sys.argv[1:])
    true, read = split_families(glyph_sets(fonts))[1][::EVERY], rapidocr()
    drawn = {model.name: imitations(load_generator(model), true) for model in models}
    wanted = np.array(list(map(stem_and_slant, true)))
    print(f"| {len(true)} faces | L1 | SSIM | CER | stem | slant |")
    for name, sets in (drawn | {"copy": [content_face(load_generator(models[0]))] * len(true), "true": true}).items():
        said = [read(255 - set_text(each, SENTENCE)) for each in sets]
        pairs = zip(np.array(list(map(stem_and_slant, sets))).T, wanted.T, strict=True)
        follows = " | ".join(f"{np.corrcoef(*pair)[0, 1]:.2f}" if np.ptp(pair[0]) else "" for pair in pairs)
        cer = error_rates(said, [SENTENCE] * len(said))["cer"]
        print("| {} | {:.4f} | {:.3f} | {:.1%} | {} |".format(name, *likeness(sets, true), cer, follows), flush=True)
    write_sheet({"sample": true, **drawn, "true": true}, sheet)
