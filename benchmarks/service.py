"""Load `inkstyle serve` on loopback, and compare its answers and its pace with `inkstyle read` on the same pages.

    python benchmarks/service.py PAGES

PAGES is a folder of page images, which are taken in turn. Every tenth is sent cut short, as noise or empty.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

INKSTYLE = sys.executable, "-m", "inkstyle"
PROBE_SECONDS = 0.2


def lay_out(pages: list[Path], count: int, folder: Path) -> list[Path]:
    paths = []
    for index in range(count):
        page = pages[index % len(pages)]
        data = page.read_bytes()
        if index % 10 == 9:
            data = (data[: len(data) // 2], random.Random(index).randbytes(len(data)), b"")[index // 10 % 3]
        paths.append(folder / f"{index:04}{page.suffix}")
        paths[-1].write_bytes(data)
    return paths


def run_command(paths: list[Path], jobs: list[str]) -> tuple[float, dict[str, str]]:
    """Its seconds, and what it says of each file that it cannot read. Results go to `results/` beside the files."""
    command = [*INKSTYLE, "read", *(path.name for path in paths), "--format", "json", "-o", "results/", *jobs]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=paths[0].parent, capture_output=True, text=True)
    messages = [line.removeprefix("inkstyle: ") for line in done.stderr.splitlines()]
    return time.perf_counter() - start, {message.partition(":")[0]: message for message in messages}


@contextmanager
def serving(jobs: list[str]) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    with subprocess.Popen([*INKSTYLE, "serve", "--port", "0", *jobs], stderr=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=server.stderr.readline().split()[2], timeout=600, trust_env=False) as client:
                client.get("/healthz")
                yield client, psutil.Process(server.pid)
        finally:
            server.terminate()


def send(client: httpx.Client, path: Path, messages: dict[str, str]) -> str:
    while (answer := client.post("/v1/read", files={"file": (path.name, path.read_bytes())})).status_code == 503:
        time.sleep(float(answer.headers["Retry-After"]))
    expected = path.parent / "results" / f"{path.stem}.json"
    if expected.exists():
        return "right" if answer.content == expected.read_bytes() else "wrong"
    return "refused" if answer.status_code == 422 and answer.json()["detail"] == messages[path.name] else "wrong"


def watch(client: httpx.Client, server: psutil.Process, done: threading.Event) -> list[tuple[float, float]]:
    """Milliseconds for /healthz, and megabytes of the server with its workers."""
    samples, processes = [], [server, *server.children()]
    while True:
        start = time.perf_counter()
        client.get("/healthz").raise_for_status()
        samples.append((1000 * (time.perf_counter() - start), sum(each.memory_info().rss for each in processes) / 1e6))
        if done.wait(PROBE_SECONDS):
            return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--jobs")
    options = parser.parse_args()
    jobs, done = ["--jobs", options.jobs] if options.jobs else [], threading.Event()
    with tempfile.TemporaryDirectory() as folder:
        paths = lay_out(sorted(options.pages.iterdir()), options.count, Path(folder))
        command_seconds, messages = run_command(paths, jobs)
        start = time.perf_counter()
        with serving(jobs) as (client, server), ThreadPoolExecutor(options.clients + 1) as threads:
            watching = threads.submit(watch, client, server, done)
            try:
                verdicts = Counter(threads.map(lambda path: send(client, path, messages), paths))
            finally:
                done.set()
            seconds = time.perf_counter() - start
            waits, memory = zip(*watching.result(), strict=True)
    fifths = [memory[len(memory) * part // 5 : len(memory) * (part + 1) // 5 + 1] for part in range(5)]
    rows = {
        "Answers equal to the command line's, byte for byte": verdicts["right"],
        "Refusals with the command line's message": verdicts["refused"],
        "Anything else": verdicts["wrong"],
        "Pages a second, `inkstyle read`": f"{options.count / command_seconds:.2f}",
        "Pages a second, service": f"{options.count / seconds:.2f} ({command_seconds / seconds:.0%})",
        "Peak memory in each fifth of the run, MB": ", ".join(f"{max(fifth):.0f}" for fifth in fifths),
        "`/healthz`, median and slowest": f"{statistics.median(waits):.0f} ms, {max(waits):.0f} ms",
    }
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()))
    sys.exit(bool(verdicts["wrong"]))


if __name__ == "__main__":
    main()
