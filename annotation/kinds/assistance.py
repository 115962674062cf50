"""What labelling with a model's help asks of a kind."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from annotation.core import Json
from annotation.kinds.records import Answer, Content, Example, Label, Prediction, Screen


class Doubt(NamedTuple):
    """A model's objection to one part of a label. Both sides are in a form that `describe` reads."""

    part: str
    confidence: float
    labelled: Json
    predicted: Json


class Suggestions(Protocol):
    """For a kind in which annotators may start from a model's answer."""

    def suggest(self, prediction: Prediction, screen: Screen) -> Answer | None:
        """The prediction as a stored answer, within the labels of `screen`: any item as presented."""

    def matches(self, suggestion: Answer, label: Answer | Label) -> bool:
        """Whether an answer or a label says what a suggestion does."""


class Assistance(Protocol):
    """A kind's `domain.assistance` module."""

    QUICK_MODEL: str
    """The model to train where no one has chosen one."""
    ORDERS_BY_DEFAULT: bool
    """Whether a new project hands out the most useful items first, with quiet retrains."""
    PARTS: Mapping[str, str]
    """If the parts of a label are doubted separately: the caption of each."""

    def uncertainty(self, prediction: Prediction) -> float:
        """From 0 to 1."""

    def doubts(self, examples: Sequence[Example], predictions: Sequence[Prediction]) -> list[list[Doubt]]:
        """For each example, the objections of one model that has learnt from none of them."""

    def describe(self, content: Content, side: Json) -> list[str]:
        """One side of a doubt, in a few short lines that need no translation."""
