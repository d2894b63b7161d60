"""Forms in FUNSD's format: a folder `annotations` of JSON files, beside a folder `images`."""

from pathlib import Path
from typing import Literal, Self, get_args

from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from inkstyle.errors import InputError
from inkstyle.formats.markup import decode
from inkstyle.formats.responses import first_fault
from inkstyle.pages import SUFFIXES, naming
from inkstyle.pages.limits import check_bytes

Label = Literal["header", "question", "answer", "other"]
LABELS: tuple[Label, ...] = get_args(Label)
MOST_ENTITIES = 1500  # of a page; memory grows with the square
_LARGEST_FILE = 16 << 20
_Edge = int | FiniteFloat


class Boxed(BaseModel):
    text: str
    box: tuple[_Edge, _Edge, _Edge, _Edge]

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.box[2] < self.box[0] or self.box[3] < self.box[1]:
            raise ValueError("a box is [x0, y0, x1, y1]")
        return self


class Entity(Boxed):
    id: int | None = None
    label: Label | None = None
    confidence: float | None = None
    words: list[Boxed] = []
    linking: list[tuple[int, int]] = []


class Annotation(BaseModel):
    form: list[Entity] = Field(max_length=MOST_ENTITIES)


def read_entities(path: Path) -> list[Entity]:
    with naming(path):
        check_bytes(path.stat().st_size, _LARGEST_FILE)
        try:
            return Annotation.model_validate_json(decode(path.read_bytes())).form
        except ValidationError as error:
            raise InputError(f"not in FUNSD's format: {first_fault(error)}") from error


def labelled_files(folder: Path) -> list[tuple[Path, list[Entity]]]:
    """Each image under `folder` with its entities."""
    found = []
    for path in sorted(folder.rglob("[!.]*.json")):
        if path.absolute().parent.name != "annotations" or not (entities := read_entities(path)):
            continue
        if not all(entity.label for entity in entities):
            raise InputError(f"{path}: an entity has no label")
        images = path.absolute().parent.with_name("images")
        matching = (file for file in sorted(images.glob("*")) if file.stem == path.stem)
        if not (image := next((file for file in matching if file.suffix.lower() in SUFFIXES), None)):
            raise InputError(f"{path}: there is no image of that name in {images}")
        found.append((image, entities))
    if not found:
        raise InputError(f"{folder}: no form here; FUNSD's format has annotations/NAME.json and images/NAME.png")
    return found
