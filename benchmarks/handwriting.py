"""The handwriting reader on unseen writers' lines and words, beside RapidOCR's recogniser. Each has one thread.

python benchmarks/handwriting.py ../shared/data/handwriting [--split val] [--model MODEL] [--no-peer]
"""

import argparse
import time
from pathlib import Path

import cv2

from inkstyle.evaluation.text import error_rates
from inkstyle.handwriting.framing import frame_line
from inkstyle.handwriting.reader import HandReader
from inkstyle.lines.strips import to_rgb
from inkstyle.settings import SHIPPED_HANDWRITING
from inkstyle.training.cmtco.samples import parquet_samples

FILES = ("copiste_lines", "poilus_lines", "copiste_words")


def rapidocr():
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})
    return lambda image: "".join(engine(to_rgb(image), use_det=False, use_cls=False).txts or ())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model", type=Path, default=SHIPPED_HANDWRITING)
    parser.add_argument("--no-peer", action="store_true")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    ours = HandReader(given.model)
    readers = {
        "Inkstyle": lambda image: ours(image).text,
        "without its language model": lambda image: ours.frames(frame_line(image)).reading.text,
    } | ({} if given.no_peer else {"RapidOCR": rapidocr()})
    print("| data | reader | CER | WER | exact | a second |")
    for name in FILES:
        samples = parquet_samples(given.data / f"{name}.parquet", name, {"split": given.split, "kind": "body"})
        for reader, read in readers.items():
            started = time.perf_counter()
            said = [read(image) for image, _ in samples]
            pace = len(samples) / (time.perf_counter() - started)
            rates = " | ".join(f"{rate:.1%}" for rate in error_rates(said, [text for _, text in samples]).values())
            print(f"| {name}, {len(samples)} | {reader} | {rates} | {pace:.0f} |", flush=True)
