"""What the loop and a kind of task hand each other. The records inside belong to the kind."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Generic, Self, TypeVar

C = TypeVar("C")  # a kind's content
A = TypeVar("A")  # its answer
F = TypeVar("F")  # its final label
L = TypeVar("L")  # its label


@dataclass
class Judgments(Generic[C, A, F]):
    """An item's content with all that people have said about it."""

    content: C
    answers: dict[str, A] = field(default_factory=dict)
    """Each annotator's latest counted answer, by name."""
    final: F | None = None
    """A label that no vote overrides."""
    for_training: bool = False
    prompted: set[str] = field(default_factory=set)
    """Who answered with a model's suggestion in view."""
    is_open: bool = False
    """Whether the answers are to fill in what the final label leaves out."""
    reliability: dict[str, float] = field(default_factory=dict)
    """As last estimated, for those who have one. It is given only where seats are counted."""

    def independent(self) -> Self:
        """Without the prompted answers: people who agree with one model prove nothing about each other."""
        if not self.prompted:
            return self
        answers = {name: answer for name, answer in self.answers.items() if name not in self.prompted}
        return replace(self, answers=answers, prompted=set())


CONTESTED = "contested"
"""The tally by which a labelled item asks for a reviewer all the same."""


class Status(StrEnum):
    WAITING = "waiting"
    LABELLED = "labelled"
    DISPUTED = "disputed"


@dataclass(frozen=True)
class Verdict(Generic[L]):
    """What the judgments of one item add up to."""

    status: Status
    label: L
    tallies: dict[str, int] = field(default_factory=dict)
    """Counts that the project's pages sum over all items."""
