"""The systems' means and their paired tests, from people's grades and perhaps a judge's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self, TypedDict

import numpy as np

from annotation.stats.means import Mean, holm, mean, powered_mean
from annotation.stats.significance import Estimate
from ranking.domain.planning import Pilot

SCORE, CIRCLE, TRIANGLE, CROSS = range(4)
"""The columns of `Replies.people` and `Replies.judge`: a score, and the share of each grade."""

WIDEST = 20


@dataclass(frozen=True)
class Replies:
    """A row for each reply. Systems, contexts and dialogues are numbered from 0. NaN is what is missing."""

    names: list[str]
    scale: tuple[float, float]
    """The least and the greatest score that a reply can have."""
    system: np.ndarray
    context: np.ndarray
    dialogue: np.ndarray
    people: np.ndarray
    votes: np.ndarray
    """How many votes a reply's score is the mean of."""
    noise: np.ndarray
    """The variance of those votes' weights, where there are several."""
    judge: np.ndarray | None = None

    @cached_property
    def dialogues(self) -> int:
        return int(self.dialogue.max(initial=-1)) + 1

    def where(self, kept: np.ndarray) -> Self:
        rows = {name: value[kept] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **rows)


class Standing(TypedDict):
    name: str
    replies: int
    """Those that the figures speak of: the labelled ones, or with a judge all of them."""
    labelled: int
    written: int
    votes: int
    dialogues: int
    score: Estimate
    circle: Estimate
    triangle: Estimate
    cross: Estimate
    judge_saving: float | None
    """The share of the score's variance that the judge removed."""


class Pair(TypedDict):
    a: str
    b: str
    paired: bool
    """If no context has a labelled reply of both, the two means are compared instead."""
    contexts: int
    """Those that have a labelled reply of both."""
    dialogues: int
    difference: Estimate
    p: float | None
    """Corrected for the number of pairs."""
    p_uncorrected: float | None


class Contrast(NamedTuple):
    pair: Pair
    pilot: Pilot | None
    widest: tuple[list[int], list[int]]
    """The contexts where `a` is furthest ahead, and those where `b` is."""


class System:
    """One system's rows, and their means by context."""

    def __init__(self, replies: Replies, number: int) -> None:
        self.name, self.count = replies.names[number], replies.dialogues
        self.own = own = replies.where(replies.system == number)
        self.is_labelled = ~np.isnan(own.people[:, SCORE])
        self.score = self.mean(SCORE)

    def mean(self, column: int) -> Mean:
        judge = self.own.judge
        said = None if judge is None else judge[:, column]
        return _mean(self.own.people[:, column], said, self.own.dialogue, self.count)

    def standing(self) -> Standing:
        own, labelled = self.own, int(self.is_labelled.sum())
        alone = mean(own.people[:, SCORE], own.dialogue, self.count).variance
        circle, triangle, cross = map(self.mean, (CIRCLE, TRIANGLE, CROSS))
        if circle.slope or cross.slope or triangle.slope:  # each has a slope of its own, and they must add up
            rest, pulls = 1 - circle.value - cross.value, -circle.pulls - cross.pulls
            triangle = replace(triangle, value=rest, pulls=pulls)
        return {
            "name": self.name,
            "replies": labelled if own.judge is None else len(own.system),
            "labelled": labelled,
            "written": len(own.system),
            "votes": int(own.votes.sum()),
            "dialogues": self.score.dialogues,
            "score": self.score.estimate(*own.scale),
            "circle": circle.estimate(0, 1),
            "triangle": triangle.estimate(0, 1),
            "cross": cross.estimate(0, 1),
            "judge_saving": 1 - self.score.variance / alone if own.judge is not None and alone else None,
        }

    @cached_property
    def by_context(self) -> "_ByContext":
        """Several replies to one context count as one, by their mean."""
        own = self.own
        contexts, first, at = np.unique(own.context, return_index=True, return_inverse=True)

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(at, np.nan_to_num(values), len(contexts))

        def average(values: np.ndarray) -> np.ndarray:
            known = total(~np.isnan(values))
            return total(values) / np.where(known > 0, known, np.nan)

        labelled = total(self.is_labelled)
        return _ByContext(
            contexts,
            own.dialogue[first],
            average(own.people[:, SCORE]),
            None if own.judge is None else average(own.judge[:, SCORE]),
            labelled,
            total(self.noise_of_one_vote) / np.maximum(labelled, 1) ** 2,
        )

    @cached_property
    def noise_of_one_vote(self) -> np.ndarray:
        """For each reply: how much more its score would vary, had it only one of its votes."""
        return np.nan_to_num(self.own.noise) * (1 - 1 / np.maximum(self.own.votes, 1))


