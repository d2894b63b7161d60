"""From font files to a shelf's entries."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mode

import numpy as np

from inkstyle.catalogues.embedding import embed_specimen
from inkstyle.catalogues.shelf import Entry
from inkstyle.document import FontClass
from inkstyle.errors import InputError
from inkstyle.fonts.catalogue import Catalogue, Family
from inkstyle.fonts.files import FontFace, font_files, read_faces
from inkstyle.fonts.specimens import draw_specimen, stated_class
from inkstyle.lines.strips import Floats
from inkstyle.style.model import StyleModel

POPULARITY_OF_ADDED = 3.0  # a font that someone adds is one that they expect to meet
_NEIGHBOURS = 15


def class_of_neighbours(shipped: Catalogue, embedding: Floats) -> FontClass:
    nearest = np.argsort(shipped.prototypes @ -embedding)[:_NEIGHBOURS]
    families = shipped.family_of_face[shipped.face_of_prototype[nearest]]
    classes: list[FontClass] = [shipped.families[family].font_class for family in families.tolist()]
    return mode(classes)


def _entry(model: StyleModel, face: FontFace, path: Path, own_name: bool) -> Entry:
    specimen = draw_specimen(face)
    embedded = embed_specimen(model.line, model.embedding, specimen)
    family = model.catalogue.find(face.family)
    font_class = family.font_class if family else stated_class(face)
    font_class = font_class or class_of_neighbours(model.catalogue, embedded.prototypes[0])
    if own_name or family is None:
        family = Family(face.family, font_class, face.licence or "unknown", path.name)
    family = replace(family, popularity=max(family.popularity, POPULARITY_OF_ADDED), added=True)
    return Entry(family, face.family, face.style, specimen, len(face.characters), embedded)


def entries_of(
    model: StyleModel, paths: Iterable[Path], skip: Callable[[InputError], object], own_names: bool = False
) -> Iterator[list[Entry]]:
    """Each file's faces. A clone joins the family that people know, unless it is to keep its own name."""
    for given in paths:
        if not (files := font_files(given)):
            skip(InputError(f"{given}: the folder holds no font files"))
        for path in files:
            try:
                faces = read_faces(path)
            except InputError as error:
                skip(error)
                continue
            entries = []
            for face in faces:
                try:
                    entries.append(_entry(model, face, path, own_names))
                except InputError as error:
                    skip(InputError(f"{path}: {error}"))
            yield entries
