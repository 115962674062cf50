"""What the list of items asks of a kind: what to find an item by, how to draw it, and how to correct it."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Protocol

from annotation.core import Json
from annotation.kinds.judgments import Judgments, Verdict
from annotation.kinds.records import Layout


class Facets(NamedTuple):
    """What the filter reads. It is stored with the item's score."""

    terms: list[tuple[str, str]]
    """A name and words: each span's slot and text, or a grade and nothing."""
    disagreement: float | None
    """From 0 to 1. It takes two answers."""
    lowest: float | None = None
    highest: float | None = None
    """Of the scores in its label."""


class Browsing(Protocol):
    """A kind's `domain.browsing` module."""

    def facets(self, judgments: Judgments, verdict: Verdict, rules: Any) -> Facets: ...

    def row(self, record: Json, judgments: Judgments, verdict: Verdict, rules: Any) -> object:
        """What its `row.html` draws. `record` is the native one, with its ids as they may be shown."""

    def lay_out_correction(self, record: Json, judgments: Judgments, verdict: Verdict, sent: Json) -> Layout:
        """The layout in which `clean_answer` reads a correction of some parts of the label."""


def disagreement(polls: Iterable[Iterable[Hashable]]) -> float | None:
    """The share of the pairs of people who differ, averaged over the questions that two or more answered."""
    shares = []
    for choices in polls:
        counts = Counter(choices).values()
        if (people := sum(counts)) > 1:
            shares.append(1 - sum(count * (count - 1) for count in counts) / (people * (people - 1)))
    return sum(shares) / len(shares) if shares else None
