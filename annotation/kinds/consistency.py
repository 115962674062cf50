"""What finding labels that contradict each other asks of a kind."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

from annotation.kinds.records import Content, Final, Label


class Labelled(NamedTuple):
    item: int
    content: Content
    label: Label


class Place(NamedTuple):
    """Where an item's first text has a phrase."""

    item: int
    start: int
    end: int


Uses = dict[str | None, list[Place]]
"""A phrase's places by their slot. Those where it is not tagged are under None."""


class Consistency(Protocol):
    """A kind's `domain.consistency` module."""

    HAS_SPANS: bool

    def parts(self, content: Content, label: Label) -> Mapping[str, Hashable]:
        """What the label says of each part that it covers, in a form fit for any item with these texts."""

    def describe(self, content: Content, label: Label, differing: Sequence[str]) -> list[str]:
        """What it says, at least of the parts that differ, in short lines that need no translation."""

    def adopt(self, model: Labelled, content: Content, final: Final | None) -> Final:
        """The final label that makes an item with the same texts agree with the model."""

    def phrases(self, labelled: Sequence[Labelled]) -> dict[str, Uses]:
        """Each phrase that is tagged anywhere, in its searchable form."""
