"""Copies: items of one split with the very same texts, which are labelled and paid for once.

One of them holds the seats and the answers, and the others name it in `copy_of`. All else is each item's own:
its final label, its gold, its flags and its score. Callers hold the project's lock, and pass one batch.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from copy import copy
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from annotation.changes.merged_votes import Place, follow_votes
from annotation.core.batches import batched
from annotation.core.splits import digest
from annotation.db import bulk
from annotation.kinds import records
from annotation.kinds.protocol import TaskKind
from annotation.projects.models import Item, Project, SourceType
from annotation.work import seats
from annotation.work.handing_over import TERMS, catch_up, hand_over, has_copies, heirs_of, holders
from annotation.work.marks import mark_changed
from annotation.work.models import Answer, Assignment, SeatState

_HAS_IMPORTED_LABEL = Q(decision__source=SourceType.IMPORTED) | Q(decision__replaced__isnull=False)


def digest_of(kind: TaskKind, content: records.Content) -> str:
    return digest(json.dumps(kind.identity(content)))


def shared_with(kind: TaskKind, item: Item, answer: records.Answer) -> records.Answer:
    """One that is stored on the item's holder, as it applies to the item."""
    if kind.parts and item.copy_of:
        return kind.for_copy(answer, item.copy_of.content, item.content)
    return answer


def recount(project: Project, digests: Iterable[str]) -> None:
    """Bring `occurrences` up to date for these texts."""
    for batch in batched(set(filter(None, digests))):
        in_use = Item.in_use.filter(project=project, text_digest__in=batch)
        counts = dict(in_use.values_list("text_digest").annotate(Count("pk")).order_by())
        by_count = defaultdict(list)
        for text in batch:
            by_count[counts.get(text, 1)].append(text)
        for count, texts in by_count.items():
            same = Item.stored.filter(project=project, text_digest__in=texts)
            same.exclude(occurrences=count).update(occurrences=count)


def recount_for(project: Project, pks: Collection[int]) -> None:
    recount(project, Item.stored.filter(pk__in=pks).values_list("text_digest", flat=True))


def join(project: Project, pks: Collection[int], up_to: int | None = None) -> set[int]:
    """Make copies of those that no one has worked on, where their text is there already. Gives these.

    An imported label or vote stays with its id, so an item that has one neither joins nor is joined.
    `up_to` is the last item that may be joined.
    """
    rows = Assignment.objects.filter(item=OuterRef("pk"))
    free = Item.in_use.filter(project=project, copy_of=None, occurrences__gt=1).annotate(
        is_begun=Exists(rows.exclude(state=SeatState.OPEN).filter(is_duplicate=False)),
        has_duplicates=Exists(rows.filter(is_duplicate=True)),
    )
    may_join = free.filter(pk__in=pks, is_begun=False, gold=None).exclude(_HAS_IMPORTED_LABEL)
    if not (joining := dict(may_join.values_list("pk", "text_digest"))):
        return set()
    has_imported_votes = Exists(rows.filter(member__source=SourceType.IMPORTED, is_duplicate=False))
    alike = free.filter(text_digest__in=set(joining.values()), **{"pk__lte": up_to} if up_to else {})
    imported = alike.filter(_HAS_IMPORTED_LABEL | has_imported_votes).exclude(has_copies()).values("pk")
    columns = ["text_digest", "split", "overlap", "has_own_overlap", *["content"] * bool(project.kind.parts)]
    # Those that stay come first, and then those with the most to share.
    ordered = sorted(
        alike.exclude(pk__in=imported).only(*columns),
        key=lambda item: (not item.is_begun, not item.has_duplicates, item.pk in joining, item.pk),
    )
    hosts: dict[object, list[Item]] = defaultdict(list)
    links = {}
    for item in ordered:
        parts = project.kind.parts
        others = hosts[item.text_digest, item.split, parts and parts.counts_apart(item.content)]
        if item.pk in joining and (host := _host_for(item, item.has_duplicates, others)):
            links[item.pk] = host.pk
        else:
            others.append(item)
    _link(links)
    return set(links)


def _host_for(item: Item, has_duplicates: bool, hosts: list[Item]) -> Item | None:
    """It must ask as many people, and have a vote from everyone whose vote the item would give up."""
    voters = _voters(item) if has_duplicates else set()
    for host in hosts:
        asks_enough = host.overlap >= item.overlap or not (host.has_own_overlap or item.has_own_overlap)
        if asks_enough and (not voters or voters <= _voters(host)):
            return host
    return None


def _voters(item: Item) -> set[int | None]:
    return set(item.assignments.exclude(state=SeatState.OPEN).values_list("member", flat=True))


def _link(links: dict[int, int]) -> None:
    if not links:
        return
    own = Assignment.objects.filter(item__in=list(links))
    follow_votes({Place(*each): [] for each in own.filter(is_duplicate=True).values_list("item", "pk")})
    bulk.delete(Answer.objects.filter(assignment__in=own))
    bulk.delete(own)
    for former in set(Item.stored.filter(copy_of__in=list(links)).values_list("copy_of", flat=True)):
        Item.stored.filter(copy_of=former).update(copy_of=links[former])
    bulk.update(Item, [{"id": pk, "copy_of": holder} for pk, holder in links.items()])


def part(project: Project, pks: Collection[int]) -> None:
    """Let each of these go its own way, with duplicates of the votes that it has shared."""
    leaving, left = set(pks), []
    held = Item.stored.filter(has_copies(), pk__in=leaving).in_bulk()
    for pk, (_, heir) in heirs_of(held, leaving).items():
        hand_over(project, held.pop(pk), heir)
        left.append(heir)
    # Where no copy can take over, the holder keeps the seats and it is the copies that go.
    going = Item.stored.filter(Q(pk__in=leaving, copy_of__isnull=False) | Q(copy_of__in=list(held)))
    left += _detach(project, going)
    seats.reconcile(project, left)


