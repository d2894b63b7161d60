"""Measure `inkstyle.identify_font` on single lines.

    python benchmarks/fonts.py chromium runs/fonts runs/font-lines    # every family, drawn by Chromium, then damaged
    python benchmarks/fonts.py documents ../shared/bench runs/real-lines   # lines cut from real pages

The lines are kept in the last folder, and made only if it is empty.
"""

import argparse
import html
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image

from inkstyle.errors import InputError
from inkstyle.fonts.catalogue import Catalogue
from inkstyle.identify import find_fonts
from inkstyle.models import Models
from inkstyle.scanner import capture, draw_device
from inkstyle.settings import Settings
from inkstyle.threads import map_in_order

DEVICES = ("print", "screen", "scan", "fax", "photo")
EM, PITCH, WIDTH, LINES_A_SHEET = 48, 120, 2000, 100
SHOW_LOADED = """<script>onload = async () => { for (const line of document.querySelectorAll("div"))
  document.fonts.load(`9px ${line.id}`).then(() => line.style.color = "black", () => {}) }</script>"""
Line = tuple[np.ndarray, dict[str, object]]


def draw_sheet(lines: list[tuple[Path, str]]) -> list[np.ndarray]:
    """A font that Chromium refuses leaves its line blank."""
    parts = [f"<meta charset=utf-8><body style='margin: 0; color: white'>{SHOW_LOADED}"]
    for index, (path, text) in enumerate(lines):
        parts.append(
            f'<style>@font-face {{ font-family: f{index}; src: url("{path.resolve().as_uri()}") }}</style>'
            f"<div id=f{index} style='font: {EM}px/{PITCH}px f{index}; height: {PITCH}px; padding-left: 40px; "
            f"white-space: pre; overflow: hidden'>{html.escape(text)}</div>"
        )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sheet.html").write_text("\n".join(parts), encoding="utf-8")
        options = "--headless --hide-scrollbars --allow-file-access-from-files --virtual-time-budget=9000"
        options += " --disable-background-networking --disable-component-update --disable-sync"
        if os.geteuid() == 0:
            options += " --no-sandbox"  # Chromium will not start as root with one
        size = f"--window-size={WIDTH},{PITCH * (len(lines) + 2)}"
        command = ["chromium", *options.split(), size, f"--user-data-dir={folder}", "--screenshot", "sheet.html"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        sheet = np.asarray(Image.open(Path(folder, "screenshot.png")).convert("L"))
    return np.split(sheet[: PITCH * len(lines)], len(lines))


def chromium_lines(fonts: Path, seed: int) -> Iterator[Line]:
    """One line of each family, and five of those that training left out: 5 to 8 words of 10 to 16 points."""
    from inkstyle.fonts.files import read_faces
    from inkstyle.training.catalogue import chosen_faces, style_of
    from inkstyle.training.synth.faces import load_families
    from inkstyle.training.synth.text import Vocabulary

    random, rng, vocabulary, wanted = Random(seed), np.random.default_rng(seed), Vocabulary(fonts), []
    for family in load_families(fonts):
        for copy in range(5 if family.held_out else 1):
            faces = chosen_faces(family)
            face = random.choices(faces, [4 if style_of(face) == "Regular" else 1 for face in faces])[0]
            has = read_faces(fonts / face.path)[0].characters | {" "}
            text = " ".join(vocabulary.prose("en", random.randint(5, 8), "sentence", 0.05, random))
            label = {"family": family.name, "style": style_of(face), "held_out": family.held_out, "extra": copy > 0}
            wanted.append((fonts / face.path, "".join(filter(has.__contains__, text)), label))
    for start in range(0, len(wanted), LINES_A_SHEET):
        sheet = wanted[start : start + LINES_A_SHEET]
        for pixels, (*_, label) in zip(draw_sheet([line[:2] for line in sheet]), sheet, strict=True):
            if (inked := np.flatnonzero(pixels.min(0) < 128)).size:
                kind, points = random.choice(DEVICES), random.choice((10, 11, 12, 12, 14, 16))
                damaged, _ = capture(pixels[:, : inked[-1] + 40], EM * 72 / points, draw_device(kind, rng), rng)
                yield damaged, label | {"device": kind}


def document_lines(bench: Path, seed: int) -> Iterator[Line]:
    """From each page, up to eight lines of three words or more that are all in one scored font."""
    sys.path.insert(0, str(bench))
    import score

    for condition in ("print", "scan"):
        with tempfile.TemporaryDirectory() as folder:
            truth = score.prepare(bench / "documents", condition, 1, Path(folder))
            for path in sorted(Path(folder, "images").iterdir()):
                page, lines = np.asarray(Image.open(path).convert("RGB")), []
                for words in score.split_lines(truth[path.stem]["words"]):
                    fonts = {score.group(word.get("font")) for word in words}
                    if len(fonts) == 1 and all(fonts) and sum(bool(score.letters(w["text"])) for w in words) >= 3:
                        lines.append((np.array([word["box"] for word in words]), fonts.pop()))
                for boxes, family in Random(seed).sample(lines, min(len(lines), 8)):
                    (x0, y0), (x1, y1) = (
                        (boxes[:, :2].min(0) - 4).clip(0).astype(int),
                        (boxes[:, 2:].max(0) + 4).astype(int),
                    )
                    yield page[y0:y1, x0:x1], {"family": family, "device": condition}


def answer(models: Models, path: Path) -> tuple[list[str], str, float, float]:
    """The five families, the first one's style and score, and the score of all five."""
    try:
        matches = find_fonts(models, cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))[0].matches
    except InputError:
        return [""], "", 0, 0
    return [match.family for match in matches], matches[0].style, matches[0].score, sum(m.score for m in matches)


