"""Which items to label next: those that stand for many others, which no label or model explains yet."""

import heapq
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from annotation.meaning.groups import default_count, find_groups, nearest
from annotation.meaning.vectors import opening, text_vectors

NEIGHBOURS = 15
_MOST_GROUPED = 4000
_EXACT_FOR, _BLOCK = 500, 500


def order_by_worth(
    items: Sequence[Sequence[str]],
    copies: Sequence[int],
    uncertainties: Sequence[float] | None,
    labelled: Sequence[Sequence[str]],
    cache: Path,
) -> Iterator[int]:
    """The places of the items, the most useful first. An item is given as its texts."""
    if len(items) < 2:
        return iter(range(len(items)))
    texts = [opening(" ".join(each)) for each in (*items, *labelled)]
    vectors = text_vectors(texts, cache)
    lengths = np.array([len(text) for text in texts[: len(items)]])
    doubts = None if uncertainties is None else np.asarray(uncertainties)
    return order_vectors(vectors[: len(items)], vectors[len(items) :], lengths, np.asarray(copies), doubts)


def order_vectors(
    vectors: np.ndarray,
    labelled: np.ndarray,
    lengths: np.ndarray,
    copies: np.ndarray,
    doubts: np.ndarray | None,
) -> Iterator[int]:
    """Greedy facility location: an item is worth how much nearer it brings its neighbours to a label."""
    doubt = np.ones(len(vectors)) if doubts is None else doubts.clip(1e-3)
    cover = _Cover(vectors, np.sqrt(copies) * doubt)
    cover.add_all(labelled)
    first = _typical(vectors) if doubts is None and not len(labelled) else []
    cover.add_all(vectors[first])
    yield from first

    # A longer text has more to teach for one decision, above all about slots.
    teaches = np.sqrt(np.minimum(lengths, 2 * np.median(lengths))) * doubt

    def entry(at: int) -> tuple[float, int]:
        return -teaches[at] * cover.gain(at), at

    # Worth only falls, so an item that is still the best when looked at again needs no look at the others.
    heap, chosen = sorted(map(entry, set(range(len(vectors))) - set(first))), 0
    while heap:
        fresh = entry(heapq.heappop(heap)[1])
        if heap and fresh > heap[0]:
            heapq.heappush(heap, fresh)
            continue
        yield (at := fresh[1])
        chosen += 1
        # Early on, one label may stand for far more items than its neighbours, such as all of one template.
        if chosen <= _EXACT_FOR:
            cover.add_all(vectors[[at]])
        else:
            cover.add(at)


def _typical(vectors: np.ndarray) -> list[int]:
    """The most typical row of each group, the largest group first."""
    some = np.random.default_rng(0).permutation(len(vectors))[:_MOST_GROUPED]
    return [int(some[rows[0]]) for rows in find_groups(vectors[some], default_count(len(some)))]


class _Cover:
    """How near each item is to one that is labelled or chosen."""

    def __init__(self, vectors: np.ndarray, weights: np.ndarray) -> None:
        size = len(vectors)
        self.vectors, self.weights, self.nearness = vectors, weights, np.zeros(size, np.float32)
        rows, cosines = nearest(vectors, min(NEIGHBOURS, size - 1))
        # An item stands for itself, and for those that have it among their nearest.
        rows, cosines = np.c_[np.arange(size), rows], np.c_[np.ones(size), cosines]
        by_neighbour, ends = rows.argsort(axis=None, kind="stable"), np.bincount(rows.ravel()).cumsum()[:-1]
        self.followers = np.split(by_neighbour // rows.shape[1], ends)
        self.cosines = np.split(cosines.ravel()[by_neighbour], ends)

    def gain(self, at: int) -> float:
        rows = self.followers[at]
        return float(self.weights[rows] @ np.maximum(self.cosines[at] - self.nearness[rows], 0))

    def add(self, at: int) -> None:
        """For its followers alone, which is quick."""
        rows = self.followers[at]
        self.nearness[rows] = np.maximum(self.nearness[rows], self.cosines[at])

    def add_all(self, vectors: np.ndarray) -> None:
        for start in range(0, len(vectors), _BLOCK):
            self.nearness = np.maximum(
                self.nearness, (vectors[start : start + _BLOCK] @ self.vectors.T).max(0)
            )


def interleave(one: Sequence[int], other: Sequence[int]) -> list[int]:
    """Both in their own order, each spread evenly over the whole."""
    placed = ([((at + 0.5) / len(part), each) for at, each in enumerate(part)] for part in (one, other))
    return [each for _, each in heapq.merge(*placed)]
