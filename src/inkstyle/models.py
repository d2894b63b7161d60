"""The networks and the catalogue that some settings call for, each loaded when it is first needed."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

from inkstyle.catalogues.choosing import folder_catalogue, whole_catalogue
from inkstyle.fonts.catalogue import Catalogue
from inkstyle.handwriting.reader import HandReader
from inkstyle.lines.detect import GeneralDetector, PageDetector
from inkstyle.ocr.general import GeneralReader
from inkstyle.perceptron import Perceptron
from inkstyle.runtime import WEIGHTS, Network
from inkstyle.settings import Settings
from inkstyle.style.characters import CharacterDetector
from inkstyle.style.model import StyleModel

DETECTOR_FILE, GATE_FILE, SPOTTER_FILE = "detector.onnx", "gate.json", "spotter.onnx"


class Models:
    """Threads may share it."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self._folder = settings, settings.model or WEIGHTS
        self._loaded: dict[str, tuple[Hashable, Any]] = {}
        self._lock = threading.RLock()

    def _once[Loaded](self, name: str, load: Callable[[], Loaded], version: Hashable = None) -> Loaded:
        with self._lock:
            if name not in self._loaded or self._loaded[name][0] != version:
                self._loaded[name] = version, load()
            loaded: Loaded = self._loaded[name][1]
            return loaded

    @property
    def style(self) -> StyleModel:
        return self._once("style", lambda: StyleModel(self._folder, self.settings.threads))

    @property
    def catalogue(self) -> Catalogue:
        if folder := self.settings.fonts:
            return self._once("catalogue", lambda: folder_catalogue(self.style, folder))
        added = self.settings.files.get("added_fonts")  # fonts may be added while a reader lives
        return self._once("catalogue", lambda: whole_catalogue(self.style, added), added and added.stat().st_mtime_ns)

    @property
    def page_detector(self) -> PageDetector:
        return self._once("page_detector", lambda: PageDetector(self._folder / DETECTOR_FILE, self.settings.threads))

    @property
    def general_detector(self) -> GeneralDetector:
        return self._once("general_detector", lambda: GeneralDetector(self.settings.threads))

    @property
    def general_reader(self) -> GeneralReader:
        return self._once("general_reader", lambda: GeneralReader(self.settings.ocr_model, self.settings.threads))

    @property
    def characters(self) -> CharacterDetector | None:
        path = self.settings.characters
        return self._once("characters", lambda: CharacterDetector(path, self.settings.threads)) if path else None

    @property
    def spotter(self) -> Network:
        """It needs nothing of the line model, so a model that has none of its own gets the shipped one."""
        folder = self._folder if (self._folder / SPOTTER_FILE).exists() else WEIGHTS
        return self._once("spotter", lambda: Network(folder / SPOTTER_FILE, self.settings.threads))

    @property
    def hand_reader(self) -> HandReader | None:
        path = self.settings.handwriting
        return self._once("hand_reader", lambda: HandReader(path, self.settings.threads)) if path else None

    @property
    def gate(self) -> Perceptron:
        return self._once("gate", lambda: Perceptron.load(self._folder / GATE_FILE))
