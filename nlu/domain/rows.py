"""An utterance as the models read it."""

from typing import NotRequired

from nlu.domain.types import Content, Label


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
    check: NotRequired[bool]
    """Whether a tagger is to weigh its label too."""
    hints: NotRequired[list[list[str]]]
    """For each word, the known values that it is part of. A tagger adds them."""
