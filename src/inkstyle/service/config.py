"""What is settled when the server starts."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path

from inkstyle.batch.workers import TIME_LIMIT
from inkstyle.errors import UsageError
from inkstyle.settings import Settings

STATIC = Path(__file__).with_name("static")
MEGABYTE = 10**6
SHORTEST_KEY = 16


def is_loopback(host: str) -> bool:
    """By the name alone: what another name resolves to may change."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Config:
    host: str = "127.0.0.1"
    api_key: str | None = field(default=None, repr=False)
    settings: Settings = field(default_factory=Settings)
    jobs: int = 1
    queue: int = 32
    """How many requests may be under way at once, from their first byte to their last."""
    max_upload: int = 256 * MEGABYTE
    timeout: float = TIME_LIMIT
    """For one page."""
    patience: float = 60
    """Seconds for which a client may neither send nor take a byte."""

    def __post_init__(self) -> None:
        key = self.api_key
        if key is None and not is_loopback(self.host):
            raise UsageError(
                f"other machines can reach {self.host or 'every address'}, so it needs a key: "
                "set INKSTYLE_API_KEY or give --api-key"
            )
        if key is not None and (len(key) < SHORTEST_KEY or not all("!" <= letter <= "~" for letter in key)):
            raise UsageError(f"the API key must be {SHORTEST_KEY} or more ASCII letters, digits or signs")
