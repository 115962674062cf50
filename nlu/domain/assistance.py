"""What a model's predictions say about the labelling."""

from collections.abc import Mapping, Sequence

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.kinds.assistance import Doubt
from nlu.domain.params import FAST
from nlu.domain.spans import as_slots, as_spans
from nlu.domain.types import Content, Example, Label, Prediction, Screen

QUICK_MODEL = FAST.name
ORDERS_BY_DEFAULT = True
PARTS: Mapping[str, str] = {"intent": _("Doubted intents"), "slots": _("Doubted slots")}


def uncertainty(prediction: Prediction) -> float:
    """Two parts how close the second intent comes, and one part the chance that a span is wrong.

    `confidence` alone is lowest for long texts with many spans, which teach little about intents.
    """
    best, second = prediction["intent_chances"]
    return (2 * second / best + max(0, 1 - prediction["confidence"] / best)) / 3


def suggest(prediction: Prediction, screen: Screen) -> Label | None:
    """A span that the labels no longer allow is dropped. Without a valid intent there is no answer."""
    intents = [intent["name"] for intent in screen["labels"]["intents"]]
    slots = {slot["name"]: slot["intents"] for slot in screen["labels"]["slots"]}
    answer: Label = {}
    if intents:
        if (intent := prediction["intent"]) is None or intent not in intents:
            return None
        answer["intent"] = intent
    if slots:
        allowed = {name for name, ties in slots.items() if not ties or answer.get("intent") in ties}
        answer["slots"] = as_slots(span for span in as_spans(prediction["slots"]) if span.label in allowed)
    return answer or None


def matches(suggestion: Label | Prediction, label: Label) -> bool:
    """A part that either leaves unlabelled is not compared."""
    one, other = _parts(suggestion), _parts(label)
    return all(one[part] == other[part] for part in one.keys() & other.keys())


def doubts(examples: Sequence[Example], predictions: Sequence[Prediction]) -> list[list[Doubt]]:
    return [_doubts(*pair) for pair in zip(examples, predictions, strict=True)]


def _doubts(example: Example, prediction: Prediction) -> list[Doubt]:
    """The intent and the slots are each weighed by their own evidence, since a long text has many spans."""
    labelled, predicted, against = _parts(example), _parts(prediction), prediction["against"]
    said = {"intent": prediction["intent"], "slots": as_slots(as_spans(prediction["slots"]))}  # no values
    return [
        Doubt(part, against[part], {part: example.get(part)}, {part: said[part]})
        for part in labelled
        if labelled[part] != predicted.get(part) and against[part] > 0.5
    ]


def describe(content: Content, side: Json) -> list[str]:
    spans = [
        f"{label}: {content['text'][start:end]}" for start, end, label in as_spans(side.get("slots", ()))
    ]
    return [side["intent"], *spans] if side.get("intent") else spans


def _parts(label: Label | Prediction) -> Json:
    parts: Json = {} if label.get("intent") is None else {"intent": label["intent"]}
    return parts if label.get("slots") is None else parts | {"slots": set(as_spans(label["slots"]))}
