"""The index of the fetched fonts: which faces there are, and what each looks like."""

import json
import logging
import re
import zlib
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray
from PIL import ImageFont

from inkstyle.errors import SetupError
from inkstyle.fonts.families import known_name, name_key
from inkstyle.training.synth.fetch import FONT_SUFFIXES
from inkstyle.training.synth.popularity import POPULARITY

INDEX = "faces.json"
HELD_OUT_FAMILIES = 100
_SCRIPT_SAMPLES = {"latin": "azAZ09.,", "cyrillic": "жЯю", "greek": "λΩςά", "chinese": "的国这们"}
_STYLE_WORDS = re.compile(
    r"(?:semi|demi|extra|ultra)? ?(?:bold|light)|regular|italic|oblique|roman|book|normal|medium|demi|thin|plain|\d+",
    re.IGNORECASE,
)
_UNWANTED = re.compile(
    r"(?i:math|symbol|icon|dingb|ornament|initial|keyboard|emoji|awesome|logo|music|d050|slanted)"
    r"|^(\W|drm|Ae[A-Z]|sans$|Abecedario_|Alfa-beta|Ellhnikh|Logix|OCRA.|Cascadia Cod3|Archiv0)"  # broken or repeated
    r"|Uralic|^(Aerial|Tymes|FreeSerifb|QTPalatine|QTSchoolCentury|QTBookmann|Libre Bskvl|Libre Csln|Inconsolata.)"
    r"| (?i:light|medium|demi|semibold|bold|heavy|italic|regular|excond)$"  # a style that poses as a family
)
_SIGNATURE = "aegrstykRQG14"
_TWIN = 0.985  # similarity of signatures above which two families are one design under two names
_PROBE_EM = 64


@dataclass(frozen=True)
class Face:
    """One font file. Lengths are in ems."""

    path: str
    design: str
    weight: int
    italic: bool
    scripts: list[str]
    stem: float
    x_height: float
    leans: bool
    lowercase: str  # "normal", "small_caps" or "capitals"


@dataclass(frozen=True)
class Family:
    name: str
    font_class: str
    held_out: bool = False
    faces: list[Face] = field(default_factory=list)


def _ink(font: ImageFont.FreeTypeFont, text: str) -> NDArray[np.float32]:
    mask = font.getmask(text)
    return np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1]).astype(np.float32) / 255


def _height(font: ImageFont.FreeTypeFont, letter: str) -> float:
    return -font.getbbox(letter, anchor="ls")[1] / _PROBE_EM


def _leans(font: ImageFont.FreeTypeFont) -> bool:
    ink = _ink(font, "H")
    height, width = ink.shape

    def sharpness(shear: float) -> float:
        upright = cv2.warpAffine(ink, np.array([[1, shear, 0], [0, 1, 0]]), (width + height, height))
        return float(np.square(upright.sum(0)).sum())

    return sharpness(0.17) > sharpness(0.0)


def _describe(path: Path, folder: Path) -> tuple[Face, ImageFont.FreeTypeFont] | None:
    with TTFont(path, lazy=True, fontNumber=0) as file:
        family, style = file["name"].getBestFamilyName().strip(), file["name"].getBestSubFamilyName()
        if "fontsource" in path.parts:  # their name tables carry the style of the variable font's default instance
            *_, declared, slant = path.stem.split("-")
            family = re.sub(r"( (Thin|ExtraLight|Light|Medium|SemiBold|ExtraBold|Black|\d+pt))+$", "", family)
            weight, italic = int(declared), slant == "italic"
        else:
            weight, italic = file["OS/2"].usWeightClass, bool(re.search("italic|oblique", style, re.I))
            weight = 700 if re.search(r"(?<!semi)(?<!extra)bold|demi", style, re.I) else weight
            if narrow := re.search("(semi ?|extra ?)?condensed|narrow", style, re.I):
                family = family if narrow[0] in family else f"{family} {narrow[0]}"
                style = style.replace(narrow[0], "")
            if _STYLE_WORDS.sub("", style).strip(" -"):
                return None
        if _UNWANTED.search(family) or not 280 <= weight <= 900:
            return None
        mapped = file.getBestCmap() or {}
    scripts = [script for script, sample in _SCRIPT_SAMPLES.items() if all(ord(c) in mapped for c in sample)]
    font = ImageFont.truetype(path, _PROBE_EM, layout_engine=ImageFont.Layout.BASIC)
    x_height, capital = _height(font, "x"), _height(font, "H")
    if "latin" not in scripts or not (0.25 < x_height < 0.85 and 0.5 < capital < 0.95):
        return None
    lowercase = "normal"
    if _height(font, "h") < 1.08 * x_height:
        lowercase = "small_caps" if x_height < 0.92 * capital else "capitals"
    ink = _ink(font, "nehoas")
    stem = 2 * ink.sum() / np.hypot(*np.gradient(np.pad(ink, 1))).sum() / _PROBE_EM
    relative = path.relative_to(folder).as_posix()
    return Face(relative, family, weight, italic, scripts, float(stem), x_height, _leans(font), lowercase), font


