"""How far people agree: Fleiss' κ (1971), Krippendorff's α (2011), and pairwise F1 for spans.

All are sums over units, so a project of any size is read once and never held in memory.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Literal

from typing_extensions import TypedDict

from annotation.core.problems import gettext_noop as _

NO_PAIRS = _("No two people have judged the same thing.")
NO_VARIATION = _("Everyone gave the same label everywhere, so agreement cannot be told from chance.")

Coefficient = Literal["fleiss_kappa", "alpha_nominal", "alpha_ordinal", "span_f1"]


class LabelAgreement(TypedDict):
    fleiss_kappa: float | None
    alpha_nominal: float | None
    alpha_ordinal: float | None
    labels: dict[str, float]
    reason: str | None


class SpanAgreement(TypedDict):
    span_f1: float | None
    slots: dict[str, float]


class Agreement(LabelAgreement, SpanAgreement):
    """`labels` has α for each against the rest, and `slots` F1 for each. `reason` says why α is undefined."""


class Coincidences:
    """Krippendorff's matrix: how often two people's labels for one unit are this and that."""

    def __init__(self) -> None:
        self._voices: dict[tuple[str, str], float] = defaultdict(float)  # one's own label comes first

    def add_half_of(self, other: "Coincidences") -> None:
        for pair, weight in other._voices.items():
            self._voices[pair] += weight / 2

    def add_voice(self, label: str, labels: Mapping[str, int], weight: float) -> None:
        """Only the pairs of one person, who gave `label`, with the others in `labels`."""
        for other, count in labels.items():
            if pairs := count - (other == label):
                self._voices[label, other] += weight * pairs

    def figures(self, scale: Sequence[str] = ()) -> LabelAgreement:
        """`scale` orders the labels, if they have an order. What is undefined is None, with a reason."""
        totals: dict[str, float] = defaultdict(float)
        for pair, weight in self._voices.items():
            for label in pair:
                totals[label] += weight / 2
        if len(totals) < 2:
            return {
                "fleiss_kappa": None,
                "alpha_nominal": None,
                "alpha_ordinal": None,
                "labels": {},
                "reason": NO_VARIATION if totals else NO_PAIRS,
            }
        size = sum(totals.values())
        differing = {label: total - self._voices.get((label, label), 0) for label, total in totals.items()}
        by_chance = {label: total * (size - total) for label, total in totals.items()}
        ratio = sum(differing.values()) / sum(by_chance.values())
        return {
            "fleiss_kappa": 1 - size * ratio,
            "alpha_nominal": 1 - (size - 1) * ratio,
            "alpha_ordinal": self._alpha_ordinal(totals, scale) if scale else None,
            "labels": {
                label: 1 - (size - 1) * differing[label] / by_chance[label] for label in sorted(totals)
            },
            "reason": None,
        }

    def _alpha_ordinal(self, totals: Mapping[str, float], scale: Sequence[str]) -> float:
        counts = [totals.get(label, 0) for label in scale]
        ranks = {
            label: upto - count / 2
            for label, count, upto in zip(scale, counts, accumulate(counts), strict=True)
        }
        observed = sum(weight * (ranks[a] - ranks[b]) ** 2 for (a, b), weight in self._voices.items())
        expected = sum(totals[a] * totals[b] * (ranks[a] - ranks[b]) ** 2 for a in totals for b in totals)
        return 1 - (sum(totals.values()) - 1) * observed / expected


Mark = tuple[str, Hashable]
"""A span's label, and its place."""


class SpanOverlap:
    """F1 between every two people who tagged the same text, summed before dividing."""

    def __init__(self) -> None:
        self.shared: dict[str, int] = defaultdict(int)
        self.given: dict[str, int] = defaultdict(int)

    def add(self, other: "SpanOverlap") -> None:
        for label, given in other.given.items():
            self.given[label] += given
            self.shared[label] += other.shared[label]

    def add_voice(self, own: set[Mark], everyone: Mapping[Mark, int], people: int) -> None:
        """The pairs of one person with each of the others. `everyone` counts that person's spans too."""
        for mark, count in everyone.items():
            if mark in own:
                self.shared[mark[0]] += 2 * (count - 1)
                count += people - 2  # their own span is in a pair with each other person
            self.given[mark[0]] += count

    def figures(self) -> SpanAgreement:
        labels = {label: self.shared[label] / given for label, given in sorted(self.given.items()) if given}
        f1 = sum(self.shared.values()) / sum(self.given.values()) if labels else None
        return {"span_f1": f1, "slots": labels}
