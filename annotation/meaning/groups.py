"""Grouping vectors: k-means, after each has been drawn towards its nearest neighbours."""

import math
import warnings

import numpy as np

from annotation.meaning.vectors import unit

MOST_GROUPS = 500

_MOST_ROWS = 20_000  # finding neighbours takes the square of it
_NEIGHBOURS, _ROUNDS, _BLOCK = 6, 3, 500


def default_count(texts: int) -> int:
    """More groups than there are likely intents, since naming two alike is quicker than sorting one."""
    return max(1, min(100, round(1.3 * math.sqrt(texts)), texts // 4))


def find_groups(vectors: np.ndarray, count: int, seed: int = 0) -> list[np.ndarray]:
    """The row numbers of at most `count` groups: the largest first, and in each the most typical row."""
    if not len(vectors):
        return []
    drawn = np.sort(np.random.default_rng(seed).permutation(len(vectors))[:_MOST_ROWS])
    sample = vectors[drawn]
    found = _k_means(sample, min(count, len(sample)), seed)
    centres = unit(np.stack([sample[found == group].mean(0) for group in range(found.max() + 1)]))
    groups = (vectors @ centres.T).argmax(1)
    groups[drawn] = found
    members = (np.flatnonzero(groups == group) for group in range(len(centres)))
    return sorted((rows[by_typicality(vectors[rows])] for rows in members), key=len, reverse=True)


def by_typicality(vectors: np.ndarray) -> np.ndarray:
    """Row numbers, from the nearest to the mean to the farthest."""
    return np.argsort(-(vectors @ vectors.mean(0)), kind="stable")


def nearest(vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the numbers of the `count` others that are nearest, and their cosines."""
    rows, closeness = [], []
    for start in range(0, len(vectors), _BLOCK):
        cosines = vectors[start : start + _BLOCK] @ vectors.T
        np.fill_diagonal(cosines[:, start:], -2)
        rows.append(cosines.argpartition(-count, axis=1)[:, -count:].copy())
        closeness.append(np.take_along_axis(cosines, rows[-1], 1))
    return np.concatenate(rows), np.concatenate(closeness)


def _k_means(vectors: np.ndarray, count: int, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    smooth = _smoothed(vectors, min(_NEIGHBOURS, len(vectors) // (2 * count)))
    tries = max(1, min(10, 1_000_000 // (len(vectors) * count)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fewer distinct rows
        found = KMeans(count, n_init=tries, max_iter=50, random_state=seed).fit_predict(smooth)
    return np.unique(found, return_inverse=True)[1]


def _smoothed(vectors: np.ndarray, neighbours: int) -> np.ndarray:
    """What a row shares with its neighbours stays, and what is its own, such as a name, fades."""
    from scipy.sparse import csr_array, eye_array

    if neighbours < 2:
        return vectors
    size, (rows, cosines) = len(vectors), nearest(vectors, neighbours)
    links = csr_array((cosines.clip(0).ravel(), rows.ravel(), np.arange(size + 1) * neighbours), (size, size))
    links = links + links.T + eye_array(size, dtype=np.float32)
    for _ in range(_ROUNDS):
        vectors = unit(links @ vectors)
    return vectors
