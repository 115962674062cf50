"""Seats on items whose votes are counted part by part, so that a part which comes late gets its own.

Such an item has as many open seats as its neediest part lacks votes. Whoever takes one is shown the parts
that lack a vote and that they have not judged. Someone who has answered may sit again while there is such a
part. Callers hold the project's lock, or a turn with the item.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.core.batches import batched
from annotation.core.splits import TRAIN
from annotation.kinds import records
from annotation.kinds.judgments import Judgments
from annotation.kinds.parts import Parts
from annotation.projects.models import Item, Member, Privacy, Project
from annotation.work.marks import mark_changed
from annotation.work.models import ANSWERED, Answer, Assignment, SeatState


def overlap_of(project: Project, item: Item, rules: Any, is_drawn: bool = False) -> int:
    """Its own overlap, or what the project's design gives it. Dev and test keep theirs unless drawn."""
    parts = project.kind.parts
    if not parts or item.has_own_overlap or not (is_drawn or item.split == TRAIN):
        return item.overlap
    return parts.overlap(item.key, item.overlap, rules)


def counted_apart(project: Project, items: QuerySet[Item]) -> list[Item]:
    if not (parts := project.kind.parts):
        return []
    has_key = reduce(or_, (Q(as_text__contains=f'"{key}":') for key in parts.KEYS))
    likely = items.alias(as_text=Cast("content", TextField())).filter(has_key).order_by("pk")
    return [item for item in likely.defer("search_text", "unmasked") if parts.counts_apart(item.content)]


@dataclass
class _Seating:
    """One item's seats, and the latest answer of each that has one."""

    project: Project
    parts: Parts
    rules: Any
    item: Item
    final: records.Final | None
    rows: list[Assignment]
    answers: dict[int, records.Answer]

    def __post_init__(self) -> None:
        self.place = self.parts.place(self.item.key, self.item.content)
        self.overlap = overlap_of(self.project, self.item, self.rules, is_drawn=bool(self.place))

    def having(self, *states: SeatState) -> list[Assignment]:
        return [row for row in self.rows if row.state in states]

    @property
    def judgments(self) -> Judgments:
        counted = {str(row.pk): self.answers[row.pk] for row in self.having(SeatState.SUBMITTED)}
        return Judgments(self.item.content, counted, self.final)

    def owed(self) -> dict[str, int]:
        held = [row.layout for row in self.having(SeatState.LEASED) if not row.gold_use]
        return self.parts.owed(self.judgments, held, self.overlap, self.rules)

    def judged_in(self, rows: Iterable[Assignment]) -> set[str]:
        answers = (self.answers[row.pk] for row in rows if row.pk in self.answers)
        return {part for answer in answers for part in self.parts.covered(self.item.content, answer)}


def _seatings(project: Project, items: list[Item]) -> Iterator[_Seating]:
    assert project.kind.parts
    ids, rows = [item.pk for item in items], defaultdict(list)
    for row in Assignment.objects.filter(item__in=ids).order_by("pk"):
        rows[row.item_id].append(row)
    answers = dict(Answer.objects.filter(assignment__item__in=ids).values_list("assignment", "value"))
    finals = dict(Item.stored.filter(pk__in=ids).values_list("pk", "decision__value"))
    rules = project.rules
    for item in items:
        yield _Seating(project, project.kind.parts, rules, item, finals[item.pk], rows[item.pk], answers)


def layout_for(member: Member, item: Item) -> records.Layout | None:
    """What the member would be shown now: empty if nothing is left for them, None if the item goes whole."""
    project, parts = member.project, member.project.kind.parts
    if not (parts and parts.counts_apart(item.content)):
        return None
    [seating] = _seatings(project, [item])
    own = [row for row in seating.rows if row.member_id == member.pk]
    if not (wanted := seating.owed().keys() - seating.judged_in(own)):
        return {}
    earlier = next((row.layout for row in own if row.is_latest), None)
    return parts.lay_out(seating.judgments, wanted, seating.rules, earlier)


