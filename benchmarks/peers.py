"""The programs that Inkstyle is measured against, each as a command.

python benchmarks/peers.py rapidocr OUT PAGE...    # stock RapidOCR; writes each page's words as JSON
python benchmarks/peers.py resnet HOCR PAGE...     # TaCo's own backbone on each word; needs torchvision
"""

import json
import os
import sys
from pathlib import Path

import cv2
import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def rapidocr(output: Path, pages: list[str]) -> None:
    from rapidocr import RapidOCR

    engine = RapidOCR()
    output.mkdir(parents=True, exist_ok=True)
    for page in pages:
        found = engine(cv2.imread(page), return_word_box=True)
        words = [
            {"text": text, "box": [*np.min(corners, 0).tolist(), *np.max(corners, 0).tolist()]}
            for line in (found.word_results if found.txts else ())
            for text, _, corners in line
            if corners is not None
        ]
        (output / f"{Path(page).stem}.json").write_text(json.dumps({"words": words}))


def resnet(hocr: Path, pages: list[str]) -> None:
    """Its weights are random, which takes the same time."""
    import torch
    import torchvision
    from lxml import html

    network = torchvision.models.resnet50().eval()
    for page in pages:
        pixels, titles = (
            cv2.imread(page),
            html.parse(hocr / f"{Path(page).stem}.hocr").xpath("//*[@class='ocrx_word']/@title"),
        )
        boxes = (map(int, title.split(";")[0].split()[1:]) for title in titles)
        crops = [cv2.resize(pixels[y0 : y1 + 1, x0 : x1 + 1], (256, 32)) for x0, y0, x1, y1 in boxes]
        with torch.inference_mode():
            for start in range(0, len(crops), 64):
                network(torch.from_numpy(np.array(crops[start : start + 64])).permute(0, 3, 1, 2) / 255)


if __name__ == "__main__":
    {"rapidocr": rapidocr, "resnet": resnet}[sys.argv[1]](Path(sys.argv[2]), sys.argv[3:])
