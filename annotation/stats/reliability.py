"""Weighing votes by how reliable each person proves (Dawid and Skene, 1979).

Their method infers the true labels. Its view of a person who gave a handful of votes is far too sure, and one
such vote could veto any number of others. So each person's record against those labels is first drawn
towards everyone's, and the votes are weighed by that.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Votes = Mapping[str, str]
"""The label that each person gave to one thing."""

ROUNDS = 3
TRUST_SKILL_AFTER, TRUST_TABLE_AFTER = 10, 30
"""With fewer votes (for a table: on each true label), everyone's record outweighs a person's own."""
MOST_CELLS = 3_000_000
"""The method holds several tables of votes × labels, so it gets a large project in parts."""
_NEVER = 1e-10  # in place of 0, which has no logarithm


class _Ballots:
    """Votes as rows of numbers: the thing, the person and the label."""

    def __init__(self, units: Iterable[Votes]) -> None:
        self.people: dict[str, int] = {}
        self.labels: dict[str, int] = {}
        rows = array("i")
        for unit, votes in enumerate(units):
            if len(votes) > 1:  # one person alone shows nothing of how they err
                for name, label in votes.items():
                    person = self.people.setdefault(name, len(self.people))
                    rows.extend((unit, person, self.labels.setdefault(label, len(self.labels))))
        self.rows = np.array(rows).reshape(-1, 3)

    def with_truths(self) -> Iterator[tuple[NDArray, NDArray, NDArray]]:
        """For each vote: its person, its label, and the chance of each label being the true one."""
        units = self.rows[:, 0]
        starts = np.searchsorted(units, units[:: MOST_CELLS // max(1, len(self.labels))])
        for start, end in pairwise(np.unique([*starts, len(units)])):
            things, people, given = self.rows[start:end].T
            met, given_of_met = np.unique(given, return_inverse=True)
            truths = np.zeros((len(given), len(self.labels)))
            truths[:, met] = dawid_skene(things, people, given_of_met)
            yield people, given, truths


def dawid_skene(things: NDArray, people: NDArray, given: NDArray) -> NDArray:
    """For each vote, the chance of each label being its thing's true one. It starts from the plain shares."""
    things = np.unique(things, return_inverse=True)[1]
    size = int(given.max()) + 1
    # A habit is a person with a label that they gave: a row of that person's table.
    habits, habit_of_vote = np.unique(people.astype(np.int64) * size + given, return_inverse=True)
    owners = habits // size
    truths = _sums(given[:, None] == np.arange(size), things)
    truths /= truths.sum(axis=1, keepdims=True)
    for _ in range(ROUNDS):
        tables = _sums(truths[things], habit_of_vote).clip(min=_NEVER)
        tables /= _sums(tables, owners)[owners]
        prior = np.log(truths.mean(axis=0).clip(min=_NEVER))
        evidence = prior + _sums(np.log(tables)[habit_of_vote], things)
        truths = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        truths /= truths.sum(axis=1, keepdims=True)
    return truths[things]


def _sums(rows: NDArray, groups: NDArray) -> NDArray:
    return np.column_stack([np.bincount(groups, column) for column in rows.T])


class Confusions:
    """For a few labels: what each person says when each label is true. It sees through a strict judge."""

    def __init__(self, units: Iterable[Votes]) -> None:
        ballots = _Ballots(units)
        self._people, self._labels = ballots.people, ballots.labels
        size = len(self._labels)
        counts = np.zeros((len(self._people) + 1, size, size))  # the last person is a stranger
        for people, given, truths in ballots.with_truths():
            np.add.at(counts, (people, given), truths)
        everyone = counts.sum(axis=0) + 1 + size * np.eye(size)
        counts += TRUST_TABLE_AFTER * everyone / everyone.sum(axis=0)
        self._evidence = np.log(counts / counts.sum(axis=1, keepdims=True))
        self._prior = np.log(everyone.sum(axis=0))

    def beliefs(self, votes: Votes) -> dict[str, float]:
        """The chance of each label. Votes that leave nothing to weigh keep their plain shares."""
        if len(votes) < 2 or len(self._labels) < 2 or not self._labels.keys() >= set(votes.values()):
            return {label: count / len(votes) for label, count in Counter(votes.values()).items()}
        evidence = self._prior + sum(
            self._evidence[self._people.get(name, -1), self._labels[label]] for name, label in votes.items()
        )
        return dict(zip(self._labels, _as_chances(evidence), strict=True))


class Skills:
    """For many labels, where no one gives enough votes to fill a table: how often each person is right."""

    def __init__(self, units: Iterable[Votes]) -> None:
        ballots = _Ballots(units)
        self._people = ballots.people
        right, given = np.zeros((2, len(self._people) + 1))  # the last person is a stranger
        for people, labels, truths in ballots.with_truths():
            np.add.at(right, people, truths[np.arange(len(labels)), labels])
            np.add.at(given, people, 1)
        usual = (right.sum() + 2) / (given.sum() + 3)
        skills = (right + TRUST_SKILL_AFTER * usual) / (given + TRUST_SKILL_AFTER)
        wrong_labels = max(1, len(ballots.labels) - 1)
        self._weights = np.log(skills / (1 - skills) * wrong_labels).clip(min=0).tolist()

    def beliefs(self, votes: Votes) -> dict[str, float]:
        """The chance of each label that someone gave. A common label gets no head start."""
        evidence = dict.fromkeys(votes.values(), 0.0)
        for name, label in votes.items():
            evidence[label] += self._weights[self._people.get(name, -1)]
        return dict(zip(evidence, _as_chances(np.array([*evidence.values()])), strict=True))


def _as_chances(evidence: NDArray) -> list[float]:
    odds = np.exp(evidence - evidence.max())
    return (odds / odds.sum()).tolist()