def _signature(font: ImageFont.FreeTypeFont) -> NDArray[np.float32]:
    """Letter shapes as a unit vector, with each letter's proportions kept."""
    cells = []
    for letter in _SIGNATURE:
        ink = _ink(font, letter)
        side = max(ink.shape)
        square = np.pad(ink, ((0, side - ink.shape[0]), (0, side - ink.shape[1])))
        cells.append(cv2.GaussianBlur(cv2.resize(square, (24, 24), interpolation=cv2.INTER_AREA), (0, 0), 0.7))
    vector = np.ravel(cells).astype(np.float32)
    return np.asarray((vector - vector.mean()) / np.linalg.norm(vector - vector.mean()))


def _classify(face: Face, font: ImageFont.FreeTypeFont, ordinariness: float) -> str:
    if font.getlength("i") == font.getlength("m") and "chinese" not in face.scripts:
        return "mono"
    if face.leans and not face.italic:
        return "script"
    if ordinariness < 0.62 or face.lowercase == "capitals":
        return "display"
    rows = _ink(font, "H").sum(1)
    return "serif" if rows[-4:].max() > 1.3 * rows[len(rows) * 3 // 4] else "sans"


def index_fonts(folder: Path) -> list[Family]:
    """Describe the text faces under `folder`, drop repeats, choose the held-out families, and save the index."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    found: dict[str, dict[tuple[str, int, bool, bool], Face]] = defaultdict(dict)
    names: dict[str, str] = {}
    plainest: dict[str, tuple[int, Face, ImageFont.FreeTypeFont]] = {}
    for path in sorted(path for path in folder.rglob("*") if path.suffix.lower() in FONT_SUFFIXES):
        try:
            described = _describe(path, folder)
        except Exception:  # fontTools raises every kind of error on a malformed table
            continue
        if described is None:
            continue
        face, font = described
        key = name_key(name := known_name(face.design))
        names.setdefault(key, name)
        optical_size = "".join(re.findall(r"\d+", path.stem)) if "lmodern" in face.path else ""
        found[key].setdefault((name_key(face.design) + optical_size, face.weight, face.italic, face.leans), face)
        oddness = abs(face.weight - 400) + 1000 * face.italic
        if key not in plainest or oddness < plainest[key][0]:
            plainest[key] = oddness, face, font

    chosen: list[Family] = []
    signatures: list[NDArray[np.float32]] = []
    for key in sorted(found, key=lambda key: (-POPULARITY.get(names[key], 0), len(key), key)):
        _, face, font = plainest[key]
        try:
            signature = _signature(font)
        except (cv2.error, ValueError):  # a letter without ink
            continue
        similarity = np.array(signatures).reshape(-1, signature.size) @ signature
        ordinariness = 1.0 if names[key] in POPULARITY else float(similarity[: len(POPULARITY)].max(initial=0.3))
        if names[key] in POPULARITY or (similarity.max(initial=0) < _TWIN and ordinariness >= 0.3):
            signatures.append(signature)
            chosen.append(Family(names[key], _classify(face, font, ordinariness), faces=list(found[key].values())))

    rare = sorted((f.name for f in chosen if f.name not in POPULARITY), key=lambda name: zlib.crc32(name.encode()))
    held_out = set(rare[: min(HELD_OUT_FAMILIES, len(rare) // 5)])
    families = [Family(f.name, f.font_class, f.name in held_out, f.faces) for f in chosen]
    (folder / INDEX).write_text(json.dumps([asdict(family) for family in families]), encoding="utf-8")
    return families


def load_families(folder: Path) -> list[Family]:
    if not (folder / INDEX).exists():
        raise SetupError(f"{folder}: no font index here; run `inkstyle train fonts` first")
    entries = json.loads((folder / INDEX).read_text(encoding="utf-8"))
    return [Family(**entry | {"faces": [Face(**face) for face in entry["faces"]]}) for entry in entries]
