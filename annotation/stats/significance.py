"""95% intervals and paired tests for ratios of sums.

The items of one dialogue are alike, so it is whole groups that are drawn. `sums` are shaped
(groups, figures, 2), with a numerator and a denominator last. The seed is fixed, so a figure repeats.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from typing_extensions import TypedDict

RESAMPLES, _BATCH = 2000, 40
TAIL = 0.025


class Estimate(TypedDict):
    """A figure, if any example bears on it, with its interval, if several groups do."""

    value: float | None
    low: float | None
    high: float | None


NO_ESTIMATE: Estimate = {"value": None, "low": None, "high": None}


class Difference(Estimate):
    p: float | None


def estimates(sums: np.ndarray) -> list[Estimate]:
    """Each figure's value, with its percentile bootstrap interval."""
    return _estimates(sums, _ratios(_weighted_totals(_draws(len(sums)), sums)))


def paired(first: np.ndarray, second: np.ndarray) -> list[tuple[Estimate, Estimate, Difference]]:
    """Each figure's two estimates, and the second less the first with a paired interval and a `p`."""
    both = np.concatenate([first, second], axis=1)
    before, after = np.split(_ratios(_weighted_totals(_draws(len(both)), both)), 2, axis=1)
    values = _ratios(second.sum(axis=0)) - _ratios(first.sum(axis=0))
    columns = zip(values, (after - before).T, _bearing(first + second), _ps(first, second), strict=True)
    differences: list[Difference] = [
        {**_estimate(value, column, groups), "p": None if np.isnan(value) else float(p)}
        for value, column, groups, p in columns
    ]
    rows = zip(_estimates(first, before), _estimates(second, after), differences, strict=True)
    return [(was, now, _with_room(difference, was, now)) for was, now, difference in rows]


def _estimates(sums: np.ndarray, drawn: np.ndarray) -> list[Estimate]:
    found = []
    for value, column, groups in zip(_ratios(sums.sum(axis=0)), drawn.T, _bearing(sums), strict=True):
        estimate = _estimate(value, column, groups)
        if groups > 1 and estimate["low"] == estimate["high"] == value and value in (0, 1):
            # Every draw from a clean sweep is one too, so take the exact binomial bound over the groups.
            bound = float(TAIL ** (1 / groups))
            if value:
                estimate["low"] = bound
            else:
                estimate["high"] = 1 - bound
        found.append(estimate)
    return found


def _ps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of a two-sided randomisation test, which swaps the two results group by group.

    Unlike a bootstrap's p, it holds for few groups too.
    """
    before, after = first.sum(axis=0), second.sum(axis=0)
    moved = _weighted_totals(_swaps(len(first)), second - first)
    seen = np.abs(_ratios(after) - _ratios(before))
    smaller = np.abs(_ratios(after - moved) - _ratios(before + moved)) < seen - 1e-12
    return ((~smaller).sum(axis=0) + 1) / (RESAMPLES + 1)


def _with_room(difference: Difference, first: Estimate, second: Estimate) -> Difference:
    """Where all groups changed alike, so do all draws, and the figures' own bounds give the interval."""
    is_point = difference["value"] and difference["low"] == difference["high"]
    if not is_point or first["low"] is None or first["high"] is None:
        return difference
    if second["low"] is None or second["high"] is None:
        return difference
    return {**difference, "low": second["low"] - first["high"], "high": second["high"] - first["low"]}


def _weighted_totals(batches: Iterable[np.ndarray], sums: np.ndarray) -> np.ndarray:
    """For each row of weights, shaped (rows, figures, 2). Few groups bear on a label, hence sparse."""
    from scipy.sparse import csr_array  # slow to import, and most commands never get here

    groups, figures, _ = sums.shape
    flat = csr_array(sums.reshape(groups, 2 * figures))
    return np.concatenate([weights @ flat for weights in batches]).reshape(RESAMPLES, figures, 2)


def _draws(groups: int) -> Iterator[np.ndarray]:
    """Batches of how often each group is drawn."""
    random = np.random.default_rng(0)
    for _ in range(RESAMPLES // _BATCH):
        picks = random.integers(max(groups, 1), size=(_BATCH, groups))
        yield np.array([np.bincount(row, minlength=groups) for row in picks], dtype=float)


def _swaps(groups: int) -> Iterator[np.ndarray]:
    random = np.random.default_rng(1)
    for _ in range(RESAMPLES // _BATCH):
        yield random.integers(2, size=(_BATCH, groups), dtype=bool)


def _ratios(sums: np.ndarray) -> np.ndarray:
    return sums[..., 0] / np.where(sums[..., 1] > 1e-9, sums[..., 1], np.nan)


def _bearing(sums: np.ndarray) -> np.ndarray:
    """How many groups bear on each figure."""
    return (sums[..., 1] > 0).sum(axis=0)


def _estimate(value: float, drawn: np.ndarray, groups: int) -> Estimate:
    if np.isnan(value):
        return NO_ESTIMATE.copy()
    low, high = np.nanquantile(drawn, [TAIL, 1 - TAIL]).tolist() if groups > 1 else (None, None)
    return {"value": float(value), "low": low, "high": high}
