"""95% intervals and paired tests for ratios of sums.

The items of one dialogue are alike, so it is whole groups that are drawn. `sums` are shaped
(groups, figures, 2), with a numerator and a denominator last. The seed is fixed, so a figure repeats.
"""

from collections.abc import Iterator

import numpy as np

from annotation.domain import Json

RESAMPLES, _BATCH = 2000, 250
TAIL = 0.025


def estimates(sums: np.ndarray) -> list[Json]:
    """Each figure's value, with its percentile bootstrap interval."""
    drawn = np.concatenate([_ratios(np.tensordot(counts, sums, 1)) for counts in _draws(len(sums))])
    found = []
    for value, column, groups in zip(_ratios(sums.sum(axis=0)), drawn.T, _bearing(sums), strict=True):
        estimate = _estimate(value, column, groups)
        if groups > 1 and estimate["low"] == estimate["high"] == value and value in (0, 1):
            # Every draw from a clean sweep is one too, so take the exact binomial bound over the groups.
            bound = float(TAIL ** (1 / groups))
            estimate |= {"low": bound} if value else {"high": 1 - bound}
        found.append(estimate)
    return found


def differences(first: np.ndarray, second: np.ndarray) -> list[Json]:
    """Second less first, with a paired bootstrap interval and the p of a two-sided randomisation test.

    The test swaps the two results group by group. Unlike a bootstrap's p, it holds for few groups too.
    """
    before, after = first.sum(axis=0), second.sum(axis=0)
    values = _ratios(after) - _ratios(before)
    drawn = np.concatenate(
        [
            _ratios(np.tensordot(counts, second, 1)) - _ratios(np.tensordot(counts, first, 1))
            for counts in _draws(len(first))
        ]
    )
    gaps, as_large = second - first, np.zeros(len(values))
    for swaps in _swaps(len(first)):
        moved = np.tensordot(swaps, gaps, 1)
        smaller = np.abs(_ratios(after - moved) - _ratios(before + moved)) < np.abs(values) - 1e-12
        as_large += (~smaller).sum(axis=0)
    ps = (as_large + 1) / (RESAMPLES + 1)
    return [
        _estimate(value, column, groups) | {"p": None if np.isnan(value) else float(p)}
        for value, column, groups, p in zip(values, drawn.T, _bearing(first + second), ps, strict=True)
    ]


def with_room(difference: Json, first: Json, second: Json) -> Json:
    """Where all groups changed alike, so do all draws, and the figures' own bounds give the interval."""
    is_point = difference["value"] and difference["low"] == difference["high"]
    if not is_point or first["low"] is None or second["low"] is None:
        return difference
    return difference | {"low": second["low"] - first["high"], "high": second["high"] - first["low"]}


def _draws(groups: int) -> Iterator[np.ndarray]:
    """Batches of how often each group is drawn."""
    random = np.random.default_rng(0)
    for _ in range(RESAMPLES // _BATCH):
        picks = random.integers(max(groups, 1), size=(_BATCH, groups))
        yield np.array([np.bincount(row, minlength=groups) for row in picks], dtype=float)


def _swaps(groups: int) -> Iterator[np.ndarray]:
    random = np.random.default_rng(1)
    for _ in range(RESAMPLES // _BATCH):
        yield random.integers(2, size=(_BATCH, groups), dtype=bool).astype(float)


def _ratios(sums: np.ndarray) -> np.ndarray:
    return sums[..., 0] / np.where(sums[..., 1] > 1e-9, sums[..., 1], np.nan)


def _bearing(sums: np.ndarray) -> np.ndarray:
    """How many groups bear on each figure."""
    return (sums[..., 1] > 0).sum(axis=0)


def _estimate(value: float, drawn: np.ndarray, groups: int) -> Json:
    if np.isnan(value):
        return {"value": None, "low": None, "high": None}
    low, high = np.nanquantile(drawn, [TAIL, 1 - TAIL]).tolist() if groups > 1 else (None, None)
    return {"value": float(value), "low": low, "high": high}
