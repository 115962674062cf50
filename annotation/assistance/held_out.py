"""How exact the figures on dev and test can be, and how many more labels would make them exact enough."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import ceil, sqrt

from django.db.models import Case, Count, F, Value, When

from annotation.assistance.ordering import DRAWN, shuffled, waiting
from annotation.core.splits import DEV, TEST
from annotation.kinds.judgments import Status
from annotation.projects.models import Project
from annotation.work.models import SeatState

HELD_OUT = (TEST, DEV)
AIM = 0.05
_OF_ONE = 0.98
"""Half the 95% interval of a share near a half, which is the widest, times the root of the sample's size."""

Texts = Counter[int]
"""How many texts there are with each number of copies."""


@dataclass(frozen=True)
class Precision:
    split: str
    margin: float | None
    """Of an accuracy on the labelled items, if there are any."""
    more: int
    """The texts to label for the aim, or all that wait if those are too few."""
    margin_then: float
    is_queued: bool

    @property
    def reaches_aim(self) -> bool:
        return self.points_then <= 100 * AIM

    @property
    def points(self) -> int | None:
        return round(100 * self.margin) if self.margin else None

    @property
    def points_then(self) -> int:
        return round(100 * self.margin_then)


def precision_of(project: Project) -> list[Precision]:
    """For each of test and dev that has items."""
    return [_precision(project, split, *texts) for split, texts in _count_texts(project).items()]


def sample_of(project: Project, split: str) -> list[int]:
    """The `more` items to label, drawn at random and in their drawn order. Asking again gives the same."""
    more = sum(each.more for each in precision_of(project) if each.split == split)
    return shuffled(waiting(project, split))[:more]


def _precision(project: Project, split: str, labelled: Texts, left: Texts) -> Precision:
    margin = _margin(_worth(labelled)) if labelled else None
    if margin and margin <= AIM:
        return Precision(split, margin, 0, margin, is_queued=False)
    whole = labelled + left
    of_a_text = min(_worth(texts) / texts.total() for texts in (labelled, whole) if texts)
    more = min(ceil((_OF_ONE / AIM) ** 2 / of_a_text) - labelled.total(), left.total())
    then = _worth(whole) if more == left.total() else of_a_text * (labelled.total() + more)
    return Precision(split, margin, more, _margin(then), more > 0 and _count_picked(project, split) >= more)


def _count_picked(project: Project, split: str) -> int:
    """The items that were put first and are not labelled yet."""
    seats = project.assignments.filter(state__in=[SeatState.OPEN, SeatState.LEASED], priority__lte=DRAWN)
    return seats.filter(item__split=split).values("item").distinct().count()


def _worth(texts: Texts) -> float:
    """As so many separate items. Copies are right or wrong together, so they add less (Kish 1965)."""
    items, squares = (sum(count * copies**power for copies, count in texts.items()) for power in (1, 2))
    return items**2 / squares


def _margin(worth: float) -> float:
    return min(0.5, _OF_ONE / sqrt(worth))


def _count_texts(project: Project) -> dict[str, tuple[Texts, Texts]]:
    """By split, the labelled and the waiting. Only a text with copies takes a row of its own."""
    repeated = Case(When(occurrences__gt=1, then=F("text_digest")), default=Value(""))
    items = project.items.filter(split__in=HELD_OUT).annotate(repeated=repeated)
    found: dict[str, tuple[Texts, Texts]] = defaultdict(lambda: (Counter(), Counter()))
    rows = items.values_list("split", "score__status", "repeated").annotate(Count("pk")).order_by("-split")
    for split, status, text, count in rows:
        if status != Status.DISPUTED:
            found[split][status != Status.LABELLED].update({count: 1} if text else {1: count})
    return found
