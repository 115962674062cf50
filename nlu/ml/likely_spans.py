"""From the probabilities of tags to the spans that are worth predicting."""

from typing import NamedTuple

import numpy as np

WORTHWHILE = 0.35
"""F1 gains from any span whose chance is over half the F1 itself, so this is well under one half."""


class Candidate(NamedTuple):
    chance: float
    first: int
    last: int
    slot: int


def worthwhile_with(items: int) -> float:
    """A tagger that had few labels has a lower F1, and spreads its chances thinner."""
    return WORTHWHILE - 0.15 * 2000 / (2000 + items)


def likely_spans(marginals: np.ndarray, least: float = WORTHWHILE) -> list[Candidate]:
    """Spans that do not overlap, likeliest first, from (words, tags) in the order O, B-x, I-x, B-y…"""
    begins, insides = marginals[:, 1::2], marginals[:, 2::2]
    # I-x can only follow B-x or I-x, so this is the chance that a span goes on past each word.
    goes_on = np.zeros_like(begins)
    goes_on[:-1] = np.minimum(1, insides[1:] / (begins + insides + 1e-30)[:-1])
    candidates = []
    for first, slot in np.argwhere(begins > least).tolist():
        last, reaches = first, begins[first, slot]
        while reaches > least:
            candidates.append(Candidate(float(reaches * (1 - goes_on[last, slot])), first, last, slot))
            last, reaches = last + 1, reaches * goes_on[last, slot]
    chosen, taken = [], np.zeros(len(marginals), bool)
    for each in sorted(candidates, reverse=True):
        if each.chance > least and not taken[each.first : each.last + 1].any():
            taken[each.first : each.last + 1] = True
            chosen.append(each)
    return chosen
