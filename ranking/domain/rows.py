"""A context as the models read it."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from ranking.domain.types import ExampleCandidate


class Utterance(TypedDict):
    text: str
    words: list[str]
    lemmas: NotRequired[dict[str, str]]
    """The dictionary forms of the words that have another."""


class RowCandidate(ExampleCandidate):
    words: list[str]
    lemmas: NotRequired[dict[str, str]]


class Input(TypedDict):
    turns: list[Utterance]
    """They alternate, and end with the user's."""
    candidates: list[RowCandidate]


class Row(Input):
    """A line of a snapshot. One that is only to be predicted has no group and no labels."""

    id: str
    group: NotRequired[str]


def lemmas_of(utterance: Utterance) -> list[str]:
    """The words as the general vectors know them."""
    lemmas = utterance.get("lemmas", {})
    return [lemmas.get(word, word) for word in utterance["words"]]


def last_turns(rows: Sequence[Row]) -> list[str]:
    return [row["turns"][-1]["text"] for row in rows]
