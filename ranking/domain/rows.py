"""A context as the models read it."""

from typing import NotRequired, TypedDict

from ranking.domain.types import ExampleCandidate


class Utterance(TypedDict):
    text: str
    words: list[str]


class RowCandidate(ExampleCandidate):
    words: list[str]


class Input(TypedDict):
    turns: list[Utterance]
    """They alternate, and end with the user's."""
    candidates: list[RowCandidate]


class Row(Input):
    """A line of a snapshot. One that is only to be predicted has no group and no labels."""

    id: str
    group: NotRequired[str]
