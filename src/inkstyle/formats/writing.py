"""What a writer is given. Each format's module has `write(result, options) -> Iterator[bytes]`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, get_args

from inkstyle.document import Page, Struck
from inkstyle.errors import UsageError
from inkstyle.origin import Origin


class Result(Protocol):
    """A Document, or one whose pages wait on disk. A writer should hold few of them at a time."""

    @property
    def source(self) -> str | None: ...

    @property
    def pages(self) -> Sequence[Page]: ...

    @property
    def origin(self) -> Origin: ...


@dataclass(frozen=True)
class Options:
    struck: Struck = "mark"
    track_changes: bool = False

    def __post_init__(self) -> None:
        if self.struck not in get_args(Struck):
            raise UsageError(f"struck must be one of {', '.join(get_args(Struck))}, not {self.struck!r}")