class _ByContext(NamedTuple):
    context: np.ndarray
    dialogue: np.ndarray
    people: np.ndarray
    judge: np.ndarray | None
    replies: np.ndarray
    noise: np.ndarray

    def at(self, rows: np.ndarray) -> "_ByContext":
        return _ByContext._make(None if each is None else each[rows] for each in self)


def ranked(replies: Replies) -> list[System]:
    """Best first. Those with no score come last, and ties go by name."""
    systems = [System(replies, number) for number in np.unique(replies.system)]
    return sorted(
        systems, key=lambda each: (-np.nan_to_num(round(each.score.value, 10), nan=-np.inf), each.name)
    )


def contrasts(systems: list[System]) -> list[Contrast]:
    """Of every two."""
    found = [contrast(a, b) for a, b in combinations(systems, 2)]
    for each, p in zip(found, holm([each.pair["p"] for each in found]), strict=True):
        each.pair["p"] = p
    return found


def contrast(a: System, b: System) -> Contrast:
    rows = np.intersect1d(a.by_context.context, b.by_context.context, assume_unique=True, return_indices=True)
    first, second = a.by_context.at(rows[1]), b.by_context.at(rows[2])
    gaps = first.people - second.people
    shared = ~np.isnan(gaps)
    if contexts := int(shared.sum()):
        said = None if first.judge is None or second.judge is None else first.judge - second.judge
        gap = _mean(gaps, said, first.dialogue, a.count)
        graded, dialogues = contexts, gap.dialogues
        replies = int((first.replies + second.replies)[shared].sum())
        noise = float((first.noise + second.noise)[shared].sum()) / contexts**2
    else:
        gap = a.score - b.score
        graded = sum(int(np.count_nonzero(each.by_context.replies)) for each in (a, b))
        dialogues = len(np.union1d(*(each.own.dialogue[each.is_labelled] for each in (a, b))))
        replies = sum(int(each.is_labelled.sum()) for each in (a, b))
        noise = sum(
            float(each.noise_of_one_vote.sum() / max(each.is_labelled.sum(), 1) ** 2) for each in (a, b)
        )
    least, most = a.own.scale
    difference = gap.difference(most - least)
    pair: Pair = {
        "a": a.name,
        "b": b.name,
        "paired": bool(contexts),
        "contexts": contexts,
        "dialogues": dialogues,
        "difference": {"value": difference["value"], "low": difference["low"], "high": difference["high"]},
        "p": difference["p"],
        "p_uncorrected": difference["p"],
    }
    pilot = None
    if gap.dialogues > 1 and gap.variance:
        votes = sum(each.own.votes.sum() for each in (a, b)) / sum(each.is_labelled.sum() for each in (a, b))
        pilot = Pilot(dialogues, graded, replies, float(votes), gap.variance, noise, gap.freedom)
    ahead, behind = (list(_furthest(first.context, sign * gaps)) for sign in (1, -1))
    return Contrast(pair, pilot, (ahead, behind))


def _furthest(contexts: np.ndarray, gaps: np.ndarray) -> Iterator[int]:
    ahead = np.flatnonzero(gaps > 1e-9)
    return map(int, contexts[ahead[np.argsort(-gaps[ahead], kind="stable")[:WIDEST]]])


def _mean(values: np.ndarray, said: np.ndarray | None, dialogues: np.ndarray, count: int) -> Mean:
    return mean(values, dialogues, count) if said is None else powered_mean(values, said, dialogues, count)
