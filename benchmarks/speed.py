"""Time Inkstyle beside its peers on a folder of page images, with every core, in one run.

    python benchmarks/speed.py PAGES [--pdfs FOLDER] [--words FOLDER]

Tesseract runs as one single-threaded process a core, and its hOCR is what Inkstyle and ResNet-50 are given as words.
`--words` holds other words for the same pages, and `--pdfs` the same pages as born-digital PDFs.
`commands.py` times the other commands and formats.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from inkstyle.threads import usable_cores

API = "import sys, inkstyle\nfor path in sys.argv[1:]: inkstyle.read(path)"
INKSTYLE = Path(sys.executable).with_name("inkstyle")
PEERS = sys.executable, Path(__file__).with_name("peers.py")
COLD_STARTS = 7


def run(*command: object, **variables: str) -> float:
    """The most memory that any of its processes took, in MB."""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"} | variables
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            print(log.read().decode()[-400:], file=sys.stderr)
    return usage.ru_maxrss / 1024


def timed(action: Callable[[], object]) -> tuple[float, object]:
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def contestants(folder: Path, pdfs: Path | None, words: Path | None) -> dict[str, Callable[[list[Path]], float]]:
    def tesseract(page: Path) -> float:
        return run("tesseract", page, folder / page.stem, "hocr", OMP_THREAD_LIMIT="1")

    read = INKSTYLE, "read", "-o", f"{folder}/results/", "--format", "json"
    chosen: dict[str, Callable[[list[Path]], float]] = {
        "Tesseract, text only": lambda pages: max(ThreadPoolExecutor(usable_cores()).map(tesseract, pages)),
        "inkstyle read": lambda pages: run(*read, *pages),
        "inkstyle read, its words": lambda pages: run(*read, *pages, "--words", folder),
        "inkstyle read, other words": lambda pages: run(*read, *pages, "--words", words),
        "inkstyle read, born-digital": lambda pages: run(*read, *(Path(pdfs, f"{page.stem}.pdf") for page in pages)),
        "inkstyle.read, page by page": lambda pages: run(sys.executable, "-c", API, *pages),
        "RapidOCR, text only": lambda pages: run(*PEERS, "rapidocr", folder, *pages),
        "ResNet-50, styles only": lambda pages: run(*PEERS, "resnet", folder, *pages),
    }
    if not pdfs:
        del chosen["inkstyle read, born-digital"]
    if not words:
        del chosen["inkstyle read, other words"]
    if not find_spec("torchvision"):
        del chosen["ResNet-50, styles only"]
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--pdfs", type=Path)
    parser.add_argument("--words", type=Path)
    parser.add_argument("--slow-every", type=int, default=8, help="RapidOCR and ResNet-50 get every Nth page only")
    options = parser.parse_args()
    pages, tesseract = sorted(options.pages.iterdir()), None
    lone = pages[:: max(len(pages) // COLD_STARTS, 1)][:COLD_STARTS]
    print(f"{'':30}{'pages':>6}{'s/page':>8}{'speed':>7}{'MB':>6}{'lone page, s':>14}")
    with tempfile.TemporaryDirectory() as name:
        for label, contestant in contestants(Path(name), options.pdfs, options.words).items():
            slow = label.startswith(("RapidOCR", "ResNet"))
            chosen = pages[:: options.slow_every] if slow else pages
            seconds, memory = timed(lambda: contestant(chosen))  # noqa: B023
            tesseract = tesseract or seconds / len(chosen)
            cold = statistics.mean(timed(lambda: contestant([page]))[0] for page in lone[: 1 if slow else None])  # noqa: B023
            each = seconds / len(chosen)
            print(f"{label:30}{len(chosen):6}{each:8.3f}{tesseract / each:6.1f}x{memory:6.0f}{cold:14.2f}", flush=True)
    print(f"inkstyle --help: {statistics.median(timed(lambda: run(INKSTYLE, '--help'))[0] for _ in range(5)):.3f} s")


if __name__ == "__main__":
    main()
