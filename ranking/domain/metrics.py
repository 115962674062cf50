"""Mean average precision, as in Inaba and Takahashi's Figure 2, and the other measures of a ranking.

Wherever scores tie, a measure is its mean over all their orders.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from math import log2
from statistics import correlation
from typing import TypedDict

from annotation.kinds.analysis import Tally, count, ratio, total

DEPTHS = range(1, 11)

Ranked = Sequence[tuple[float, bool]]
"""The (score, correct) of each candidate of one context, in any order."""


def average_precisions(ranked: Ranked) -> list[float]:
    """AP@1 to AP@10 of a context that has a correct candidate.

    The divisor is min(n, correct), so AP@1 is top-1 accuracy. Tied scores give the mean over all their
    orders, in the closed form of McSherry and Najork (2008), so neither ids nor file order can matter.
    """
    gains: list[float] = []  # the expected precision that each rank adds
    found = 0
    for _, tied in groupby(sorted(ranked, reverse=True), key=lambda pair: pair[0]):
        flags = [correct for _, correct in tied]
        size, hits = len(flags), sum(flags)
        for ahead in range(size):
            hits_ahead = ahead * (hits - 1) / (size - 1) if ahead else 0
            gains.append(hits / size * (found + hits_ahead + 1) / (len(gains) + 1))
        found += hits
    return [sum(gains[:depth]) / min(depth, found) for depth in DEPTHS]


def tally_precisions(ranked: Ranked) -> Tally:
    if not any(correct for _, correct in ranked):
        return {("without_correct",): (1, 1)}
    return {(f"map@{n}",): (value, 1) for n, value in zip(DEPTHS, average_precisions(ranked), strict=True)}


class MeanAveragePrecision(TypedDict):
    map: dict[str, float | None]
    """By depth."""
    contexts: int
    contexts_without_correct: int


def map_of(totals: Tally) -> MeanAveragePrecision:
    """MAP@n over the contexts that have a correct candidate; the others are only counted."""
    return {
        "map": {str(depth): ratio(totals, f"map@{depth}") for depth in DEPTHS},
        "contexts": count(totals, "map@1"),
        "contexts_without_correct": count(totals, "without_correct"),
    }


def mean_average_precision(contexts: Iterable[Ranked]) -> MeanAveragePrecision:
    return map_of(total(map(tally_precisions, contexts)))


def random_order(shapes: Mapping[tuple[int, int], int]) -> MeanAveragePrecision:
    """The exact expectation of a shuffle, which is what scores that all tie come to.

    `shapes` counts the contexts by their numbers of candidates and of correct ones.
    """
    tallies = []
    for (size, correct), contexts in shapes.items():
        tallies += [tally_precisions([(0, place < correct) for place in range(size)])] * contexts
    return map_of(total(tallies))


def reciprocal_rank(ranked: Ranked) -> float:
    """The reciprocal rank of the first correct candidate, in a context that has one."""
    best = max(score for score, correct in ranked if correct)
    ahead = sum(score > best for score, _ in ranked)
    tied = [correct for score, correct in ranked if score == best]
    expected, none_yet, hits = 0.0, 1.0, sum(tied)
    for place in range(len(tied) - hits + 1):
        chance = hits / (len(tied) - place)
        expected += none_yet * chance / (ahead + place + 1)
        none_yet *= 1 - chance
    return expected


def ndcg(gained: Sequence[tuple[float, float]], depth: int) -> float:
    """The nDCG from the (score, gain) of each candidate, in a context that has some gain."""
    expected: list[float] = []
    for _, tied in groupby(sorted(gained, reverse=True), key=lambda pair: pair[0]):
        gains = [gain for _, gain in tied]
        expected += [sum(gains) / len(gains)] * len(gains)
    ideal = sorted((gain for _, gain in gained), reverse=True)
    return _discounted(expected[:depth]) / _discounted(ideal[:depth])


def _discounted(gains: Sequence[float]) -> float:
    return sum(gain / log2(place) for place, gain in enumerate(gains, start=2))


def spearman(ours: Sequence[float], theirs: Sequence[float]) -> float | None:
    """None where either side is constant."""
    if len(set(ours)) < 2 or len(set(theirs)) < 2:
        return None
    return correlation(_mean_ranks(ours), _mean_ranks(theirs))


def _mean_ranks(values: Sequence[float]) -> list[float]:
    order = sorted(values)
    return [(bisect_left(order, value) + bisect_right(order, value) + 1) / 2 for value in values]


def ranks(scores: Sequence[float]) -> list[int]:
    """Competition ranks: equal scores share the best of their places."""
    return [1 + sum(other > score for other in scores) for score in scores]
