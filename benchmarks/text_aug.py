"""Text-Aug's speed on one core, and its contact sheet.

python benchmarks/text_aug.py speed ../shared/data/handwriting/copiste_words.parquet
python benchmarks/text_aug.py sheet FONT docs/text-aug.png
"""

import sys
import time

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkstyle.handwriting.framing import to_input
from inkstyle.training.cmtco import text_aug as aug
from inkstyle.training.cmtco.recipe import SamplesRecipe
from inkstyle.training.cmtco.resnet29 import WORD_SIZE
from inkstyle.training.cmtco.samples import Samples

ROWS = {
    "affine": (aug.scale, aug.translate, aug.rotate, aug.shear, aug.shear, aug.sharpen),
    "stroke jitter": (aug.piecewise,) * 3 + (aug.elastic,) * 3,
    "stroke overlap": (aug.overlap,) * 2 + (aug.motion_blur,) * 2 + (aug.gaussian_blur,) * 2,
    "stroke thickness": (
        aug.thicken,
        aug.thin,
        aug.sigmoid_contrast,
        aug.median_blur,
        aug.join_strokes,
        aug.break_strokes,
    ),
    "two to four of them": (aug.text_aug,) * 6,
    "": (aug.text_aug,) * 6,
}
WIDTH, HEIGHT, GAP = 150, 48, 6


def speed(file):
    cv2.setNumThreads(1)
    words, rng = Samples.of(SamplesRecipe(file, share=0.2)).images, np.random.default_rng(0)
    start = time.process_time()
    for word in words:
        to_input(aug.text_aug(word, rng), WORD_SIZE[0])
    print(f"{len(words) / (time.process_time() - start):.0f} words a second, over {len(words)} words")


def sheet(font, output):
    word, rng = Image.new("L", (WIDTH, HEIGHT), 255), np.random.default_rng(0)
    ImageDraw.Draw(word).text((WIDTH / 2, HEIGHT / 2), "testament", 0, ImageFont.truetype(font, 40), "mm")
    page = Image.new("L", (7 * (WIDTH + GAP), len(ROWS) * (HEIGHT + GAP) + GAP), 225)
    for row, (name, steps) in enumerate(ROWS.items()):
        top = GAP + row * (HEIGHT + GAP)
        ImageDraw.Draw(page).text((GAP, top + HEIGHT / 2), name, 0, ImageFont.load_default(15), "lm")
        for column, step in enumerate(steps, 1):
            page.paste(Image.fromarray(step(np.asarray(word), rng)), (column * (WIDTH + GAP), top))
    page.save(output, optimize=True)


if __name__ == "__main__":
    {"speed": speed, "sheet": sheet}[sys.argv[1]](*sys.argv[2:])
