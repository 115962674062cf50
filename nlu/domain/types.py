"""The parts of an NLU record."""

from typing import NotRequired, TypedDict

from annotation.kinds.judgments import Judgments


class Content(TypedDict):
    text: str


class Slot(TypedDict):
    start: int
    end: int
    label: str
    value: NotRequired[str]
    """Only in a prediction, where a dictionary knows the words."""


class Label(TypedDict, total=False):
    """An answer, a final label or a merged one. A part that is missing is not labelled."""

    intent: str
    slots: list[Slot]


class Layout(TypedDict, total=False):
    edits: Label
    """What a reviewer started from."""
    given: Label
    """The part that is settled already, where an annotator is asked for the rest."""


class Example(Content, Label):
    """A snapshot adds the id and the model's input."""

    id: NotRequired[str]
    tokens: NotRequired[list[list[int]]]
    words: NotRequired[list[str]]


class Prediction(TypedDict):
    """Another system's has only the intent and the slots."""

    intent: str | None
    slots: list[Slot]
    unsure: NotRequired[bool]
    """Whether the intent's chance is below the threshold."""
    confidence: NotRequired[float]
    intent_chances: NotRequired[list[float]]
    """Of the likeliest intent, and of the next."""
    against: NotRequired[dict[str, float]]
    """For a row with `check`: the evidence against its intent and against its slots, from 0.5 to 1."""
    attention: NotRequired[list[list[float]]]


class LabelSet(TypedDict):
    intents: list[str]
    slots: dict[str, list[str]]
    """The intents that each is tied to. One with none goes with every intent."""


class OfferedLabel(TypedDict):
    name: str
    description: str


class OfferedSlot(OfferedLabel):
    intents: list[str]


class OfferedLabels(TypedDict):
    intents: list[OfferedLabel]
    slots: list[OfferedSlot]


class Screen(Content):
    """An utterance as the tagger gets it."""

    tokens: list[list[int]]
    labels: OfferedLabels
    given: NotRequired[Label]
    unlabelled: NotRequired[list[str]]
    """For a reviewer: the parts that what they edit lacks."""


Tagged = Judgments[Content, Label, Label]
"""An utterance with its answers and its final label."""
