"""The index of the fetched fonts: which faces there are, and what each looks like."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray
from PIL import ImageFont

from inkstyle.clones import known_name, name_key
from inkstyle.errors import SetupError
from inkstyle.fonts.files import font_files
from inkstyle.training.synth.popularity import POPULARITY
from inkstyle.training.synth.provenance import COMES_WITH, provenance, serves_another_script

INDEX = "faces.json"
HELD_OUT = Path(__file__).with_name("held_out.txt")
FROM_PDFS = "pdfs"  # the folder of the faces that were rebuilt from PDFs, and so lack some letters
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
    licence: str = ""
    source: str = ""
    faces: list[Face] = field(default_factory=list)
    twins: list[str] = field(default_factory=list)
    """Other families with the same Latin letters."""


def _ink(font: ImageFont.FreeTypeFont, text: str) -> NDArray[np.float32]:
    mask = font.getmask(text)
    return np.asarray(np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1]) / 255, np.float32)


def _height(font: ImageFont.FreeTypeFont, letters: str) -> float:
    """Of the first of `letters` that has ink."""
    return next(filter(None, (-font.getbbox(letter, anchor="ls")[1] / _PROBE_EM for letter in letters)), 0)


def _leans(font: ImageFont.FreeTypeFont) -> bool:
    ink = next(ink for ink in (_ink(font, letter) for letter in "HNl") if ink.size)
    height, width = ink.shape

    def sharpness(shear: float) -> float:
        upright = cv2.warpAffine(ink, np.array([[1, shear, 0], [0, 1, 0]]), (width + height, height))
        return float(np.square(upright.sum(0)).sum())

    return sharpness(0.17) > sharpness(0.0)


def _describe(path: Path, folder: Path, choosy: bool) -> tuple[Face, ImageFont.FreeTypeFont] | None:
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
            if choosy and _STYLE_WORDS.sub("", style).strip(" -"):
                return None
        if choosy and (_UNWANTED.search(family) or not 280 <= weight <= 900):
            return None
        mapped = file.getBestCmap() or {}
    scripts = [script for script, sample in _SCRIPT_SAMPLES.items() if all(ord(c) in mapped for c in sample)]
    if path.parent.name == FROM_PDFS:
        scripts = ["latin"]
    font = ImageFont.truetype(path, _PROBE_EM, layout_engine=ImageFont.Layout.BASIC)
    x_height, capital = _height(font, "xvre"), _height(font, "HTNMEPISC")
    if "latin" not in scripts or not (0.25 < x_height < 0.85 and 0.5 < capital < 0.95):
        return None
    lowercase = "normal"
    if _height(font, "hl") < 1.08 * x_height:
        lowercase = "small_caps" if x_height < 0.92 * capital else "capitals"
    ink = _ink(font, "nehoas")
    stem = 2 * ink.sum() / np.hypot(*np.gradient(np.pad(ink, 1))).sum() / _PROBE_EM
    relative = path.relative_to(folder).as_posix()
    return Face(relative, family, weight, italic, scripts, float(stem), x_height, _leans(font), lowercase), font


def _signature(font: ImageFont.FreeTypeFont) -> NDArray[np.float32]:
    """Letter shapes as a unit vector, with each letter's proportions kept."""
    cells = []
    for letter in _SIGNATURE:
        ink = _ink(font, letter) if font.getlength(letter) else np.ones((1, 1), np.float32)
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


def _has_original(family: str, files: list[Path]) -> bool:
    return family not in COMES_WITH and any(file.parent.name != FROM_PDFS for file in files)


def index_fonts(folder: Path, held_out: Collection[str] | None = None, choosy: bool = True) -> list[Family]:
    """Describe the text faces under `folder`, drop repeats, mark the held-out families, and save the index.

    Unless it is `choosy`, no face is left out for its name or its weight.
    """
    held_out = HELD_OUT.read_text(encoding="utf-8").splitlines() if held_out is None else held_out
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    found: dict[str, dict[tuple[str, int, bool, bool], Face]] = defaultdict(dict)
    names: dict[str, str] = {}
    packages: dict[str, list[Path]] = defaultdict(list)
    plainest: dict[str, tuple[int, Face, ImageFont.FreeTypeFont]] = {}
    for path in sorted(font_files(folder), key=lambda path: path.parent.name == FROM_PDFS):  # a whole font goes first
        try:
            described = _describe(path, folder, choosy)
        except Exception:  # fontTools raises every kind of error on a malformed table
            continue
        if described is None:
            continue
        face, font = described
        key = name_key(name := known_name(face.design))
        if path.parent.name == FROM_PDFS and (face.lowercase != "normal" or _has_original(name, packages[key])):
            continue
        names.setdefault(key, name)
        packages[key].append(path)
        optical_size = "".join(re.findall(r"\d+", path.stem)) if "lmodern" in face.path else ""
        found[key].setdefault((name_key(face.design) + optical_size, face.weight, face.italic, face.leans), face)
        oddness = abs(face.weight - 400) + 1000 * face.italic
        if key not in plainest or oddness < plainest[key][0]:
            plainest[key] = oddness, face, font

    families: list[Family] = []
    signatures = np.zeros((len(found), 24 * 24 * len(_SIGNATURE)), np.float32)

    def precedence(key: str) -> tuple[float, bool, bool, int, str]:
        """Of twins, the first gives the name."""
        name = names[key]
        return -POPULARITY.get(name, 0), name not in held_out, serves_another_script(packages[key]), len(key), key

    for key in sorted(found, key=precedence):
        _, face, font = plainest[key]
        try:
            signature = _signature(font)
        except cv2.error, ValueError:  # a letter without ink
            continue
        similarity = signatures[: len(families)] @ signature
        ordinariness = 1.0 if names[key] in POPULARITY else float(similarity[: len(POPULARITY)].max(initial=0.3))
        if names[key] in POPULARITY or similarity.max(initial=0) < _TWIN:
            signatures[len(families)] = signature
            name, faces = names[key], list(found[key].values())
            font_class, licence, source = provenance(name, packages[key])
            font_class = font_class or _classify(face, font, ordinariness)
            families.append(Family(name, font_class, name in held_out, licence, source, faces))
        else:
            families[int(similarity.argmax())].twins.append(names[key])

    (folder / INDEX).write_text(json.dumps([asdict(family) for family in families]), encoding="utf-8")
    return families


def load_families(folder: Path) -> list[Family]:
    if not (folder / INDEX).exists():
        raise SetupError(f"{folder}: no font index here; run `inkstyle train fonts` first")
    entries = json.loads((folder / INDEX).read_text(encoding="utf-8"))
    return [Family(**entry | {"faces": [Face(**face) for face in entry["faces"]]}) for entry in entries]
