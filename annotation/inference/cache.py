"""The models that the predictor holds: every live one, and the few others that were last asked for."""

import logging
import threading
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, Self

from annotation.core import Json
from annotation.inference.loaded import LoadedModel
from annotation.jobs import storage
from annotation.kinds.records import Prediction
from annotation.projects.kinds import all_kinds
from annotation.training.models import Run

logger = logging.getLogger(__name__)

SPARE = 3

_loading = threading.Lock()  # transformers imports its parts lazily, which two threads cannot do at once


class Stored(NamedTuple):
    """Enough to load a run's model without the database."""

    kind: str
    model: str
    folder: str

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.project.kind_name, run.model, run.folder)


class _Place:
    """One model with a thread of its own, so that a slow model delays no other."""

    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        self.model: LoadedModel | None = None
        self.thread = ThreadPoolExecutor(1)  # it ends when this place is forgotten

    def load(self) -> LoadedModel:
        if self.model is None:
            inference = all_kinds()[self.stored.kind].inference
            with _loading, storage.scratch() as scratch:
                folder = storage.fetch_folder(f"{self.stored.folder}/model", scratch / "model")
                self.model = LoadedModel(inference, self.stored.model, folder)
                self.model.predict(inference.EXAMPLE)  # the first prediction is many times slower
        return self.model

    def predict(self, record: Json, explain: bool) -> Prediction:
        model = self.load()
        return model.predict(record) | (model.explain(record) if explain else {})


class ModelCache:
    def __init__(self) -> None:
        self._places: dict[Stored, _Place] = {}  # the longest unused first
        self._live: set[Stored] = set()
        self._lock = threading.Lock()

    @property
    def loaded(self) -> list[Stored]:
        with self._lock:
            return [stored for stored, place in self._places.items() if place.model]

    def predict(self, stored: Stored, record: Json, explain: bool = False) -> Prediction:
        with self._lock:
            place = self._place(stored)
        return place.thread.submit(place.predict, record, explain).result()

    def keep(self, live: Iterable[Stored]) -> None:
        """Start loading those that have become live. One that fails is tried again at its next request."""
        now = set(live)
        with self._lock:
            new, self._live = now - self._live, now
            for stored in new:
                place = self._place(stored)
                place.thread.submit(place.load).add_done_callback(_log_failure)

    def _place(self, stored: Stored) -> _Place:
        self._places[stored] = self._places.pop(stored) if stored in self._places else _Place(stored)
        for unused in [each for each in self._places if each not in self._live][:-SPARE]:
            del self._places[unused]
        return self._places[stored]


def _log_failure(loading: Future[LoadedModel]) -> None:
    if error := loading.exception():
        logger.warning("A live model could not be loaded: %s", error)
