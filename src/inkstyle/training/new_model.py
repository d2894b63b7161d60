"""A model's folder that appears whole or not at all, and the work from which its making resumes."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from inkstyle.errors import InputError, UsageError
from inkstyle.files import writing


def _check(inputs: Sequence[Path], output: Path) -> None:
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder")
        if output.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"{output} lies in {path}, where its files would be taken for data; choose another folder")
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise UsageError(f"{output} is there already; choose another folder for the model")


def _work_folder(inputs: Sequence[Path], settings: object, output: Path) -> Path:
    files = [file for path in inputs for file in sorted([path, *path.rglob("*")]) if file.is_file()]
    state = [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    folder = output.resolve().with_name(f"{output.resolve().name}.partial")
    return folder / hashlib.sha256(ascii((settings, state)).encode()).hexdigest()[:16]


def _clear(work: Path) -> None:
    shutil.rmtree(work)
    if not any(work.parent.iterdir()):
        work.parent.rmdir()


@contextmanager
def new_model(output: Path, inputs: Sequence[Path], settings: object) -> Iterator[Path]:
    """A folder to fill, which then becomes `output`.

    Its parent is for checkpoints. Only a call with the same `settings` on the same files gets the same one.
    """
    _check(inputs, output)
    work = _work_folder(inputs, settings, output)
    with writing(output):
        work.mkdir(0o700, parents=True, exist_ok=True)  # it holds strips of the user's pages
        (work / "model").mkdir(exist_ok=True)
    try:
        yield work / "model"
    except InputError:
        if not any(work.rglob("*.ckpt")):
            _clear(work)
        raise
    with writing(output):
        if output.exists():
            output.rmdir()  # it is empty, and Windows would not rename over it
        (work / "model").rename(output)
    for each in list(work.parent.glob("[0-9a-f]" * len(work.name))):  # also those of calls with other settings
        _clear(each)
