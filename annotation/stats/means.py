"""Means over dialogues: intervals, tests, and the help that a model's predictions can give.

The replies of one dialogue are alike, so a mean's variance is that of the jackknife which leaves out one
dialogue at a time. With one value a dialogue, all of it comes to Student's and Welch's t.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, isnan, nan, sqrt
from typing import Self

import numpy as np

from annotation.stats.significance import NO_ESTIMATE, TAIL, Difference, Estimate

FEW_DIALOGUES = 10
"""Fewer tell too little of their own spread, and of how a model's predictions go with people's values."""

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Mean:
    value: float
    """NaN if there are no values."""
    pulls: np.ndarray
    """By dialogue: how far it moves the value, scaled so that the squares add up to the variance."""
    dialogues: int
    freedom: float
    """The degrees of freedom of its variance."""
    slope: float = 0.0
    """The weight that predictions got in it."""

    @property
    def variance(self) -> float:
        variance = float(self.pulls @ self.pulls)
        return variance if sqrt(variance) > _ROUNDING * max(1, abs(self.value)) else 0.0

    @property
    def margin(self) -> float:
        return t_quantile(self.freedom, 1 - TAIL) * sqrt(self.variance)

    def __sub__(self, other: Self) -> "Mean":
        """Of two means whose dialogues are numbered alike. They may share some or none."""
        dialogues, freedom = min(self.dialogues, other.dialogues), min(self.freedom, other.freedom)
        if dialogues > 1 and (both := self.variance + other.variance):  # Welch and Satterthwaite
            freedom = both**2 / (self.variance**2 / self.freedom + other.variance**2 / other.freedom)
        return Mean(self.value - other.value, self.pulls - other.pulls, dialogues, freedom)

    def estimate(self, least: float, most: float) -> Estimate:
        """With a 95% interval, for values that lie between these bounds.

        It is Wilson's interval at the effective sample size (Korn and Graubard 1998). Unlike the value ± a
        margin, it holds near a bound too, where the values are skewed.
        """
        value, span = min(max(self.value, least), most), most - least
        if self.dialogues < 2 or not self.variance or not least < value < most:
            return self._around(least, most)
        share = (value - least) / span
        pull = (self.margin / span) ** 2 / (share * (1 - share))
        centre, half = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = (least + span * (centre + sign * half) / (1 + pull) for sign in (-1, 1))
        return {"value": value, "low": low, "high": high}

    def difference(self, span: float = inf) -> Difference:
        """With Student's 95% interval, and the two-sided p that it is zero. It lies within ± `span`."""
        from scipy.special import stdtr  # slow to import, and most commands never get here

        estimate = self._around(-span, span)
        if self.dialogues < 2:
            return {**estimate, "p": None}
        if self.variance:
            p = 2 * float(stdtr(self.freedom, -abs(self.value) / sqrt(self.variance)))
        else:
            p = float(abs(self.value) < _ROUNDING)
        # However alike they are, so few dialogues all fall on one side this often by chance.
        return {**estimate, "p": max(p, 2.0 ** (1 - self.dialogues))}

    def _around(self, least: float, most: float) -> Estimate:
        if isnan(self.value):
            return NO_ESTIMATE.copy()
        value = min(max(self.value, least), most)
        if self.dialogues < 2 or (not self.variance and most == inf):
            return {"value": value, "low": None, "high": None}
        if self.variance:
            return {
                "value": value,
                "low": max(least, value - self.margin),
                "high": min(most, value + self.margin),
            }
        unseen = 1 - TAIL ** (1 / self.dialogues)  # the share that could differ, though all of these agree
        return {
            "value": value,
            "low": value - unseen * (value - least),
            "high": value + unseen * (most - value),
        }


def mean(values: np.ndarray, dialogues: np.ndarray, count: int = 0) -> Mean:
    """Of the values that are not NaN. `dialogues` has a number from 0 for each, below `count` if given."""
    known = ~np.isnan(values)
    values, dialogues, count = values[known], dialogues[known], count or int(dialogues.max(initial=-1)) + 1
    sizes = np.bincount(dialogues, minlength=count)
    value, present = float(values.mean()) if len(values) else nan, int(np.count_nonzero(sizes))
    if present < 2:
        return Mean(value, np.zeros(count), present, 0.0)
    pulls = np.bincount(dialogues, values - value, count) / (len(values) - sizes)
    # One long dialogue among short ones leaves fewer degrees of freedom (Bell and McCaffrey 2002).
    shares = sizes / len(values)
    weights = shares**2 / (1 - shares)
    freedom = 1 / float(shares @ shares + weights.sum() ** 2 - weights @ weights)
    return Mean(value, pulls * sqrt(1 - 1 / present), present, freedom)


def powered_mean(values: np.ndarray, predictions: np.ndarray, dialogues: np.ndarray, count: int = 0) -> Mean:
    """The mean of all values, from a random part of them and a model's predictions. NaN is what is missing.

    This is PPI++ (Angelopoulos, Duchi and Zrnic 2023): the part's mean, plus a slope times how far the
    predictions for the part lie below those for all. A bias of the predictions cancels, and so does their
    scale. Where they would not narrow the interval, the result is the part's own mean.
    """
    plain = mean(values, dialogues, count)
    part = mean(np.where(np.isnan(values), nan, predictions), dialogues, count)
    if part.dialogues < FEW_DIALOGUES or plain.freedom < 2 or not part.variance:
        return plain
    gap = part - mean(predictions, dialogues, count)
    if not gap.variance:
        return plain
    # The first is the best slope. Where nearly all values are known it is erratic, and the second caps it.
    slopes = np.minimum(_slopes(plain.pulls, gap.pulls), _slopes(plain.pulls, part.pulls))
    # Each dialogue is held against the slope of the others, or a slope that fits by chance would pass.
    slope, others = float(slopes[0]), slopes[1:]
    pulls = plain.pulls - others * gap.pulls - (slope - others) * gap.value
    powered = replace(
        plain, value=plain.value - slope * gap.value, pulls=pulls, freedom=plain.freedom - 1, slope=slope
    )
    return powered if slope and powered.margin < plain.margin else plain


def _slopes(of: np.ndarray, on: np.ndarray) -> np.ndarray:
    """Over all dialogues, and then without each. None is negative."""
    products, squares = (each.sum() - np.append(0.0, each) for each in (of * on, on * on))
    return np.maximum(products, 0) / np.where(squares > 1e-9 * squares[0], squares, inf)


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Each p corrected for the number of tests (Holm 1979). None is a test that could not be made."""
    ordered = sorted((p, at) for at, p in enumerate(ps) if p is not None)
    corrected: list[float | None] = [None] * len(ps)
    highest = 0.0
    for rank, (p, at) in enumerate(ordered):
        corrected[at] = highest = max(highest, min(1.0, p * (len(ordered) - rank)))
    return corrected


def t_quantile(freedom: float, share: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, share))
