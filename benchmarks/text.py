"""Compare the text that Inkstyle reads with stock RapidOCR's, where a confident misreading does most harm.

    python benchmarks/text.py ../shared/bench runs/text runs/fr runs/de runs/zh

The last folders hold born-digital PDFs, such as those of `typeset.py`, which go through a simulated scanner. A word is
right if its letters are in the text that a program found over it, wherever that program puts its spaces.
Images and RapidOCR's results are kept in the second folder.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from inkstyle.evaluation.specimens import specimens


def scan_pdfs(pdfs: Path, folder: Path) -> dict[str, dict]:
    (folder / "images").mkdir(parents=True)
    truth = {}
    for path in sorted(pdfs.glob("*.pdf")):
        for page in specimens(path, "scan"):
            Image.fromarray(page.image.pixels).save(folder / "images" / f"{page.name}.png", dpi=(page.image.dpi,) * 2)
            words = [word for line in page.truth for word in line.words]
            truth[page.name] = {"words": [{"text": w.text, "box": w.box, "strike": w.style.strike} for w in words]}
    return truth


def text_over(true: dict, found: list[dict], boxes: np.ndarray) -> str:
    x0, y0, x1, y1 = true["box"]
    shared = np.minimum(boxes[:, 3], y1) - np.maximum(boxes[:, 1], y0)
    level = shared > 0.5 * np.minimum(y1 - y0, boxes[:, 3] - boxes[:, 1])
    over = np.flatnonzero(level & (boxes[:, 0] < x1 + 2) & (boxes[:, 2] > x0 - 2))
    return "".join(found[index]["text"] for index in over[np.argsort(boxes[over, 0])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bench", type=Path)
    parser.add_argument("kept", type=Path)
    parser.add_argument("pdfs", type=Path, nargs="*")
    options = parser.parse_args()
    sys.path.insert(0, str(options.bench))
    import score

    makers = {
        "documents": lambda folder: score.prepare(options.bench / "documents", "scan", 1, folder, False),
        "real scans": lambda folder: score.prepare(options.bench / "scans", "as-is", 1, folder, False),
    } | {pdfs.name: lambda folder, pdfs=pdfs: scan_pdfs(pdfs, folder) for pdfs in options.pdfs}
    print(f"{'':24}{'words':>7}{'Inkstyle':>10}{'RapidOCR':>10}")
    for name, make in makers.items():
        folder = options.kept / name.replace(" ", "-")
        if not (folder / "truth.json").exists():
            truth, peers = make(folder), Path(__file__).with_name("peers.py")
            subprocess.run(
                [sys.executable, peers, "rapidocr", folder / "stock", *folder.glob("images/*")],
                check=True,
                capture_output=True,
            )
            (folder / "truth.json").write_text(json.dumps(truth))
        subprocess.run(
            [sys.executable, "-m", "inkstyle", "read", folder / "images", "--format", "json", "-o", f"{folder}/ours/"]
        )
        hits: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
        for stem, labels in json.loads((folder / "truth.json").read_text()).items():
            for program in ("ours", "stock"):
                found = list(score.words_in(json.loads((folder / program / f"{stem}.json").read_bytes())))
                boxes = np.array([word["box"] for word in found]).reshape(-1, 4)
                for true in labels["words"]:
                    if (letters := score.letters(true["text"])) and not true.get("strike"):
                        read = text_over(true, found, boxes)
                        hits[name][program].append(letters.casefold() in score.letters(read).casefold())
                        if name == "documents" and letters.isdigit():  # its commas and points count too
                            hits["  numbers"][program].append(true["text"].strip(".,;:()[]") in read)
                if name == "documents":
                    pairs = score.pair_up(found, labels["words"], 0.1)
                    hits["  extra words"][program] += [not true for said, true in pairs if score.letters(said["text"])]
        for title, row in hits.items():
            print(
                f"{title:24}{len(row['ours']):7}{np.mean(row['ours']):10.4f}{np.mean(row['stock']):10.4f}", flush=True
            )


if __name__ == "__main__":
    main()
