"""The order of a project's waiting items, and writing it into the queue."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation.changes.pace import give_way
from annotation.core.batches import batched
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN, digest
from annotation.corrections.states import PICKED
from annotation.db import bulk
from annotation.jobs.attempts import Progress
from annotation.kinds.judgments import Status
from annotation.kinds.records import Content, Prediction
from annotation.meaning.selection import interleave, order_by_worth
from annotation.projects.models import Item, Project
from annotation.work.models import Assignment, SeatState

SHORTLIST = 20_000
"""So many waiting texts are compared, with each other and with as many labelled ones."""
_DRAWS = 16**7
DRAWN = PICKED + _DRAWS
"""Up to this priority lie the queued samples of dev and test: behind a person's picks, before all else."""
_IS_LABELLED = Q(score__status=Status.LABELLED)


def has_seats(*states: SeatState) -> Exists:
    return Exists(Assignment.objects.filter(item=OuterRef("pk"), state__in=states, gold_use=""))


def waiting(project: Project, split: str) -> QuerySet[Item]:
    """Of copies, only the one that holds their seats."""
    return project.items.filter(has_seats(SeatState.OPEN), ~_IS_LABELLED, split=split)


def drawn_priority(pk: int) -> int:
    """Random but always the same. It owes nothing to a model, a text or the order of a file."""
    return DRAWN - int(digest(f"order:{pk}"), 16) % _DRAWS


def shuffled(items: QuerySet[Item]) -> list[int]:
    return sorted(items.values_list("pk", flat=True), key=drawn_priority)


@dataclass(frozen=True)
class Pool:
    """The waiting training items. Each text is there once, and not at all if it has been dealt with."""

    project: Project
    contents: dict[int, Content]
    """The shortlist: those with the most copies, and a random part of the others."""
    copies: list[int]
    rest: list[int]
    done: list[Content]
    """Those that are labelled, or that need no one else."""

    @classmethod
    def of(cls, project: Project) -> Self:
        train = project.items.filter(split=TRAIN)
        done = _by_text(train.filter(_IS_LABELLED | Q(~has_seats(SeatState.OPEN), copy_of=None)))
        left = {text: pk for text, pk in _by_text(waiting(project, TRAIN)).items() if text not in done}
        repeated = train.filter(occurrences__gt=1).values_list("text_digest")
        copies = dict(repeated.annotate(Count("pk")).order_by())
        texts = sorted(left, key=lambda text: (-copies.get(text, 1), text))
        contents = _contents([left[text] for text in texts[:SHORTLIST]])
        return cls(
            project,
            contents,
            [copies.get(text, 1) for text in texts[:SHORTLIST] if left[text] in contents],
            [left[text] for text in texts[SHORTLIST:]],
            list(_contents([done[text] for text in sorted(done)[:SHORTLIST]]).values()),
        )

    def best_first(self, predictions: Mapping[int, Prediction]) -> Iterator[int]:
        """With no prediction, the typical ones. Taking only the first few is quicker."""
        kind, pks = self.project.kind, list(self.contents)
        doubts = [kind.assistance.uncertainty(predictions[pk]) if pk in predictions else 1 for pk in pks]
        places = order_by_worth(
            [kind.texts(content) for content in self.contents.values()],
            self.copies,
            doubts if predictions else None,
            [kind.texts(content) for content in self.done],
            settings.CACHE,
        )
        return chain((pks[place] for place in places), self.rest)


def _by_text(items: QuerySet[Item]) -> dict[str, int]:
    """The first item of each text."""
    return dict(items.order_by("-pk").values_list("text_digest", "pk").iterator())


def _contents(pks: Sequence[int]) -> dict[int, Content]:
    found: dict[int, Content] = {}
    for batch in batched(pks):
        found.update(Item.stored.filter(pk__in=batch).values_list("pk", "content"))
    return {pk: found[pk] for pk in pks if pk in found}


def order_queue(pool: Pool, predictions: Mapping[int, Prediction], progress: Progress) -> int:
    """Dev and test keep their share. Gives how many items it ordered: those beyond keep the import order."""
    progress.begin(_("Ordering the items"))
    held_out = pool.project.items.filter(has_seats(SeatState.OPEN)).exclude(split=TRAIN)
    order = interleave(list(pool.best_first(predictions)), shuffled(held_out))[:SHORTLIST]
    prioritise(pool.project, order, progress)
    return len(order)


def prioritise(project: Project, order: Sequence[int], progress: Progress) -> None:
    """Priorities are below zero, so items that come later wait for the next refresh."""
    earlier = project.assignments.filter(state=SeatState.OPEN, priority__lt=0).values_list("item", flat=True)
    priorities = {pk: place - len(order) for place, pk in enumerate(order)}
    priorities |= dict.fromkeys(set(earlier) - priorities.keys(), 0)
    for batch in batched(priorities):
        with transaction.atomic():
            project.lock()
            # Seats are found by their item, or SQLite would go through all the project's open ones each time.
            free = Assignment.objects.filter(item__in=batch, state=SeatState.OPEN)
            seats = free.exclude(priority__lte=DRAWN).values_list("pk", "item")
            bulk.update(Assignment, [{"id": seat, "priority": priorities[pk]} for seat, pk in seats])
        progress.report()
        give_way()