def settle(project: Project, item_ids: list[int]) -> list[int]:
    """Give those of a batch that count apart their seats, and return the others."""
    if not project.kind.parts:
        return item_ids
    wanting = Item.in_use.filter(pk__in=item_ids, needs_answers=True, gold=None, copy_of=None)
    items = counted_apart(project, wanting)
    changes = _Changes(project)
    for seating in _seatings(project, items) if items else ():
        changes.count_surplus(seating)
        owed = seating.owed()
        changes.open_seats(seating, owed)
        for own in _by_member(seating.rows):
            changes.admit(own, may_sit_again=bool(owed.keys() - seating.judged_in(own)))
    others = sorted({*item_ids} - {item.pk for item in items})
    # An item may go whole again, as when its late part is undone.
    readmitted = Assignment.objects.filter(item__in=others, is_latest=None).values("item")
    for own in _by_member(Assignment.objects.filter(item__in=readmitted).order_by("pk")):
        changes.admit(own, may_sit_again=False)
    changes.save()
    return others


def _by_member(rows: Iterable[Assignment]) -> Iterable[list[Assignment]]:
    """The rows of each account on each item. An imported name was never given a layout, and never sits."""
    own = defaultdict(list)
    for row in rows:
        if row.layout is not None:
            own[row.item_id, row.member_id].append(row)
    return own.values()


class _Changes:
    """What a batch needs done to its rows, to be written at once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.opened: list[Assignment] = []
        self.promoted: list[Assignment] = []
        self.closed: list[int] = []
        self.is_latest: dict[bool | None, list[int]] = {None: [], True: []}  # in the order of the constraint

    def count_surplus(self, seating: _Seating) -> None:
        """An answer that is already paid for counts, if every part in it still lacks a vote."""
        for row in seating.having(SeatState.SURPLUS):
            judged = seating.judged_in([row])
            own = (each for each in seating.having(SeatState.SUBMITTED) if each.member_id == row.member_id)
            fits = judged and judged <= seating.owed().keys() - seating.judged_in(own)
            if fits and row.member and not row.member.rejected:
                row.state = SeatState.SUBMITTED
                self.promoted.append(row)

    def open_seats(self, seating: _Seating, owed: dict[str, int]) -> None:
        """Seats for parts that no one has begun wait their turn in the drawn order, like a new item's."""
        line = {
            "unstarted": all(number == seating.overlap for number in owed.values()),
            "place": seating.place,
            "held_back": seating.item.privacy == Privacy.SUSPECT,
        }
        wanted, already_open = max(owed.values(), default=0), seating.having(SeatState.OPEN)
        kept = [row for row in already_open if line.items() <= vars(row).items()][:wanted]
        self.closed += [row.pk for row in already_open if row not in kept]
        # A started seat passes the drawn order, so on an item that was picked it is a pick too.
        earlier = (row for row in seating.rows if row.state not in ANSWERED or not line["unstarted"])
        priority = min((row.priority for row in earlier), default=0)
        self.opened += [
            Assignment(project=self.project, item=seating.item, priority=priority, **line)
            for _ in range(wanted - len(kept))
        ]

    def admit(self, own: list[Assignment], may_sit_again: bool) -> None:
        """The queue goes by a member's latest row: an answered one bars them, an expired one is reused."""
        current = next((row for row in own if row.is_latest), None)
        answered = [row for row in own if row.state in ANSWERED]
        stays = (SeatState.LEASED, SeatState.SKIPPED, SeatState.CHECKED)
        if not answered or (current and current.state in stays):
            return
        expired = next((row for row in own if row.state == SeatState.EXPIRED), None)
        if (latest := expired if may_sit_again else answered[-1]) is not current:
            self.is_latest[None] += [current.pk] if current else []
            self.is_latest[True] += [latest.pk] if latest else []

    def save(self) -> None:
        for spare in batched(self.closed):
            Assignment.objects.filter(pk__in=spare).delete()
        Assignment.objects.bulk_create(self.opened)
        for is_latest, pks in self.is_latest.items():
            for some in batched(pks):
                Assignment.objects.filter(pk__in=some).update(is_latest=is_latest)
        if self.promoted:
            Assignment.objects.filter(pk__in=[row.pk for row in self.promoted]).update(
                state=SeatState.SUBMITTED
            )
            mark_changed(self.project, Item.stored.filter(pk__in=[row.item_id for row in self.promoted]))
