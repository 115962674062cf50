"""Mean average precision, as in Inaba and Takahashi's Figure 2."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import fmean

from annotation.domain import Json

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


def mean_average_precision(contexts: Iterable[Ranked]) -> Json:
    """MAP@n over the contexts that have a correct candidate; the others are only counted."""
    rankings = list(contexts)
    rows = [average_precisions(ranked) for ranked in rankings if any(correct for _, correct in ranked)]
    return {
        "map": {str(depth): fmean(row[depth - 1] for row in rows) if rows else None for depth in DEPTHS},
        "contexts": len(rows),
        "contexts_without_correct": len(rankings) - len(rows),
    }


def ranks(scores: Sequence[float]) -> list[int]:
    """Competition ranks: equal scores share the best of their places."""
    return [1 + sum(other > score for other in scores) for score in scores]
