"""Download the training fonts with each registry's own client, and keep only the font files."""

import re
import shutil
import subprocess
import tarfile
import tempfile
import tomllib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from inkstyle.errors import SetupError
from inkstyle.training.progress import tracked

FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".woff2")
METADATA = "metadata.json"  # Fontsource's, with the class and the licence
_PACKAGES = Path(__file__).with_name("font_packages.toml")


def _run(folder: Path, *command: str) -> None:
    if shutil.which(command[0]) is None:
        raise SetupError(f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SetupError(f"{command[0]} failed: {done.stderr.strip()[-200:]}")


def _debian(package: str, scratch: Path) -> None:
    _run(scratch, "apt-get", "download", package)
    _run(scratch, "dpkg-deb", "-x", next(scratch.glob("*.deb")).name, "files")


def _conda(package: str, scratch: Path) -> None:
    _run(scratch, "micromamba", "create", "-y", "--no-deps", "-p", "./files", "-c", "conda-forge", package)


def _npm(package: str, scratch: Path, wanted: str = r".*\.ttf") -> None:
    _run(scratch, "npm", "pack", "--silent", package)
    with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
        for member in archive:
            if re.fullmatch(wanted, name := Path(member.name).name) and (data := archive.extractfile(member)):
                (scratch / name).write_bytes(data.read())


def _fontsource(package: str, scratch: Path) -> None:
    _npm(f"@fontsource/{package}", scratch, rf"{package}-latin-[347]00-(normal|italic)\.woff2|{METADATA}")


_CLIENTS: dict[str, Callable[[str, Path], None]] = {
    "debian": _debian,
    "conda": _conda,
    "npm": _npm,
    "fontsource": _fontsource,
}


def fetch_fonts(folder: Path) -> dict[str, str]:
    """Fill `folder/<registry>/<package>/`, and return the packages that failed, each with the cause.

    Packages that are already there are left alone, so a second call retries only the failed ones.
    """

    def fetch(registry: str, package: str) -> tuple[str, str | None]:
        target = folder / registry / package
        if target.exists():
            return package, None
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as name:
            scratch = Path(name).resolve()
            try:
                _CLIENTS[registry](package, scratch)
            except SetupError as error:
                return package, str(error)
            files = [
                path
                for path in scratch.rglob("*")
                if path.suffix.lower() in FONT_SUFFIXES or path == scratch / METADATA
            ]
            (scratch / "kept").mkdir()
            for path in sorted(files):
                if not path.is_symlink():
                    path.replace(scratch / "kept" / path.name)
            (scratch / "kept").rename(target)
        return package, None

    listed = tomllib.loads(_PACKAGES.read_text(encoding="utf-8"))
    jobs = [(registry, package) for registry, packages in listed.items() for package in packages.split()]
    with ThreadPoolExecutor(4) as pool:
        results = tracked(pool.map(lambda job: fetch(*job), jobs), "Fetching fonts", len(jobs))
        return {package: cause for package, cause in results if cause}
