"""Specimens and their embeddings in SQLite, which makes each change atomic and lets writers take turns."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inkstyle.catalogues.embedding import Embedded
from inkstyle.clones import name_key
from inkstyle.errors import SetupError
from inkstyle.fonts.catalogue import Face, Family
from inkstyle.fonts.specimens import Specimen

SHELF_FORMAT = 1
_WAIT_SECONDS = 60
_TABLES = (
    """CREATE TABLE IF NOT EXISTS faces (
        id INTEGER PRIMARY KEY AUTOINCREMENT, family_key TEXT, design_key TEXT, style TEXT, family TEXT,
        specimen BLOB, kinds TEXT, characters INTEGER, UNIQUE (design_key, style))""",
    """CREATE TABLE IF NOT EXISTS embeddings (
        face INTEGER REFERENCES faces ON DELETE CASCADE, model TEXT, prototypes BLOB, count INTEGER, traits BLOB,
        size_bias REAL, PRIMARY KEY (face, model))""",
)


class Entry(NamedTuple):
    family: Family
    design: str
    """The family as the font itself names it."""
    style: str
    specimen: Specimen
    characters: int
    embedded: Embedded


class Shelf:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def _open(self, write: bool) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)) as database, database:
                database.execute("PRAGMA foreign_keys = ON")
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                if database.execute("PRAGMA user_version").fetchone()[0] > SHELF_FORMAT:
                    raise SetupError(f"{self.path}: the font catalogue is from a newer Inkstyle; upgrade to use it")
                if write:
                    for statement in (*_TABLES, f"PRAGMA user_version = {SHELF_FORMAT}"):
                        database.execute(statement)
                yield database
        except (sqlite3.Error, OSError) as error:
            raise SetupError(f"{self.path}: the font catalogue cannot be used: {error}") from error

    def put(self, entries: list[Entry], model: str) -> None:
        """A face replaces one of its name and style, unless that had more characters, as a font has over its subset."""
        with self._open(write=True) as database:
            for family, design, style, specimen, characters, embedded in entries:
                key = name_key(design), style
                database.execute(
                    "DELETE FROM faces WHERE design_key = ? AND style = ? AND characters <= ?", (*key, characters)
                )
                row = (
                    name_key(family.name),
                    *key,
                    json.dumps(asdict(family)),
                    specimen.to_png(),
                    json.dumps(specimen.kinds),
                )
                added = database.execute(
                    "INSERT OR IGNORE INTO faces VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (*row, characters)
                )
                if added.rowcount:
                    _keep(database, added.lastrowid, model, embedded)

    def remove(self, family: str) -> int:
        """Returns the number of faces that went."""
        if not self.path.exists():
            return 0
        with self._open(write=True) as database:
            return database.execute(
                "DELETE FROM faces WHERE ? IN (family_key, design_key)", (name_key(family),)
            ).rowcount

    def faces(self, model: str, embed: Callable[[Specimen], Embedded]) -> list[Face]:
        """Faces that `model` has not seen are embedded now, and that is kept."""
        if not self.path.exists():
            return []
        with self._open(write=False) as database:
            if not database.execute("PRAGMA user_version").fetchone()[0]:  # its first writer has not finished
                return []
            rows = database.execute(
                """SELECT id, family, style, CASE WHEN face IS NULL THEN specimen END, kinds, prototypes, count, traits,
                size_bias FROM faces LEFT JOIN embeddings ON face = id AND model = ? ORDER BY id""",
                (model,),
            ).fetchall()
        faces, fresh = [], {}
        for number, family, style, specimen, kinds, prototypes, count, traits, size_bias in rows:
            if specimen is None:
                vectors = np.frombuffer(prototypes, "<f4").reshape(count, -1)
                embedded = Embedded(vectors, np.frombuffer(traits, "<f4"), size_bias)
            else:
                embedded = fresh[number] = embed(Specimen.from_png(specimen, json.loads(kinds)))
            faces.append(Face(Family(**json.loads(family)), style, *embedded))
        if fresh:
            with suppress(SetupError), self._open(write=True) as database:  # a read-only catalogue still serves
                for number, embedded in fresh.items():
                    _keep(database, number, model, embedded)
        return faces


def _keep(database: sqlite3.Connection, face: int | None, model: str, embedded: Embedded) -> None:
    prototypes, traits = (array.astype("<f4").tobytes() for array in embedded[:2])
    database.execute(
        "INSERT OR REPLACE INTO embeddings SELECT id, ?, ?, ?, ?, ? FROM faces WHERE id = ?",
        (model, prototypes, len(embedded.prototypes), traits, embedded.size_bias, face),
    )
