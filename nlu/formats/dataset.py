"""Utterances as a data set to share."""

from collections.abc import Iterable

from annotation.core import Json
from nlu.domain.records import Utterance
from nlu.formats.names import labels_in

__all__ = ["FIELDS", "RECORD", "SUMMARY", "TASKS", "answers_in", "has_label", "labels_in"]

RECORD = Utterance
TASKS = ("text-classification", "token-classification")
SUMMARY = "Utterances with their intents and slots."
FIELDS = {
    "text": "The utterance",
    "intent": "Its intent",
    "slots": "Its spans: `start`, `end` and `label`, so that `text[start:end]` in Python gives the words",
    "annotations": "Each annotator's own intent and slots",
}


def has_label(record: Json) -> bool:
    return "intent" in record or "slots" in record


def answers_in(record: Json) -> Iterable[Json]:
    return record.get("annotations", ())
