"""A family's class, its licence and where to get it, as its packages tell."""

import json
from pathlib import Path
from typing import Any

from fontTools.ttLib import TTFont

from inkstyle.fonts.licences import licence_of
from inkstyle.pdf.families import class_of
from inkstyle.training.synth.fetch import METADATA

_CLASSES = {"serif": "serif", "sans-serif": "sans", "monospace": "mono", "handwriting": "script", "display": "display"}
_EUROPEAN = ("latin", "cyrillic", "greek", "vietnamese", "math", "symbols")
_COMMERCIAL = {
    "Windows and macOS": "Arial, Arial Black, Times New Roman, Courier New, Georgia, Verdana, Tahoma, Trebuchet MS, "
    "Comic Sans MS, Impact, Palatino",
    "Windows": "Calibri, Cambria, Consolas, Segoe UI, Microsoft YaHei, SimHei, SimSun, KaiTi, Malgun Gothic",
    "Microsoft Office": "Arial Narrow, Aptos Narrow, Garamond, Century Schoolbook, Century Gothic, Bookman Old Style",
    "macOS": "Helvetica, Avenir Next, Andale Mono",
}
COMES_WITH = {name: system for system, names in _COMMERCIAL.items() for name in names.split(", ")}


def _licence(path: Path) -> str:
    with TTFont(path, lazy=True, fontNumber=0) as file:
        return licence_of(file) or "free; see the package"


def _metadata(files: list[Path]) -> tuple[str, dict[str, Any]] | None:
    """Fontsource's name for the family, and what it states."""
    path = next(filter(Path.exists, (file.with_name(METADATA) for file in files)), None)
    return (path.parent.name, json.loads(path.read_text(encoding="utf-8"))) if path else None


def serves_another_script(files: list[Path]) -> bool:
    """Such a family often borrows its Latin letters."""
    found = _metadata(files)
    return bool(found and not all(subset.startswith(_EUROPEAN) for subset in found[1]["subsets"]))


def provenance(family: str, files: list[Path]) -> tuple[str | None, str, str]:
    """`files` lie in `<registry>/<package>/`. The class is None where nothing states it."""
    if family in COMES_WITH:
        return class_of(family), "proprietary", f"comes with {COMES_WITH[family]}"
    if found := _metadata(files):
        name, stated = found
        stated_licence = stated["license"]["type"] if isinstance(stated.get("license"), dict) else None  # new ones only
        font_class = _CLASSES.get(stated.get("category", "")) or class_of(family)
        source = f"https://fontsource.org/fonts/{name}"
        return font_class, stated_licence or _licence(files[0]), source
    registry, package = files[0].parts[-3:-1]
    if registry != "debian":
        return class_of(family), "proprietary", "its foundry"
    return class_of(family), _licence(files[0]), f"Debian package {package}"
