"""An utterance as the models read it."""

from typing import NotRequired

from nlu.domain.types import Content, Label, Slot


class Input(Content):
    tokens: list[list[int]]
    """The start and end of each word."""
    words: list[str]
    grammar: list[list[str]]
    """Each word's part of speech, lemma and reading."""


class Row(Input, Label):
    """A line of a snapshot. One that is only to be predicted has no label."""

    id: str
    group: NotRequired[str]
    is_unchecked: NotRequired[bool]
    """Its label came from a filter or a model, and no person has seen it."""
    check: NotRequired[bool]
    """Whether a tagger is to weigh its label too."""
    hints: NotRequired[list[list[str]]]
    """For each word, the known values that it is part of. A tagger adds them."""
    listed: NotRequired[list[Slot]]
    """What a dictionary finds in a row that is to be predicted."""
    is_swapped: NotRequired[bool]
    """Made up in training, from a labelled row and a listed phrase."""