def leave(pks: Collection[int]) -> None:
    """Let those that are copies go without the votes, which are about a text that they are about to lose."""
    Item.stored.filter(pk__in=pks, copy_of__isnull=False).update(copy_of=None)


def _detach(project: Project, copies: QuerySet[Item]) -> list[int]:
    detached = []
    for batch in batched(list(copies.select_related("copy_of"))):
        _duplicate_votes(project, batch)
        terms = [{"id": each.pk} | {name: getattr(each.copy_of, name) for name in TERMS} for each in batch]
        bulk.update(Item, [row | {"copy_of": None} for row in terms])
        detached += (pks := [each.pk for each in batch])
        catch_up(project, pks)
    return detached


def _duplicate_votes(project: Project, copies: list[Item]) -> None:
    """Rejected ones too, since a rejection can be taken back."""
    given = Answer.objects.filter(
        assignment__item__in={each.copy_of_id for each in copies},
        assignment__state__in=[SeatState.SUBMITTED, SeatState.REJECTED],
    )
    latest: dict[int, dict[int, Answer]] = defaultdict(dict)
    for answer in given.select_related("assignment"):
        latest[answer.assignment.item_id][answer.assignment_id] = answer
    own = Assignment.objects.filter(item__in=[each.pk for each in copies])
    sat = set(own.values_list("item", "member"))  # while it was gold
    answers, originals = [], []
    for item in copies:
        assert item.copy_of
        contents = item.copy_of.content, item.content
        for answer in latest[item.copy_of.pk].values():
            if (item.pk, answer.assignment.member_id) not in sat:
                seat = copy(answer.assignment)
                seat.pk, seat.item, seat.is_duplicate = None, item, True
                seat.answered_at = seat.suggestion = seat.seen = None
                seat.layout = seat.layout and project.kind.for_copy(seat.layout, *contents)
                if item.text_digest == item.copy_of.text_digest:
                    value = project.kind.for_copy(answer.value, *contents)
                else:
                    value = project.kind.editing.carry(answer.value, *contents, True)
                answers.append(Answer(assignment=seat, value=value, received_at=answer.received_at))
                originals.append(Place(item.copy_of.pk, answer.assignment_id))
    Assignment.objects.bulk_create(answer.assignment for answer in answers)
    Answer.objects.bulk_create(answers)
    places = {original: [original] for original in originals}
    for original, answer in zip(originals, answers, strict=True):
        places[original].append(Place(answer.assignment.item_id, answer.assignment.pk))
    follow_votes(places)


def regroup(project: Project, pks: Collection[int]) -> None:
    """After a change of these items' texts or splits, they leave or join the sets that they now fit."""
    items = Item.stored.filter(pk__in=pks).values_list("pk", "text_digest", "unmasked", "content")
    digests = {pk: (old, digest_of(project.kind, unmasked or now)) for pk, old, unmasked, now in items}
    edited = {pk: pair for pk, pair in digests.items() if pair[0] != pair[1]}
    bulk.update(Item, [{"id": pk, "text_digest": new} for pk, (_, new) in edited.items()])
    recount(project, (text for pair in edited.values() for text in pair))

    moved = _break_up(project, holders(pks))
    # An undo may have brought back, one by one, the items that had left this one.
    texts = {new for _, new in digests.values()}
    parted = Exists(Assignment.objects.filter(item=OuterRef("pk"), is_duplicate=True))
    alone = Item.in_use.filter(parted, project=project, text_digest__in=texts, copy_of=None)
    for batch in batched(sorted({*pks, *moved, *alone.values_list("pk", flat=True)})):
        moved += join(project, batch)
    seats.reconcile(project, moved)
    for batch in batched(holders(moved)):
        mark_changed(project, Item.stored.filter(pk__in=batch))


def _break_up(project: Project, pks: set[int]) -> list[int]:
    """The copies that differ from their holder form new sets. Gives the holders of those."""
    differing = Item.stored.filter(copy_of__in=pks).exclude(
        text_digest=F("copy_of__text_digest"), split=F("copy_of__split")
    )
    sets = defaultdict(list)
    for pk, *key in differing.order_by("pk").values_list("pk", "copy_of", "text_digest", "split"):
        sets[tuple(key)].append(pk)
    firsts = [first for first, *_ in sets.values()]
    for batch in batched(firsts):
        _detach(project, Item.stored.filter(pk__in=batch))
    bulk.update(Item, [{"id": pk, "copy_of": first} for first, *others in sets.values() for pk in others])
    return firsts


def delete_items(project: Project, pks: list[int]) -> None:
    """Those of a hidden import. The copies that other imports brought get seats of their own."""
    going = Item.stored.filter(pk__in=pks)
    texts = set(going.filter(occurrences__gt=1).values_list("text_digest", flat=True))
    orphans = list(Item.objects.filter(copy_of__in=pks).order_by("pk").values_list("pk", flat=True))
    going.only("pk").delete()
    recount(project, texts)
    for batch in batched(orphans):
        join(project, batch, up_to=batch[-1])
        seats.reconcile(project, batch)
        mark_changed(project, Item.stored.filter(pk__in=batch))


def has_or_shares(rows: QuerySet[Any]) -> Q:
    """One of these answers or suggestions is the item's own, or that of the item which it copies."""
    own, shared = (Exists(rows.filter(item=OuterRef(field))) for field in ("pk", "copy_of"))
    return Q(own) | (Q(copy_of__isnull=False) & Q(shared))
