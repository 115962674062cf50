"""A model in memory, from native records to predictions. This module needs no Django."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.shapes import Name, Shape, validate
from annotation.kinds.inference import Inference, NewNames, with_unsure
from annotation.kinds.records import Content, Prediction, Row


class _Record(Shape):
    id: Name | None = None


def read_record(record: object, inference: Inference) -> Content:
    """The checked content of a native record, with its id if it has one."""
    envelope = validate(_Record, record)
    return {"id": envelope.id, **inference.content_of(envelope.model_extra or {})}


class LoadedModel:
    def __init__(
        self,
        inference: Inference,
        model: str,
        folder: Path,
        names: NewNames | None = None,
        threshold: float | None = None,
    ) -> None:
        if model not in inference.MODELS:
            raise Problem("This version does not know the model “{model}”.", model=model)
        self._inference, self._names, self._threshold = inference, names, threshold
        # By name and only now, so that no process pays for torch until it loads a model.
        resident = import_module("annotation.ml.resident").Resident
        self._resident = resident(inference.MODELS[model].trainer, folder)

    def predict(self, record: Json) -> Prediction:
        return self.predict_many([record])[0]

    def predict_many(self, records: Iterable[Json]) -> list[Prediction]:
        made = self._resident.predict([self._row(record) for record in records])
        predictions = [with_unsure(self._inference, self._threshold, each) for each in made]
        if self._names and (renaming := self._inference.RENAMING):
            return [renaming.with_names(each, self._names) for each in predictions]
        return predictions

    def explain(self, record: Json) -> Prediction:
        """What the model can tell of how it read the record: its `attention`, if it has any."""
        explainer = self._inference.EXPLAINER
        return self._resident.explain(explainer, self._row(record)) if explainer else {}

    def _row(self, record: Json) -> Row:
        content = read_record(record, self._inference)
        return {"id": content["id"], **self._inference.model_input(content)}
