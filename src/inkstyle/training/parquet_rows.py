"""A Parquet file of images and their texts."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
from pyarrow import parquet

from inkstyle.errors import InputError


def parquet_rows(file: Path | BytesIO, name: str, where: dict[str, str], share: float = 1.0) -> list[tuple[bytes, str]]:
    """A `share` of the rows with the values of `where`, always the same ones. Each image is a file's bytes."""
    if isinstance(file, Path) and not file.exists():
        raise InputError(f"{name}: there is no such file")
    try:
        if missing := {"image", "text", *where} - set(parquet.read_schema(file).names):
            raise InputError(f"{name}: it has no column `{min(missing)}`")
        filters = [(column, "=", value) for column, value in where.items()]
        table = parquet.read_table(file, columns=["image", "text"], filters=filters or None)
        table = table.take(np.sort(np.random.default_rng(0).permutation(len(table))[: round(share * len(table))]))
        images, texts = table["image"].to_pylist(), table["text"].cast(pyarrow.string()).to_pylist()
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"{name}: not a Parquet file of images and texts ({error})") from error
    files: list[Any] = [
        image.get("bytes") if isinstance(image, dict) else image for image in images
    ]  # as Hugging Face has them
    if not all(isinstance(each, bytes) for each in files):
        raise InputError(f"{name}: the column `image` must hold the bytes of image files")
    return [(data, text or "") for data, text in zip(files, texts, strict=True)]
