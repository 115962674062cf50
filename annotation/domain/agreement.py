"""How far people agree: Fleiss' κ (1971), Krippendorff's α (2011), and pairwise F1 for spans.

All are sums over units, so a project of any size is read once and never held in memory.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate

from annotation.domain import Json
from annotation.domain.problems import gettext_noop as _

NO_PAIRS = _("No two people have judged the same thing.")
NO_VARIATION = _("Everyone gave the same label everywhere, so agreement cannot be told from chance.")


class Coincidences:
    """Krippendorff's matrix: how often two people's labels for one unit are this and that."""

    def __init__(self) -> None:
        self.cells: dict[tuple[str, str], float] = {}

    def add_unit(self, labels: Counter[str]) -> None:
        for label, count in labels.items():
            self.add_voice(label, labels, weight=count)

    def add_voice(self, label: str, labels: Counter[str], weight: float = 1) -> None:
        """Only the pairs of one person, who gave `label`, with the others in `labels`."""
        others = labels.total() - 1
        for other, count in labels.items():
            if pairs := count - (other == label):
                for cell in ((label, other), (other, label)):
                    self.cells[cell] = self.cells.get(cell, 0) + weight * pairs / others / 2

    def figures(self, scale: Sequence[str] = ()) -> Json:
        """`scale` orders the labels, if they have an order. What is undefined is None, with a reason."""
        totals: dict[str, float] = {}
        for (label, _other), weight in self.cells.items():
            totals[label] = totals.get(label, 0) + weight
        if len(totals) < 2:
            undefined = dict.fromkeys(("fleiss_kappa", "alpha_nominal", "alpha_ordinal"))
            return undefined | {"labels": {}, "reason": NO_VARIATION if totals else NO_PAIRS}
        size = sum(totals.values())
        observed = sum(self.cells.get((label, label), 0) for label in totals) / size
        by_chance = sum((total / size) ** 2 for total in totals.values())
        counts = [totals.get(label, 0) for label in scale]
        ranks = {
            label: upto - count / 2
            for label, count, upto in zip(scale, counts, accumulate(counts), strict=True)
        }
        return {
            "fleiss_kappa": (observed - by_chance) / (1 - by_chance),
            "alpha_nominal": self._alpha(totals, lambda a, b: a != b),
            "alpha_ordinal": self._alpha(totals, lambda a, b: (ranks[a] - ranks[b]) ** 2) if scale else None,
            "labels": {
                label: self._alpha_against_rest(label, totals[label], size) for label in sorted(totals)
            },
            "reason": None,
        }

    def _alpha(self, totals: dict[str, float], distance: Callable[[str, str], float]) -> float:
        observed = sum(weight * distance(a, b) for (a, b), weight in self.cells.items())
        expected = sum(totals[a] * totals[b] * distance(a, b) for a in totals for b in totals)
        return 1 - (sum(totals.values()) - 1) * observed / expected

    def _alpha_against_rest(self, label: str, total: float, size: float) -> float:
        return 1 - (size - 1) * (total - self.cells.get((label, label), 0)) / (total * (size - total))


Mark = tuple[str, Hashable]
"""A span's label, and its place."""


class SpanOverlap:
    """F1 between every two people who tagged the same text, summed before dividing."""

    def __init__(self) -> None:
        self.shared: Counter[str] = Counter()
        self.given: Counter[str] = Counter()

    def add_voice(self, own: Iterable[Mark], everyone: Counter[Mark], people: int) -> None:
        """The pairs of one person with each of the others. `everyone` counts that person's spans too."""
        for mark in own:
            self.shared[mark[0]] += 2 * (everyone[mark] - 1)
            self.given[mark[0]] += people - 2  # once for each other person, less the count below
        for mark, count in everyone.items():
            self.given[mark[0]] += count

    def figures(self) -> Json:
        labels = {label: self.shared[label] / given for label, given in sorted(self.given.items()) if given}
        return {"span_f1": self.shared.total() / self.given.total() if labels else None, "slots": labels}