class WithoutSome(Models):
    """The catalogue as it is before some families are added."""

    def __init__(self, settings: Settings, absent: set[str]) -> None:
        super().__init__(settings)
        whole = self.style.catalogue
        self.rest = Catalogue.of([face for face in whole.faces if face.family.name not in absent], whole.calibration)

    @property
    def catalogue(self) -> Catalogue:
        return self.rest


def report(title: str, rows: list[tuple[dict, tuple]]) -> None:
    def same(family: str) -> str:
        return "Arial" if family == "Helvetica" and "style" not in rows[0][0] else family  # as those labels have it

    top = np.array([[same(a[0][0]) == label["family"], label["family"] in map(same, a[0])] for label, a in rows])
    scores, bins = np.array([a[2] for _, a in rows]), np.array([min(int(10 * a[2]), 9) for _, a in rows])
    error = abs(np.bincount(bins, top[:, 0] - scores)).sum() / len(rows)
    styles = [
        a[1] == label["style"] for (label, a), right in zip(rows, top[:, 0], strict=True) if right and "style" in label
    ]
    print(
        f"{title:22}{len(rows):6}{top[:, 0].mean():7.3f}{top[:, 1].mean():7.3f}{error:7.3f}"
        + (f"{np.mean(styles):7.3f}" if styles else "")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["chromium", "documents"])
    parser.add_argument("source", type=Path)
    parser.add_argument("lines", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()

    if not (index := options.lines / "labels.json").exists():
        options.lines.mkdir(parents=True, exist_ok=True)
        made, labels = (chromium_lines if options.kind == "chromium" else document_lines), []
        for pixels, label in made(options.source, options.seed):
            Image.fromarray(pixels).save(options.lines / f"{len(labels)}.png", compress_level=1)
            labels.append(label)
        index.write_text(json.dumps(labels))
    labels, settings = json.loads(index.read_text()), Settings(model=options.model)

    def answers(models: Models, numbers: list[int]) -> list[tuple[dict, tuple]]:
        found = map_in_order(lambda number: answer(models, options.lines / f"{number}.png"), numbers)
        return list(zip([labels[number] for number in numbers], found, strict=True))

    rows = answers(Models(settings), list(range(len(labels))))
    print(f"{'':22}{'lines':>6}{'top-1':>7}{'top-5':>7}{'ECE':>7}{'style':>7}")
    report("all", once := [row for row in rows if not row[0].get("extra")])
    for device in DEVICES:
        if own := [row for row in once if row[0]["device"] == device]:
            report(device, own)
    if left_out := [number for number, label in enumerate(labels) if label.get("held_out")]:
        report("left out, then added", [rows[number] for number in left_out])
        before = WithoutSome(settings, {labels[number]["family"] for number in left_out})
        known = np.array([a[3] for _, a in answers(before, [n for n in range(0, len(labels), 3) if n not in left_out])])
        unknown = np.array([a[3] for _, a in answers(before, left_out)])
        shares = f"{np.mean(known > 0.5):.3f} and {np.mean(unknown > 0.5):.3f}"
        area = (np.sign(known[:, None] - unknown).mean() + 1) / 2
        print(f"known against unknown: AUROC {area:.3f}; called known: {shares}")


if __name__ == "__main__":
    main()
