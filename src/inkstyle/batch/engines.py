"""An engine that is imported only if a page needs it: a born-digital one needs no ONNX Runtime."""

import threading
from typing import TYPE_CHECKING, Any, cast

from inkstyle.settings import Settings

if TYPE_CHECKING:
    from inkstyle.engine import Engine


class _EngineOnDemand:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._lock = settings, threading.Lock()
        self._engine: Engine | None = None

    def __getattr__(self, name: str) -> Any:
        from inkstyle.engine import Engine

        with self._lock:
            self._engine = self._engine or Engine(self._settings)
        return getattr(self._engine, name)


def engine_on_demand(settings: Settings) -> Engine:
    return cast("Engine", _EngineOnDemand(settings))
