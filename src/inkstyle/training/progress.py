"""Progress on standard error: a bar on a terminal, nothing elsewhere."""

from collections.abc import Iterable

from rich.console import Console
from rich.progress import track


def tracked[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(items, description, total, console=console, disable=not console.is_terminal)
