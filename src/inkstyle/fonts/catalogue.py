"""The fonts that can be named. Each face is a few points in the line model's embedding."""

import io
import json
import zipfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkstyle.clones import name_key
from inkstyle.document import FontClass
from inkstyle.errors import SetupError
from inkstyle.fonts.odds import Calibration, Sample
from inkstyle.lines.strips import Floats

CATALOGUE_FORMAT = 1
_STYLE_SPREADS = np.array([3.0, 2.0, 0.1], np.float32)  # of the traits, within one face
_STYLE_SHARPNESS = 20


@dataclass(frozen=True)
class Family:
    name: str
    font_class: FontClass
    licence: str
    source: str
    """Where to get it."""
    stand_ins: list[str] = field(default_factory=list)
    """Other names of the same design."""
    popularity: float = 0.0
    """How often documents use it, in relative terms."""
    added: bool = False


class Face(NamedTuple):
    family: Family
    style: str
    prototypes: Floats
    """A unit vector for each kind of text in the specimen."""
    traits: Floats
    """As in a `Sample`."""
    size_bias: float
    """The log of the size that the line model sees in this face, over its true size."""


@dataclass(frozen=True)
class Catalogue:
    """Faces are in the order of their families, and prototypes in that of their faces."""

    families: list[Family]
    calibration: Calibration
    styles: list[str]
    family_of_face: NDArray[np.intp]
    traits: Floats
    size_biases: Floats
    face_of_prototype: NDArray[np.intp]
    prototypes: Floats

    @staticmethod
    def of(faces: Iterable[Face], calibration: Calibration) -> Catalogue:
        """Faces whose families share a name are one family, which the first of them describes."""
        grouped: dict[str, list[Face]] = {}
        for face in faces:
            grouped.setdefault(name_key(face.family.name), []).append(face)
        ordered = [face for group in grouped.values() for face in group]
        families = [
            replace(
                group[0].family,
                added=any(face.family.added for face in group),
                popularity=max(face.family.popularity for face in group),
            )
            for group in grouped.values()
        ]
        return Catalogue(
            families,
            calibration,
            [face.style for face in ordered],
            np.repeat(np.arange(len(grouped)), [len(group) for group in grouped.values()]),
            np.array([face.traits for face in ordered], np.float32),
            np.array([face.size_bias for face in ordered], np.float32),
            np.repeat(np.arange(len(ordered)), [len(face.prototypes) for face in ordered]),
            np.concatenate([face.prototypes for face in ordered]),
        )

    @property
    def faces(self) -> list[Face]:
        prototypes = np.split(self.prototypes, np.flatnonzero(np.diff(self.face_of_prototype)) + 1)
        families = (self.families[index] for index in self.family_of_face)
        return list(map(Face, families, self.styles, prototypes, self.traits, self.size_biases.tolist(), strict=True))

    @cached_property
    def popularity(self) -> Floats:
        return np.array([family.popularity for family in self.families], np.float32)

    @cached_property
    def _family_bounds(self) -> NDArray[np.intp]:
        return np.searchsorted(self.family_of_face[self.face_of_prototype], np.arange(len(self.families) + 1))

    def describe(self) -> list[dict[str, Any]]:
        """Each family with its styles, by name."""
        styles: list[dict[str, None]] = [{} for _ in self.families]
        for family, style in zip(self.family_of_face.tolist(), self.styles, strict=True):
            styles[family][style] = None
        shown = "font_class", "licence", "source", "stand_ins", "added"
        entries = [
            {"family": family.name, "styles": list(own)} | {name: getattr(family, name) for name in shown}
            for family, own in zip(self.families, styles, strict=True)
        ]
        return sorted(entries, key=lambda entry: entry["family"].casefold())

    def find(self, name: str) -> Family | None:
        """The family of that name, or for which it stands in."""
        return self._by_name.get(name_key(name))

    @cached_property
    def _by_name(self) -> dict[str, Family]:
        return {name_key(name): family for family in self.families for name in (family.name, *family.stand_ins)}

    def similarities(self, samples: list[Sample]) -> Floats:
        """For each sample and family, the cosine to the family's nearest prototype."""
        cosines = np.array([sample.embedding for sample in samples]) @ self.prototypes.T
        return np.asarray(np.maximum.reduceat(cosines, self._family_bounds[:-1], axis=1), np.float32)

    def nearest_face(self, sample: Sample, family: int) -> int:
        rows = slice(*self._family_bounds[family : family + 2])
        faces = self.face_of_prototype[rows]
        unlike = np.square((self.traits[faces] - sample.traits) / _STYLE_SPREADS).sum(1) / 2
        return int(faces[np.argmax(_STYLE_SHARPNESS * self.prototypes[rows] @ sample.embedding - unlike)])

    def to_bytes(self) -> bytes:
        described = {
            "format": CATALOGUE_FORMAT,
            "families": [asdict(family) for family in self.families],
            "calibration": asdict(self.calibration),
            "styles": self.styles,
        }
        np.savez(
            file := io.BytesIO(),
            described=np.frombuffer(json.dumps(described).encode(), np.uint8),
            family_of_face=self.family_of_face.astype(np.int32),
            traits=self.traits,
            size_biases=self.size_biases,
            face_of_prototype=self.face_of_prototype.astype(np.int32),
            prototypes=np.round(self.prototypes * 127 / abs(self.prototypes).max(1, keepdims=True)).astype(np.int8),
        )
        return file.getvalue()

    @staticmethod
    def load(path: Path) -> Catalogue:
        try:
            with np.load(path) as file:
                arrays = dict(file)
            described, prototypes = json.loads(arrays.pop("described").tobytes()), arrays.pop("prototypes")
            if described["format"] > CATALOGUE_FORMAT:
                raise SetupError(f"{path}: the font catalogue is from a newer Inkstyle")
            return Catalogue(
                [Family(**family) for family in described["families"]],
                Calibration(**described["calibration"]),
                described["styles"],
                prototypes=unit(prototypes.astype(np.float32)),
                **arrays,
            )
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise SetupError(f"{path}: the font catalogue is missing or cannot be loaded") from error


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9), np.float32)
