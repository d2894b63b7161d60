"""Which fonts a reading may name: the shipped ones and the user's, or only those of a folder."""

import hashlib
import warnings
from functools import partial
from pathlib import Path

import platformdirs

from inkstyle.catalogues.embedding import embed_specimen
from inkstyle.catalogues.shelf import Shelf
from inkstyle.errors import InputError, UsageError
from inkstyle.fonts.catalogue import Catalogue, Face
from inkstyle.style.model import StyleModel


def _faces(shelf: Shelf, model: StyleModel) -> list[Face]:
    return shelf.faces(model.fingerprint, partial(embed_specimen, model.line, model.embedding))


def whole_catalogue(model: StyleModel, added_fonts: Path | None) -> Catalogue:
    added = _faces(Shelf(added_fonts), model) if added_fonts else []
    return Catalogue.of(model.catalogue.faces + added, model.catalogue.calibration) if added else model.catalogue


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def folder_catalogue(model: StyleModel, folder: Path) -> Catalogue:
    """Its specimens are kept for the next call, until a file in the folder changes."""
    from inkstyle.catalogues.adding import entries_of  # only this needs fontTools
    from inkstyle.fonts.files import font_files

    if not folder.exists():
        raise UsageError(f"{folder}: there is no such folder of fonts")
    state = [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in font_files(folder.resolve())]
    shelf = Shelf(
        platformdirs.user_cache_path("inkstyle") / "fonts" / f"{_digest(folder.resolve())}-{_digest(state)}.sqlite"
    )
    if not (faces := _faces(shelf, model)):
        skipped: list[InputError] = []
        entries = [entry for file in entries_of(model, [folder], skipped.append, own_names=True) for entry in file]
        if not entries:
            raise UsageError(f"{folder}: no usable font here ({skipped[0]})")
        for error in skipped:
            warnings.warn(f"{error}; skipped", stacklevel=2)
        for stale in set(shelf.path.parent.glob(f"{_digest(folder.resolve())}-*.sqlite")) - {shelf.path}:
            stale.unlink(missing_ok=True)
        shelf.put(entries, model.fingerprint)
        faces = _faces(shelf, model)
    return Catalogue.of(faces, model.catalogue.calibration)
