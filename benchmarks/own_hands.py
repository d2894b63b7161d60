"""What `inkstyle train handwriting` gains from a few lines of writers whom the shipped model never saw.

    python benchmarks/own_hands.py ../shared/data/handwriting/poilus_lines.parquet runs/own-hands

Of every ten validation lines, two are transcribed, three are untranscribed and five are reported on.
"""

import sys
from pathlib import Path

from PIL import Image

from inkstyle.settings import SHIPPED_HANDWRITING
from inkstyle.training.archive.run import train_handwriting
from inkstyle.training.cmtco.samples import parquet_samples

PARTS = ["transcribed"] * 2 + ["untranscribed"] * 3 + ["held-out"] * 5

if __name__ == "__main__":
    file, folder = map(Path, sys.argv[1:])
    for number, (image, text) in enumerate(parquet_samples(file, file.name, {"split": "val", "kind": "body"})):
        (part := folder / PARTS[number % len(PARTS)]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(part / f"{number}.png")
        if part.name != "untranscribed":
            (part / f"{number}.gt.txt").write_text(text, encoding="utf-8")
    for parts in (["transcribed"], ["transcribed", "untranscribed"]):
        inputs, model = [folder / part for part in parts], folder / f"model-{len(parts)}"
        print(*parts, train_handwriting(inputs, [folder / "held-out"], SHIPPED_HANDWRITING, None, model), flush=True)
