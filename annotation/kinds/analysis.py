"""What the workbench asks of a kind.

Every figure is a ratio of two sums over the examples. So one tally of each example gives the figure,
its interval, its paired test and the examples behind it. The metrics are read off the same sums.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.kinds.records import Example, Metrics, Prediction

Key = tuple[str, ...]
"""A figure's name, and the labels that it is about, if any: `("slot_f1",)`, `("f1", "city")`."""

Tally = dict[Key, tuple[float, float]]
"""What one example adds to the numerator and to the denominator of each figure that it bears on."""


@dataclass(frozen=True)
class Figure:
    caption: str
    is_percent: bool = True
    is_fault: bool = False
    """More of it is worse."""
    needs_training_data: bool = False
    """Then it is no part of the metrics, which are the same for a run and for a file of its predictions."""


@dataclass(frozen=True)
class Background:
    """What a tally needs beside the example and the prediction."""

    rules: Any
    """Those under which the labels were merged."""
    unknown_words: Set[str] | None = None
    """The words that the run's training data lacked, where that is known."""


class Analysis(Protocol):
    """A kind's `domain.analysis` module."""

    FIGURES: Mapping[str, Figure]
    HEADLINE: Sequence[str]
    FURTHER: Sequence[str]
    BY_LABEL: Sequence[str]
    """The figures that two runs are compared by for each label."""
    DECISIVE: str
    """The figure by which an example counts as fixed or broken."""
    MERGE_RULE: str
    """How answers become a label, for the method report."""

    def gap(self, example: Example, prediction: Prediction) -> Problem | None:
        """What the example has a label for and the prediction leaves out, if that cannot be tallied."""

    def agrees(self, example: Example, other: Example) -> bool:
        """Whether two rows have the same text in each part that both have."""

    def tally(self, example: Example, prediction: Prediction, background: Background) -> Tally: ...

    def metrics(self, totals: Tally, pairs: Iterable[tuple[Example, Prediction]]) -> Metrics:
        """From the summed tallies. The examples and predictions are for a metric that is no ratio of sums."""

    def words(self, row: Example) -> Iterable[str]:
        """Those of a snapshot's row that a tally looks up in `unknown_words`."""

    def show(self, example: Example, predictions: Sequence[Prediction]) -> Json:
        """What the kind's `example.html` needs to set predictions beside the label."""


@dataclass(frozen=True)
class Ledger:
    """The tallies of many examples."""

    size: int
    entries: dict[Key, np.ndarray]
    """For each figure, rows of an example's place, its numerator and its denominator."""

    @classmethod
    def gather(cls, tallies: Iterable[Tally]) -> Self:
        entries: dict[Key, list[float]] = defaultdict(list)
        size = 0
        for tally in tallies:
            for key, (numerator, denominator) in tally.items():
                entries[key] += size, numerator, denominator
            size += 1
        return cls(size, {key: np.reshape(flat, (-1, 3)) for key, flat in entries.items()})

    def only(self, is_kept: Sequence[bool]) -> Self:
        """The ledger of the examples that are kept."""
        if all(is_kept):
            return self
        kept = np.array(is_kept, dtype=bool)
        places, entries = kept.cumsum() - 1, {}
        for key, rows in self.entries.items():
            if len(left := rows[kept[rows[:, 0].astype(int)]]):
                entries[key] = np.column_stack([places[left[:, 0].astype(int)], left[:, 1:]])
        return type(self)(int(kept.sum()), entries)

    def of(self, key: Key) -> np.ndarray:
        """Each example's numerator and denominator."""
        pairs = np.zeros((self.size, 2))
        if key in self.entries:
            pairs[self.entries[key][:, 0].astype(int)] = self.entries[key][:, 1:]
        return pairs

    def totals(self) -> Tally:
        return {key: (math.fsum(rows[:, 1]), math.fsum(rows[:, 2])) for key, rows in self.entries.items()}

    def by_group(self, keys: Sequence[Key], groups: Sequence[str]) -> np.ndarray:
        """The sums of each group of examples, shaped (groups, keys, 2)."""
        names, places = np.unique(np.array(groups, dtype=str), return_inverse=True)
        sums = np.zeros((len(names), len(keys), 2))
        for column, key in enumerate(keys):
            if (rows := self.entries.get(key)) is not None:
                np.add.at(sums[:, column], places[rows[:, 0].astype(int)], rows[:, 1:])
        return sums


def total(tallies: Iterable[Tally]) -> Tally:
    return Ledger.gather(tallies).totals()


def count(totals: Tally, *key: str) -> int:
    """The denominator: how many examples or spans bear on a figure."""
    return round(totals.get(key, (0, 0))[1])


def ratio(totals: Tally, *key: str) -> float | None:
    numerator, denominator = totals.get(key, (0, 0))
    return numerator / denominator if denominator else None
