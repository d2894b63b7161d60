"""Time Inkstyle beside Tesseract and stock RapidOCR on a folder of page images, using every core.

    python benchmarks/speed.py PAGES

Tesseract runs as one single-threaded process a core, and its hOCR is what Inkstyle is given as words.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from inkstyle.threads import usable_cores

RAPIDOCR = """
import sys, cv2, rapidocr
engine = rapidocr.RapidOCR()
for path in sys.argv[1:]:
    engine(cv2.imread(path))
"""
API = """
import sys, inkstyle
for path in sys.argv[1:]:
    inkstyle.read(path)
"""


def run(*command: object, **variables: str) -> None:
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"} | variables
    subprocess.run(list(map(str, command)), check=True, capture_output=True, env=environment)


def contestants(pages: list[Path], folder: Path) -> dict[str, Callable[[], object]]:
    def tesseract(page: Path) -> None:
        run("tesseract", page, folder / page.stem, "hocr", OMP_THREAD_LIMIT="1")

    read = sys.executable, "-m", "inkstyle", "read", *pages, "-o", f"{folder}/results/"
    return {
        "Tesseract, text only": lambda: list(ThreadPoolExecutor(usable_cores()).map(tesseract, pages)),
        "RapidOCR, text only": lambda: run(sys.executable, "-c", RAPIDOCR, *pages),
        "inkstyle read --words, JSON": lambda: run(*read, "--format", "json", "--words", folder),
        "inkstyle read, DOCX": lambda: run(*read, "--format", "docx"),
        "inkstyle.read, page by page": lambda: run(sys.executable, "-c", API, *pages),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", type=Path)
    pages = sorted(parser.parse_args().pages.iterdir())
    print(f"{'seconds a page, with start-up':32}{'first page':>12}{f'{len(pages)} pages':>12}")
    with tempfile.TemporaryDirectory() as name:
        alone, together = (contestants(chosen, Path(name)) for chosen in (pages[:1], pages))
        for label in alone:
            seconds = []
            for contestant, count in ((alone[label], 1), (together[label], len(pages))):
                start = time.perf_counter()
                contestant()
                seconds.append((time.perf_counter() - start) / count)
            print(f"{label:32}{seconds[0]:12.2f}{seconds[1]:12.2f}", flush=True)


if __name__ == "__main__":
    main()
